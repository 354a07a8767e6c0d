// Every link from a concept to an ontology term.
MATCH (concept:Hkgdb)-[link:MAPS_TO]->(term:Hkgdb)
RETURN elementId(link) AS element, concept.id AS concept, term.id AS term,
       properties(link) AS properties
