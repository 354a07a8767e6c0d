// Which edges does a graph share with a reference, which are extra and which missed?
// $graph = "noisy_or_ed": the graph to score
// $reference = "starter": the graph that counts as right
// $top_k = 25: choose each disease's k most important edges; null for all
// $threshold = null: choose edges of at least this importance instead
// $fdr = null: choose edges whose q_value is at most this instead
// $match_reference = false: choose as many edges per disease as the reference has instead
// $credit_related = false: accept a symptom's parent or child term in its place

// Up to the blank line this is the same in each file of the evaluation, so that each runs alone.
MATCH (g:Hkgdb {id: 'graph:' + $graph}), (r:Hkgdb {id: 'graph:' + $reference})
WITH [(g)-[:COVERS]->(s:Symptom) WHERE s.id <> 'symptom:pain' | s] AS symptoms,
     [(g)-[:COVERS]->(d:Disease) | d] AS own, [(r)-[:COVERS]->(d:Disease) | d] AS theirs
WITH symptoms, [d IN own WHERE d IN theirs] AS diseases
// Seeking both graphs in the index and grouping by pair is as quick with 50 graphs as with two.
CALL {
  CALL {
    MATCH (d)-[e:HAS_SYMPTOM]->(s) USING INDEX SEEK e:HAS_SYMPTOM(graph)
    WHERE e.graph IN [$graph, $reference] RETURN d, e, s
    UNION ALL
    MATCH (d)-[e:KNOWN_SYMPTOM]->(s) USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
    WHERE e.graph IN [$graph, $reference] RETURN d, e, s
  }
  WITH d, s, collect(CASE e.graph WHEN $graph THEN e END)[0] AS e,
       count(CASE e.graph WHEN $reference THEN 1 END) > 0 AS known
  WHERE d:Hkgdb
  WITH d, s, e, known ORDER BY e.rank
  RETURN d, collect({s: s, e: e, known: known}) AS either
}
WITH *, CASE WHEN d IN diseases THEN [p IN either WHERE p.s IN symptoms] ELSE [] END AS scoped
// For each edge of the reference, the symptoms that count as finding it.
CALL {
  WITH either
  UNWIND [p IN either WHERE $credit_related AND p.known | p.s] AS s
  MATCH (s)-[a:MAPS_TO]->(:Term)-[:IS_A*0..1]-(:Term)<-[b:MAPS_TO]-(relative:Symptom)
  WHERE all(link IN [a, b] WHERE link.predicate IN ['skos:exactMatch', 'skos:closeMatch'])
  RETURN collect([s, relative]) AS relatives, collect(DISTINCT relative) AS accepted
}
WITH *, [s IN accepted WHERE d IN diseases AND s IN symptoms AND none(p IN scoped WHERE p.s = s)
         | {s: s, known: false}] AS only_related
WITH d, either, size(diseases) AS disease_count, size(symptoms) AS symptom_count, relatives,
     accepted, scoped + only_related AS scoped
WITH *, CASE WHEN $match_reference THEN size([p IN scoped WHERE p.known])
             ELSE coalesce($top_k, size(scoped)) END AS k
// Neo4j sorts -0.0 below 0.0. Adding 0.0 makes them one number.
WITH d, either, disease_count, symptom_count, relatives, [i IN range(0, size(scoped) - 1) | {
  s: scoped[i].s, e: scoped[i].e, known: scoped[i].known,
  right: scoped[i].known OR scoped[i].s IN accepted,
  score: CASE WHEN scoped[i].e IS NOT NULL THEN coalesce(scoped[i].e.importance, 1) + 0.0 END,
  chosen: scoped[i].e IS NOT NULL AND coalesce(CASE
    WHEN $threshold IS NOT NULL THEN scoped[i].e.importance + 0.0 >= $threshold
    WHEN $fdr IS NOT NULL THEN scoped[i].e.q_value <= $fdr
    ELSE i < k END, false)
}] AS pairs
WITH *, [p IN pairs WHERE $credit_related AND p.right] AS hits
// `pairs` are those in scope that have an edge or are right. `finders` lists, for each of the
// reference's, the pairs that would find it, best first.
WITH d, either, disease_count, symptom_count, pairs, [p IN pairs WHERE p.known | {
  s: p.s, e: p.e,
  finders: CASE WHEN $credit_related
                THEN [q IN hits WHERE q.s = p.s OR [p.s, q.s] IN relatives] ELSE [p] END
}] AS expected

WITH *, [p IN pairs | p.s] AS in_scope
UNWIND [p IN pairs WHERE p.chosen | [p, CASE WHEN p.known THEN 'shared' WHEN p.right THEN 'related'
                                             ELSE 'extra' END]]
     + [p IN expected WHERE none(q IN p.finders WHERE q.chosen) | [p, 'missed']]
     + [p IN either WHERE p.known AND NOT p.s IN in_scope | [p, 'out of scope']] AS verdict
RETURN d.name AS disease, verdict[0].s.name AS symptom, verdict[1] AS status,
       verdict[0].e.importance AS importance, verdict[0].e.rank AS rank
ORDER BY disease, rank, symptom
