"""A simulated test collection: patients, their documents, topics, and who meets each."""
