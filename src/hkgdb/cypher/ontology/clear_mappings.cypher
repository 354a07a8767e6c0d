// Remove a mapping set's mappings.
MATCH (:Hkgdb)-[m:MATCHES {source: $name}]->()
DELETE m
