// How well are the topics with each feature served, and by which run best?
// $topic_set = "default": a loaded topic set
MATCH (:Hkgdb {id: 'topics:' + $topic_set})<-[:IN_SET]-(f)<-[:HAS_FEATURE]-()<-[e:SCORED]-(r)
WITH f, r, avg(e.bpref) AS mean, count(e) AS scores ORDER BY mean DESC, r.name
WITH f, sum(mean * scores) / sum(scores) AS bpref, collect(r.name)[0] AS best_run,
     max(mean) AS best_bpref
RETURN f.name AS feature, COUNT { (f)<-[:HAS_FEATURE]-() } AS topics, bpref, best_run, best_bpref
ORDER BY feature
