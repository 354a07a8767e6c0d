// How did each run do on one topic?
// $topic: a topic's id
// $topic_set = "default": a loaded topic set
// $limit = 25: the most rows to return
MATCH (:Hkgdb {id: 'topics:' + $topic_set})<-[:IN_SET]-(t)<-[e:SCORED]-(r)
WHERE t.name = $topic
RETURN r.name AS run, e.bpref AS bpref
ORDER BY bpref DESC, run LIMIT toInteger($limit)
