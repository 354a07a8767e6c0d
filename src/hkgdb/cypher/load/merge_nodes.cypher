// Add the shared nodes that are not there yet, and bring them up to date. A concept keeps its name.
FOREACH (row IN $disease |
  MERGE (n:Hkgdb {id: row.id}) ON CREATE SET n:Disease, n.name = row.name SET n += row.facts)
FOREACH (row IN $symptom |
  MERGE (n:Hkgdb {id: row.id}) ON CREATE SET n:Symptom, n.name = row.name SET n += row.facts)
FOREACH (row IN $datasets | MERGE (n:Hkgdb {id: row.id}) ON CREATE SET n:Dataset, n += row)
FOREACH (id IN $terms | MERGE (n:Hkgdb {id: id}) ON CREATE SET n:Term)
