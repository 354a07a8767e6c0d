"""Long jobs report their progress here. It shows only where a caller has set a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def progress(label: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A job of ``total`` steps. Call the value, from any thread, with the steps just done."""
    display = _display.get()
    return display(label, total) if display else nullcontext(lambda _steps: None)


@contextmanager
def showing_progress(display: Display | None) -> Iterator[None]:
    """Send the progress of the jobs in this block to ``display``, or nowhere."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
