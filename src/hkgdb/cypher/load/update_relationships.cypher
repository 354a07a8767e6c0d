// Change properties in place. A null removes its property.
UNWIND range(0, size($elements) - 1) AS i
MATCH ()-[e]->() WHERE elementId(e) = $elements[i]
SET e.importance = $importance[i], e.rank = $rank[i], e.cooccurrences = $cooccurrences[i]
WITH i, e WHERE i < size($further)
SET e += $further[i]
