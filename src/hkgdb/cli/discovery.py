"""A command is added by adding its module."""

import importlib
import pkgutil
from collections.abc import Sequence

import typer


def add_commands(app: typer.Typer, package: str, words: Sequence[str] = ()) -> None:
    """Add to ``app`` the Typer named ``app`` of each module in ``package``.

    If the command line's ``words`` begin with a module's name, the others are not even imported.
    A package is a group of commands, and its Typer gives the group's name and help.
    """
    modules = [*pkgutil.iter_modules(importlib.import_module(package).__path__)]
    for module in [module for module in modules if module.name in words[:1]] or modules:
        found = importlib.import_module(name := f"{package}.{module.name}").app
        if module.ispkg:
            found = typer.Typer(name=found.info.name, help=found.info.help, no_args_is_help=True)
            add_commands(found, name, words[1:])
        app.add_typer(found)
