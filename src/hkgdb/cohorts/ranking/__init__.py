"""Patients ranked by how well their documents match a request."""
