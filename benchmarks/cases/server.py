"""The commands of ``hkgdb db``. None of them grows with an input."""

from collections.abc import Callable
from functools import partial

import hkgdb
from benchmarks.case import Bench, Case, Trial


def start(bench: Bench, large: bool) -> Trial:
    hkgdb.db.start()  # The first start also makes the database.
    return Trial("Stopped", hkgdb.db.start, before=hkgdb.db.stop, warm_up=False)


def stop(bench: Bench, large: bool) -> Trial:
    return Trial("Running", hkgdb.db.stop, before=hkgdb.db.start, warm_up=False)


def reset_password(bench: Bench, large: bool) -> Trial:
    return Trial("Running", hkgdb.db.reset_password, before=hkgdb.db.start, warm_up=False)


def running(call: Callable[..., object], bench: Bench, large: bool, **options: bool) -> Trial:
    hkgdb.db.start()
    return Trial("Running", call, [], options)


def guide(bench: Bench, large: bool) -> Trial:
    return Trial("None", hkgdb.db.guide, [], {"out": bench.folder / "guide"})


_case = partial(Case, no_peer="hkgdb's own server", sizes=["small"])
CASES = [
    _case("db start", start),
    _case("db status", partial(running, hkgdb.db.status)),
    _case("db credentials", partial(running, hkgdb.db.credentials)),
    _case("db browser", partial(running, hkgdb.db.browser, open=False)),
    _case("db guide", guide),
    _case("db reset-password", reset_password),
    _case("db stop", stop),
]
