// A picture of a disease's top symptoms in a graph and in a reference.
// $disease: a disease
// $graph = "noisy_or_ed": a loaded graph
// $reference = "starter": a loaded reference (starter is model-labelled)
// $drawn = 8: the most edges to draw from each graph or disease
MATCH (d:Hkgdb {id: $disease})-[e:HAS_SYMPTOM|KNOWN_SYMPTOM]->(s)
WHERE e.graph IN [$graph, $reference]
// A symptom that either graph puts at the top is drawn with its edges from both.
WITH d, s, collect(e) AS edges, min(e.rank) AS best WHERE best <= $drawn
UNWIND edges AS e
RETURN d AS disease, e AS edge, s AS symptom
ORDER BY e.graph, e.rank
