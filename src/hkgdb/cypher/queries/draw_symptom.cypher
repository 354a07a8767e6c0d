// A picture of the diseases in which a symptom matters most.
// $symptom: a symptom
// $graph = "noisy_or_ed": a loaded graph
// $drawn = 8: the most edges to draw from each graph or disease
MATCH (d)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s:Hkgdb {id: $symptom})
RETURN d AS disease, e AS edge, s AS symptom
ORDER BY e.importance DESC, d.name LIMIT toInteger($drawn)
