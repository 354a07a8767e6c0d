// Which symptoms tell two diseases apart? An absent edge counts as no effect, an unscored one as 1.
// $disease: a disease
// $other_disease: a second disease
// $graph = "noisy_or_ed": a loaded graph
// $limit = 25: the most rows to return
// No effect is 0, and 1 for a do-ratio.
MATCH (g:Hkgdb {id: 'graph:' + $graph})
WITH CASE WHEN max(g.model) STARTS WITH 'causal' THEN 1.0 ELSE 0.0 END AS no_effect
MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
USING INDEX SEEK d:Hkgdb(id)
WHERE d.id IN [$disease, $other_disease]
WITH s, no_effect, max(CASE d.id WHEN $disease THEN coalesce(e.importance, 1.0) END) AS first,
     max(CASE d.id WHEN $other_disease THEN coalesce(e.importance, 1.0) END) AS second
WITH s, coalesce(first, no_effect) AS first, coalesce(second, no_effect) AS second
WHERE first <> second
MATCH (favoured:Hkgdb {id: CASE WHEN first > second THEN $disease ELSE $other_disease END})
RETURN s.name AS symptom, favoured.name AS favours, first AS importance, second AS other_importance
ORDER BY abs(first - second) DESC, symptom LIMIT toInteger($limit)
