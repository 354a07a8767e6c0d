// A picture of the top symptoms that two diseases share, and those that they do not.
// $disease: a disease
// $other_disease: a second disease
// $graph = "noisy_or_ed": a loaded graph
// $drawn = 8: the most edges to draw from each graph or disease
MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
USING INDEX SEEK d:Hkgdb(id)
WHERE d.id IN [$disease, $other_disease] AND e.rank <= $drawn
RETURN d AS disease, e AS edge, s AS symptom
ORDER BY d.name, e.rank
