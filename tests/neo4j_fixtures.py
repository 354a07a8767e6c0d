"""Real Neo4j for the tests."""
