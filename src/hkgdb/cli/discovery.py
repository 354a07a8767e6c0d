"""A command is added by adding its module."""

import importlib
import pkgutil

import typer


def add_commands(app: typer.Typer, package: str) -> None:
    """Add to ``app`` the Typer named ``app`` of each module in ``package``."""
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}."):
        app.add_typer(importlib.import_module(module.name).app)
