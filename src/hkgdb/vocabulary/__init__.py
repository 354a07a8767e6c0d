"""Concepts: their names, synonyms, codes and ontology ids."""
