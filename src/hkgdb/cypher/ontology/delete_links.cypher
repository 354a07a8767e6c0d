// Remove links, each given as a concept's id and a term's.
UNWIND $ends AS ends
MATCH (:Hkgdb {id: ends[0]})-[m:MAPS_TO]->(:Hkgdb {id: ends[1]})
DELETE m
