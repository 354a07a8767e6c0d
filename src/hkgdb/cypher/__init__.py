"""Cypher files that paste into Neo4j Browser unchanged, and the named queries among them."""
