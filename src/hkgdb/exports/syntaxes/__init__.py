"""The RDF syntaxes, one a file, each a few rules of spelling over ``Resources``."""
