// Which of a disease's symptoms point to it more than to others?
// $disease: a disease
// $graph = "noisy_or_ed": a loaded graph
// $limit = 25: the most rows to return
// A do-ratio shows no effect at 1, not at 0, so its logarithm is what counts.
MATCH (g:Hkgdb {id: 'graph:' + $graph})
WITH coalesce(max(g.model) STARTS WITH 'causal', false) AS ratios
MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
USING INDEX SEEK e:HAS_SYMPTOM(graph) USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
WITH d, s, ratios, coalesce(e.importance, 1.0) AS score
WHERE score > CASE WHEN ratios THEN 1 ELSE 0 END
WITH d, s, CASE WHEN ratios THEN log(score) ELSE score END AS weight
WITH s, sum(weight) AS total, count(d) AS diseases,
     max(CASE d.id WHEN $disease THEN weight END) AS own
WHERE own IS NOT NULL
RETURN s.name AS symptom, own / total AS share, diseases - 1 AS other_diseases
ORDER BY share DESC, symptom LIMIT toInteger($limit)
