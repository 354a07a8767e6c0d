// Where does an edge come from, and which counts lie behind it?
// $disease: a disease
// $symptom: a symptom
// $graph = "noisy_or_ed": a loaded graph
MATCH (g:Hkgdb {id: 'graph:' + $graph}), (d:Hkgdb {id: $disease}), (s:Hkgdb {id: $symptom})
MATCH (d)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
MATCH (d)<-[of_disease:COVERS]-(g)-[of_symptom:COVERS]->(s)
OPTIONAL MATCH (g)-[:LEARNED_FROM]->(data)
RETURN d.name AS disease, s.name AS symptom, e.importance AS importance, e.rank AS rank,
       e.cooccurrences AS cooccurrences, of_disease.records AS disease_records,
       of_symptom.records AS symptom_records, g.records AS records,
       g.name AS graph, g.model_labelled AS model_labelled, g.model AS model,
       g.settings AS settings, g.filters AS filters, g.seed AS seed, data.name AS dataset,
       data.simulated AS simulated, coalesce(data.file_names, g.file_names) AS files,
       coalesce(data.file_sha256, g.file_sha256) AS sha256, g.software AS software,
       g.created AS created, coalesce(g.terms, data.terms) AS terms
