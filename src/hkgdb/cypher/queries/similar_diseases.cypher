// Which diseases have symptoms like this one's? The cosine of their importances above no effect.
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
WITH s, collect([d, weight]) AS entries,
     sum(CASE d.id WHEN $disease THEN weight ELSE 0.0 END) AS own
UNWIND entries AS entry
WITH entry[0] AS d, sum(entry[1] * own) AS product, sqrt(sum(entry[1] ^ 2)) AS norm,
     count(CASE WHEN own > 0 THEN 1 END) AS shared
WHERE shared > 0
WITH collect({d: d, product: product, norm: norm, shared: shared}) AS others,
     max(CASE d.id WHEN $disease THEN norm END) AS own_norm
UNWIND [other IN others WHERE other.d.id <> $disease] AS other
RETURN other.d.name AS disease, other.product / (other.norm * own_norm) AS similarity,
       other.shared AS shared_symptoms
ORDER BY similarity DESC, disease LIMIT toInteger($limit)
