"""One Python call per command: each joins the parts over the workspace and Neo4j."""
