"""Random bytes seldom spell a keyword or a character beyond ASCII, so a byte stands for one."""

from collections.abc import Sequence

CHARACTERS = [*"’‘·éİßſǅ٣发の😷≤“”①ﬁ\u0301\u00a0\u2028"]
UNDECODED = "\udcff"  # What a command line makes of a byte that is not UTF-8.


def spelt(data: bytes, pieces: Sequence[str]) -> str:
    """ASCII stays, and each other byte becomes one of the pieces."""
    return "".join(chr(byte) if byte < 128 else pieces[byte % 128 % len(pieces)] for byte in data)
