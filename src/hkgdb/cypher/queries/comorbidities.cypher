// Which diseases does a graph list as occurring with this one?
// $disease: a disease
// $graph = "noisy_or_ed": a loaded graph
MATCH (a:Hkgdb)-[e:OCCURS_WITH {graph: $graph}]->(b) USING INDEX e:OCCURS_WITH(graph)
WHERE $disease IN [a.id, b.id]
RETURN DISTINCT CASE a.id WHEN $disease THEN b.name ELSE a.name END AS disease
ORDER BY disease
