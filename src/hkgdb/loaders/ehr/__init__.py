"""Exports of whole health record systems, read as entries: OMOP, FHIR and MIMIC."""
