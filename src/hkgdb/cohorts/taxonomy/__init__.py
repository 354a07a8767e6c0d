"""What kind of topic it is, how that bears on retrieval, and which run to use for it."""
