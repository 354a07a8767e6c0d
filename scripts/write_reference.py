"""Write the manual's reference of commands and Python calls from the code.

python scripts/write_reference.py
"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import typer

import hkgdb
from hkgdb.cli.app import application

DOCS = Path(__file__).parents[1] / "docs"
_MADE = "This page is made from the code by `scripts/write_reference.py`."


def pages() -> dict[Path, str]:
    commands = _commands(typer.main.get_command(application()), "hkgdb")
    return {
        DOCS / "commands.md": "\n\n".join(["# Commands", _MADE, *commands]) + "\n",
        DOCS / "python.md": "\n\n".join(["# Python calls", _MADE, *_calls(hkgdb, "hkgdb")]) + "\n",
    }


def _commands(command: Any, name: str) -> Iterator[str]:
    if hasattr(command, "list_commands"):
        context = typer.Context(command)
        for word in command.list_commands(context):
            yield from _commands(command.get_command(context, word), f"{name} {word}")
        return
    yield f"## {name}"
    yield re.sub(r"(?m)^(Examples?: )?(hkgdb .*)", r"\1`\2`", inspect.cleandoc(command.help or ""))
    rows = [_row(one) for one in command.params if not getattr(one, "hidden", False)]
    if rows:
        yield "\n".join(["| Argument or option | Meaning |", "|---|---|", *rows])


def _row(parameter: Any) -> str:
    is_option = parameter.param_type_name == "option"
    names = [*parameter.opts, *parameter.secondary_opts] if is_option else [parameter.name.upper()]
    meaning = re.sub(r" *\[default: (.*)\]", r" The default is \1.", parameter.help or "")
    if parameter.required:
        meaning += " Required."
    elif type(parameter.default) in (str, int, float) and parameter.default != "":
        meaning += f" The default is `{parameter.default}`."
    escaped = meaning.strip().replace("|", r"\|").replace("<", "&lt;")
    return f"| {', '.join(f'`{name}`' for name in names)} | {escaped} |"


def _calls(module: ModuleType, prefix: str) -> Iterator[str]:
    for name in sorted(getattr(module, "__all__", None) or _own_names(module)):
        value = getattr(module, name)
        if isinstance(value, ModuleType):
            yield from _calls(value, f"{prefix}.{name}")
        elif isinstance(value, FunctionType):
            yield f"## {prefix}.{name}"
            yield f"```text\n{name}{_signature(value)}\n\n{inspect.getdoc(value)}\n```"


def _own_names(module: ModuleType) -> list[str]:
    own = vars(module).items()
    return [n for n, v in own if n[0] != "_" and getattr(v, "__module__", "") == module.__name__]


def _signature(function: FunctionType) -> inspect.Signature:
    """Without types, whose spelling differs between versions of Python."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([one.replace(annotation=one.empty) for one in parameters])


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
