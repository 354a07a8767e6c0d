// The links to ontology terms that a graph asserts, or that start at these concepts.
MATCH (concept:Hkgdb)-[link:MAPS_TO]->(term:Hkgdb)
WHERE concept.id IN $concepts OR $graph IN link.graphs
RETURN collect([elementId(link), concept.id, term.id, properties(link)]) AS links
