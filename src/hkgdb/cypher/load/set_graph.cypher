// Give a graph's node these properties and no others.
MERGE (g:Hkgdb {id: $properties.id})
SET g:Graph, g = $properties
