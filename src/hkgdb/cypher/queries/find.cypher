// Which diseases and symptoms have this text in their name?
// $text: part of a name
// $limit = 25: the most rows to return
UNWIND ['disease', 'symptom'] AS kind
MATCH (c:Hkgdb) WHERE c.id STARTS WITH kind + ':' AND toLower(c.name) CONTAINS toLower($text)
RETURN c.name AS name, kind, c.id AS id, COUNT { (c)<-[:COVERS]-() } AS graphs
ORDER BY name, kind LIMIT toInteger($limit)
