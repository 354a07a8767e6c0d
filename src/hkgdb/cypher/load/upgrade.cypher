// Bring a database of format 1 up to date: its graphs did not say what their scores mean,
// and nothing said whether a killed load had left drafts.
MATCH (store:Hkgdb {id: $id})
SET store.format_version = $format_version
MERGE (:Hkgdb {id: $drafts})
WITH store
UNWIND $graphs AS row
MATCH (g:Hkgdb {id: row.id})
SET g.public = coalesce(g.public, false), g.score_scale = row.score.scale,
    g.no_effect = row.score.no_effect, g.spells_counts = row.score.spells_counts
