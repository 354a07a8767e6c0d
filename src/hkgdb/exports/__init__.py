"""Graphs as files for other tools: RDF, KGX, GraphML, SSSOM and edge tables."""
