// Create relationships. Each node is looked up once; $starts and $ends are positions in $ids.
// For the other types, their name takes the place of the one below.
UNWIND range(0, size($ids) - 1) AS position
MATCH (n:Hkgdb {id: $ids[position]})
WITH n ORDER BY position
WITH collect(n) AS nodes
UNWIND range(0, size($starts) - 1) AS i
WITH i, nodes[$starts[i]] AS a, nodes[$ends[i]] AS b
CREATE (a)-[e:HAS_SYMPTOM {
  graph: $graph, importance: $importance[i], rank: $rank[i], cooccurrences: $cooccurrences[i]
}]->(b)
WITH i, e WHERE i < size($further)
SET e += $further[i]
