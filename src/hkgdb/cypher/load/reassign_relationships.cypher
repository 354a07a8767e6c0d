// Move these relationships to another graph or draft.
UNWIND $elements AS element
MATCH ()-[e]->() WHERE elementId(e) = element
SET e.graph = $graph
