// Write mappings between terms. A term keeps the name that its own ontology gave it.
UNWIND $mappings AS row
MERGE (subject:Hkgdb {id: row.subject}) ON CREATE SET subject:Term
MERGE (object:Hkgdb {id: row.object}) ON CREATE SET object:Term
CREATE (subject)-[m:MATCHES]->(object)
SET m = row.properties, m.source = $name
