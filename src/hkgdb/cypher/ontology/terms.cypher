// Every term that has a name, with what a link can be based on.
MATCH (t:Hkgdb:Term)
WHERE t.name IS NOT NULL
RETURN t.id AS id, t.name AS name,
       [scope IN $scopes | coalesce(t[scope + '_synonyms'], [])] AS synonyms,
       coalesce(t.xrefs, []) AS xrefs
