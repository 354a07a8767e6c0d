"""``pyproject.toml`` names each library that the source imports, and no other."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
LOADED_BY_OTHERS = {"neo4j-rust-ext", "s3fs"}  # By the driver, and by fsspec.


def library(text):
    return re.match(r"[\w-]+", text)[0].lower().replace("_", "-")


def imported_packages():
    for file in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_what_is_declared_is_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (project["optional-dependencies"][name] for name in ("cluster", "s3", "views"))
    declared = {library(each) for listed in (project["dependencies"], *extras) for each in listed}
    sources = packages_distributions()
    packages = set(imported_packages()) - sys.stdlib_module_names - {"hkgdb", "_typeshed"}
    imported = {library(name) for package in packages for name in sources[package]}
    assert imported | LOADED_BY_OTHERS == declared
