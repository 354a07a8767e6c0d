"""Topics: requests for cohorts, each in up to three forms."""

from typing import TYPE_CHECKING

from hkgdb.core.errors import InputError
from hkgdb.storage.files import StrPath

if TYPE_CHECKING:  # A search needs the limit below, and no pandas.
    import pandas as pd

MAX_REQUEST_CHARACTERS = 100_000
TOPIC_ALIASES = {"topic": ("topic_id", "query_id", "qid")}

_FORMS = {"a": "A", "b": "B", "c": "C", "summary": "A", "case": "B", "criteria": "C", "": "A"}
_ALIASES = {**TOPIC_ALIASES, "text": ("query",)}


def read_topics(path: StrPath) -> "pd.DataFrame":
    """``topic``, ``form`` and ``text``, in the file's order. The form is A where none is given."""
    import pandas as pd

    from hkgdb.loaders.tables.reading import read_table
    from hkgdb.loaders.tables.repeated_rows import distinct

    table = read_table(path, ["topic", "text"], ["form"], aliases=_ALIASES)
    if not len(table):
        raise InputError.at(path, None, "there are no topics. Add a row for each.")
    forms = table.choices("form", _FORMS) if "form" in table else "A"
    topics = pd.DataFrame(
        {"topic": table.filled("topic"), "form": forms, "text": table.frame["text"].str.strip()}
    )
    table.refuse(topics["text"] == "", "text is empty. Fill it in or remove the row.")
    table.refuse(
        topics["text"].str.len() > MAX_REQUEST_CHARACTERS,
        f"text has over {MAX_REQUEST_CHARACTERS:,} characters. Shorten it.",
    )
    remedy = "Keep one, or tell them apart in a column named form (A, B or C)."
    return distinct(table, topics, ["topic", "form"], remedy).reset_index(drop=True)
