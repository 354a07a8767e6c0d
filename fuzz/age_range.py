"""A typed range of ages is refused, or has one spelling that means the same."""

from hkgdb.models.subgroups import AgeRange

SEEDS = [b"21-44", b"85+", b"under 21", b"<5", b">=65", b"18 to 64", b"40", b"0-999", b"85 plus"]


def one_input(data: bytes) -> None:
    ages = AgeRange.parse(data.decode(errors="surrogateescape"))
    assert 0 <= ages.first <= ages.last
    try:
        again = AgeRange.parse(str(ages))
    except ValueError as error:
        raise AssertionError(f"{ages} cannot be read back") from error
    assert again == ages
