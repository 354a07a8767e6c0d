// Remove a graph's node.
MATCH (g:Hkgdb {id: $id})
DETACH DELETE g
