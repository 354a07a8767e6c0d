// Which of these ids stand for something, and does one of these graphs cover it?
UNWIND $ids AS id
MATCH (c:Hkgdb {id: id})
RETURN id, c.name AS name,
       EXISTS { (c)<-[covers:COVERS]-() WHERE covers.graph IN $graphs } AS covered
