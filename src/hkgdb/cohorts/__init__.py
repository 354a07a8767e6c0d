"""Finding patient cohorts: an index of documents, ranked and Boolean retrieval, and judging."""
