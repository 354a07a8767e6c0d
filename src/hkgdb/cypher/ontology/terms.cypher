// Every term that has a name, with what a link can be based on.
MATCH (t:Hkgdb:Term)
WHERE t.name IS NOT NULL
RETURN t {.id, .name, .xrefs, .exact_synonyms, .broad_synonyms, .narrow_synonyms,
          .related_synonyms} AS term
