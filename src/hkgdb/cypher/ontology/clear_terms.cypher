// Strip an ontology's terms of all that its file gave them. Their links and mappings stay.
MATCH (t:Hkgdb:Term {ontology: $name})
CALL { WITH t MATCH (t)-[parent:IS_A]->() DELETE parent }
SET t = {id: t.id}
