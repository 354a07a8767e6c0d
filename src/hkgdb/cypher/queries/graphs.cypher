// Which graphs are loaded?
MATCH (g:Hkgdb:Graph) USING INDEX SEEK g:Hkgdb(id) WHERE g.id STARTS WITH 'graph:'
RETURN g.name AS graph, g.kind AS kind, g.model AS model, g.model_labelled AS model_labelled,
       g.diseases AS diseases, g.symptoms AS symptoms, g.edges AS edges
ORDER BY graph
