"""No command writes over a file that it reads, or that a store was built from.

A command's inputs are the paths among its arguments. Every file is written through ``replacing``,
which asks here first, so no command has to remember the rule.
"""

import functools
import inspect
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hkgdb.core.errors import HkgdbError, InputError
from hkgdb.core.provenance import SourceFile
from hkgdb.storage.files import checking_targets
from hkgdb.storage.home import cache, home
from hkgdb.storage.remote import RemotePath, location
from hkgdb.storage.sources import (
    DATABASE,
    SourceList,
    forget_sources,
    listed_sources,
    note_sources,
    store_at,
    unlisted_sources,
)

log = logging.getLogger(__name__)

Finder = Callable[[Path], str | None]

# The parameters whose paths a command writes. Any other path is an input.
OUTPUTS = ("out", "html", "export", "verdicts", "agreement", "review")
# The commands that put their inputs into the database.
_LOADING = ("load", "import_")


def path_parameters(command: Callable[..., Any]) -> set[str]:
    parameters = inspect.signature(command).parameters
    return {name for name, parameter in parameters.items() if "Path" in str(parameter.annotation)}


def protecting_inputs(
    command: Callable[..., Any], unlisted: Finder = lambda _: None
) -> Callable[..., Any]:
    """The command, with each file checked: at once if it is named, else before it is written.

    ``unlisted`` finds a store that was built from a file, where this layer cannot tell.
    """
    paths = path_parameters(command)

    @functools.wraps(command)
    def protected(*arguments: Any, **options: Any) -> Any:
        call = inspect.signature(command).bind(*arguments, **options)
        files, outputs = _Files(unlisted), list[str]()
        for name in paths.intersection(call.arguments):
            places = outputs if name in OUTPUTS else files.inputs
            call.arguments[name] = _noted(call.arguments[name], places, runs=name == "run")
        for output in outputs:
            files.check(output)
        with checking_targets(files.check):
            result = command(*call.args, **call.kwargs)
        files.remember(command.__name__ in _LOADING)
        return result

    return protected


@dataclass
class _Files:
    """One command's, each as a resolved path or a URL."""

    unlisted: Finder
    inputs: list[str] = field(default_factory=list)
    written: set[str] = field(default_factory=set)

    def check(self, target: str) -> None:
        self.written.add(target)
        if not ("://" in target or Path(target).is_file()):
            return
        if any(_holds(source, target) for source in self.inputs):
            raise InputError.at(target, None, "this is also an input. Write to another file.")
        if store := store_at(target) is None and self._built_from(target):
            cause = f"{store if store == DATABASE else home() / store} was built from this file."
            raise InputError.at(target, None, f"{cause} Write to another, or delete it yourself.")

    def remember(self, loaded: bool) -> None:
        stores = set(filter(None, map(store_at, self.written))) or [DATABASE] * loaded
        try:
            forget_sources(self.written)
            for store in stores if self.inputs else ():
                note_sources(store, self.inputs)
        except (OSError, HkgdbError):
            log.warning("The workspace cannot note which files were read, to protect them later.")

    def _built_from(self, target: str) -> str | None:
        for sources in self._lists:
            if any(_holds(place, target, when) for place, when in sources.read.items()):
                return sources.store
        if "://" in target:
            return None
        file = Path(target)
        for store, source in self._earlier:
            if source.name == file.name and source == SourceFile.of(file):
                return store
        return self.unlisted(file)

    @functools.cached_property
    def _lists(self) -> list[SourceList]:
        return list(listed_sources())

    @functools.cached_property
    def _earlier(self) -> list[tuple[str, SourceFile]]:
        return list(unlisted_sources({sources.store for sources in self._lists}))


def _noted(value: Any, places: list[str], runs: bool) -> Any:
    """Add the argument's paths to ``places``. An iterator's are added as they are used."""
    if isinstance(value, Iterator):
        return (_noted(item, places, runs) for item in value)
    if isinstance(value, Mapping | list | tuple | set):
        for item in value.values() if isinstance(value, Mapping) else value:
            _noted(item, places, runs)
    elif isinstance(value, str | os.PathLike | RemotePath):
        with suppress(HkgdbError, OSError, ValueError):  # The command explains a bad path.
            place = location(value)
            if isinstance(place, RemotePath):
                places.append(str(place))
            elif runs and place.is_dir():  # Its other files are not read, and may be results.
                places += (str(run.resolve()) for run in place.glob("*.run*"))
            elif place.exists():
                places.append(str(place.resolve()))
    return value


def _holds(place: str, target: str, read_at: float | None = None) -> bool:
    """Whether ``place`` is the target, or a folder that had it in when it was read."""
    if "://" in place or "://" in target:
        return place == target
    source, file = Path(place), Path(target)
    if not source.is_dir():
        return source.exists() and source.samefile(file)
    ours = (own.resolve() for own in (home(), cache()))
    return (
        file.is_relative_to(source)
        and not any(file.is_relative_to(own) and own.is_relative_to(source) for own in ours)
        and (read_at is None or file.stat().st_mtime <= read_at)
    )
