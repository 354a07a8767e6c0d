// Change properties in place. A null removes its property.
UNWIND $rows AS row
MATCH ()-[e]->() WHERE elementId(e) = row[0]
SET e += row[1]
