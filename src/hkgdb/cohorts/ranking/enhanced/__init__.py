"""The enhanced search: it reads a request for its concepts, and a record for what it affirms."""
