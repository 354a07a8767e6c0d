// From which files and records was a graph made, how, when and under what terms?
// $graph = "noisy_or_ed": a loaded graph
MATCH (g:Hkgdb {id: 'graph:' + $graph})
OPTIONAL MATCH (g)-[:LEARNED_FROM]->(data)
RETURN g.name AS graph, g.kind AS kind, g.description AS description,
       g.model_labelled AS model_labelled, g.model AS model, g.settings AS settings,
       g.filters AS filters, g.seed AS seed, g.records AS records, data.name AS dataset,
       data.unit AS unit, data.simulated AS simulated,
       coalesce(data.file_names, g.file_names) AS files,
       coalesce(data.file_sha256, g.file_sha256) AS sha256, g.software AS software,
       g.created AS created, coalesce(g.terms, data.terms) AS terms
