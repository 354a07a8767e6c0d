"""Which topic sets Neo4j holds."""

from hkgdb.core.errors import NotFoundError
from hkgdb.cypher.files import statement
from hkgdb.database.connection import Database
from hkgdb.database.schema import Properties, is_set_up


def loaded_topic_sets(db: Database) -> dict[str, Properties]:
    """By name: the properties of the ``set``, and the names of its ``topics``."""
    rows = db.read(statement("topics/sets")) if is_set_up(db) else []
    return {row["set"]["name"]: row for row in rows}


def find_topic_set(db: Database, name: str) -> Properties:
    if name not in (sets := loaded_topic_sets(db)):
        remedy = "Load one with 'hkgdb cohort taxonomy load'."
        raise NotFoundError.among("loaded topic set", name, sets, remedy)
    return sets[name]
