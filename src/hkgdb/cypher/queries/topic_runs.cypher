// Which runs have the highest mean B-Pref over a set's topics?
// $topic_set = "default": a loaded topic set
// $limit = 25: the most rows to return
MATCH (:Hkgdb {id: 'topics:' + $topic_set})<-[:IN_SET]-(r)-[e:SCORED]->()
RETURN r.name AS run, avg(e.bpref) AS bpref, count(e) AS topics
ORDER BY bpref DESC, run LIMIT toInteger($limit)
