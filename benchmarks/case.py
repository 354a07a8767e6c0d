"""What a row of the table is made from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.peer import Peer
from benchmarks.timing import nothing

SIZES = ("small", "large")


@dataclass(frozen=True, eq=False)
class Bench:
    """What a group of cases shares. ``folder`` starts empty, and holds their workspace."""

    data: Path
    folder: Path
    cleanup: ExitStack
    spacy_python: Path | None = None


@dataclass(frozen=True)
class Trial:
    """One job, for the Python call and the command alike: options have one name in both.

    before:
        Runs ahead of each run, off the clock.
    warm_up:
        Make a first call off the clock, which imports modules and loads kernels.
    """

    input: str
    call: Callable[..., Any]
    arguments: Sequence[Any] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    peers: Sequence[Peer] = ()
    before: Callable[[], object] = nothing
    warm_up: bool = True

    def run(self) -> Any:
        return self.call(*self.arguments, **self.options)

    def words(self) -> Iterator[object]:
        """What follows the command's name.

        >>> options = {"top_k": 5, "open": False, "param": {"disease": "flu"}}
        >>> list(Trial("", print, [["a", "b"]], options).words())
        ['a', 'b', '--top-k', 5, '--no-open', '--param', 'disease=flu']
        """
        for argument in self.arguments:
            yield from _values(argument)
        for name, value in self.options.items():
            option = name.replace("_", "-")
            if isinstance(value, bool):
                yield f"--{option}" if value else f"--no-{option}"
            else:
                yield from (word for one in _values(value) for word in (f"--{option}", one))


def _values(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [f"{key}={one}" for key, one in value.items()]
    return value if isinstance(value, list) else [value]


@dataclass(frozen=True)
class Case:
    """``trial(bench, large)`` prepares the input. Some jobs do not grow, and have one size.

    no_peer:
        Why no other tool is timed.
    stopped_server:
        Also time the command while Neo4j is stopped.
    """

    command: str
    trial: Callable[[Bench, bool], Trial]
    variant: str = ""
    no_peer: str = ""
    sizes: Sequence[str] = SIZES
    stopped_server: bool = False

    @property
    def name(self) -> str:
        return f"{self.command}, {self.variant}" if self.variant else self.command
