// Say that there may be drafts, so that the next writer deletes them.
MERGE (:Hkgdb {id: $id})
