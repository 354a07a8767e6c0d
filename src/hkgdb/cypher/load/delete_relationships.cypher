// Remove these relationships.
UNWIND $elements AS element
MATCH ()-[e]->() WHERE elementId(e) = element
DELETE e
