"""``hkgdb query``."""

from typing import Annotated, Any

import typer

from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_facts, show_json, show_table
from hkgdb.core.errors import InputError

app = typer.Typer()

MOST_COLUMNS_ACROSS = 8


@app.command()
def query(
    name: Annotated[str | None, typer.Argument(help="A named query. Omit to list them.")] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter. Repeat for more.")
    ] = None,
    cypher: Annotated[str | None, typer.Option(help="Your own statement.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Let --cypher change data.")] = False,
    show: Annotated[bool, typer.Option("--show", help="Print a named query's Cypher.")] = False,
    json: Json = False,
) -> None:
    """Run a named query or your own Cypher.

    Example: hkgdb query symptoms --param disease=flu
    """
    from hkgdb.api.query import query_columns
    from hkgdb.cypher.named import find_query, literal
    from hkgdb.database.connection import import_plain_driver

    if show and name:
        say(find_query(name).cypher.rstrip())
        return
    values = {key: text if name else literal(text) for key, text in _pairs(param or []).items()}
    import_plain_driver()
    columns = query_columns(name, cypher, values, write)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if json:
        show_json(rows)
    elif name or cypher:
        _show_rows([{k: _brief(v) for k, v in row.items()} for row in rows])
    else:
        for row in rows:
            say(" ".join([row["name"], *row["parameters"]]) + f"\n    {row['answers']}")
        say("\nExample: hkgdb query symptoms --param disease=flu")


def _pairs(words: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for word in words:
        key, equals, text = (part.strip() for part in word.partition("="))
        if not (key and equals):
            raise InputError(f"--param is {word!r}. Write NAME=VALUE, such as disease=flu.")
        if pairs.setdefault(key, text) != text:
            raise InputError(f"--param gives {key} two values. Keep one.")
    return pairs


def _show_rows(rows: list[dict[str, Any]]) -> None:
    if not rows:
        say("No rows.")
    elif len(rows) == 1 and len(rows[0]) > MOST_COLUMNS_ACROSS:
        show_facts(rows[0])
    else:
        show_table(rows)


def _brief(value: Any) -> Any:
    """A node by its name and a relationship by its type. ``--json`` has the rest."""
    if isinstance(value, list):
        return list(map(_brief, value))
    if not isinstance(value, dict):
        return value
    if value.keys() == {"nodes", "relationships"}:
        return " - ".join(str(_brief(node)) for node in value["nodes"])
    if not value.keys() >= {"element_id", "properties"}:
        return value
    properties = value["properties"]
    if "type" in value:
        return f"[:{value['type']} {properties.get('graph', '')}".rstrip() + "]"
    return f"({properties.get('name') or properties.get('id') or ':'.join(value['labels'])})"
