"""What ``--param`` gives a named query has the right type, and fits Neo4j."""

import math
from contextlib import suppress

from hkgdb.core.errors import InputError
from hkgdb.cypher.named import literal, named_queries

SEEDS = [b"25", b"TRUE", b"null", b"1e999", b"-0.5", b"9" * 400, b'[1, {"a": "\\ud800"}]', b"flu"]


def one_input(data: bytes) -> None:
    text = data.decode(errors="surrogateescape")  # As a command line has it.
    literal(text)
    for parameter in named_queries()["evaluation_summary"].parameters:
        with suppress(InputError):
            value = parameter.read(text)
            assert value is None or type(value) in {type(parameter.default), int, float}
            assert not isinstance(value, float) or math.isfinite(value)
            assert not isinstance(value, int) or abs(value) < 2**63
            assert not isinstance(value, str) or value.encode().decode() == text
