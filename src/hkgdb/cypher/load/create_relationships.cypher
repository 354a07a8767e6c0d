// Create relationships. Each node is looked up once; $starts and $ends are positions in $ids.
// For the other types, their name takes the place of the one below.
UNWIND range(0, size($ids) - 1) AS position
MATCH (n:Hkgdb {id: $ids[position]})
WITH n ORDER BY position
WITH collect(n) AS nodes
UNWIND range(0, size($rows) - 1) AS i
WITH nodes[$starts[i]] AS a, nodes[$ends[i]] AS b, $rows[i] AS row
CREATE (a)-[e:HAS_SYMPTOM]->(b)
SET e = row
