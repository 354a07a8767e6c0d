"""One Python call per command: each joins the parts over the workspace and Neo4j."""

import lazy_loader

# Command groups are modules of the public API, such as ``hkgdb.db``.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["cohort", "db", "ontology"])
