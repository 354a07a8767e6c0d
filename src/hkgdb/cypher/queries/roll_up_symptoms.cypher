// Under which broader ontology terms do a disease's top symptoms fall?
// $disease: a disease
// $graph = "noisy_or_ed": a loaded graph
// $top_k = 25: how many of each disease's most important edges count
// $levels = 1: steps up the hierarchy, at most 20
// $limit = 25: the most rows to return
MATCH (d:Hkgdb {id: $disease})-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
WHERE e.rank <= $top_k OR e.importance IS NULL
WITH s, e
MATCH (s)-[link:MAPS_TO]->(term)
WHERE link.predicate IN ['skos:exactMatch', 'skos:closeMatch', 'skos:broadMatch']
MATCH climb = (term)-[:IS_A*0..20]->(broader)
WHERE length(climb) = $levels
   OR (0 < length(climb) < $levels AND NOT (broader)-[:IS_A]->())
WITH DISTINCT broader, s, e ORDER BY e.rank
RETURN broader.id AS term, broader.name AS name, max(e.importance) AS importance,
       collect(s.name) AS symptoms
ORDER BY importance DESC, size(symptoms) DESC, term LIMIT toInteger($limit)
