"""Neo4j: the local server, the connection, and reading and writing graphs."""
