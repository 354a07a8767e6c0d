// What are the top symptoms of all the diseases under an ontology term?
// $term: an ontology term's id, such as MONDO:0005087
// $graph = "noisy_or_ed": a loaded graph
// $top_k = 25: how many of each disease's most important edges count
// $limit = 25: the most rows to return
MATCH (:Hkgdb {id: $term})<-[:IS_A*0..]-(narrower)
WITH DISTINCT narrower
MATCH (narrower)<-[link:MAPS_TO]-(member:Disease)
WHERE link.predicate IN ['skos:exactMatch', 'skos:closeMatch', 'skos:broadMatch']
WITH collect(DISTINCT member) AS members
MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
USING INDEX e:HAS_SYMPTOM(graph) USING INDEX e:KNOWN_SYMPTOM(graph)
WHERE (e.rank <= $top_k OR e.importance IS NULL) AND d IN members
WITH d, e, s ORDER BY d.name
RETURN s.name AS symptom, avg(e.importance) AS mean_importance, collect(d.name) AS diseases
ORDER BY size(diseases) DESC, mean_importance DESC, symptom LIMIT toInteger($limit)
