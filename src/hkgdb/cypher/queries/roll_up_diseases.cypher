// What are the top symptoms of all the diseases under an ontology term?
// $term: an ontology term's id, such as MONDO:0005087
// $graph = "noisy_or_ed": a loaded graph
// $top_k = 25: how many of each disease's most important edges count
// $limit = 25: the most rows to return
MATCH (:Hkgdb {id: $term})<-[:IS_A*0..]-(narrower)
WITH DISTINCT narrower
MATCH (narrower)<-[link:MAPS_TO]-(d:Disease)
WHERE link.predicate IN ['skos:exactMatch', 'skos:closeMatch', 'skos:broadMatch']
WITH DISTINCT d
MATCH (d)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
WHERE e.rank <= $top_k OR e.importance IS NULL
WITH d, e, s ORDER BY d.name
RETURN s.name AS symptom, avg(e.importance) AS mean_importance, collect(d.name) AS diseases
ORDER BY size(diseases) DESC, mean_importance DESC, symptom LIMIT toInteger($limit)
