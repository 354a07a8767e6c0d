// Those of these nodes that are there, each with its parents and its links to ontology terms.
UNWIND $ids AS id
MATCH (n:Hkgdb {id: id})
RETURN collect([id, properties(n), [
  (n)-[e:IS_A|MAPS_TO]->(other:Hkgdb) | [type(e), elementId(e), other.id, properties(e)]
]]) AS nodes
