// Write the hierarchy. A parent in another ontology becomes a bare term.
UNWIND $pairs AS pair
MATCH (child:Hkgdb {id: pair[0]})
MERGE (parent:Hkgdb {id: pair[1]}) ON CREATE SET parent:Term
CREATE (child)-[:IS_A]->(parent)
