from enum import IntFlag

import numpy as np

from hkgdb.compute.kernels import inner_kernel, kernel


class Colour(IntFlag):
    RED = 1
    BLUE = 4


@inner_kernel
def _is_purple(colour):
    return colour & (Colour.RED | Colour.BLUE) == Colour.RED + Colour.BLUE


@kernel
def _without_red(colours):
    for at in range(len(colours)):
        if _is_purple(colours[at]):
            colours[at] &= ~Colour.RED


def test_the_members_of_an_enum_are_plain_numbers_in_a_kernel():
    _without_red(colours := np.array([1, 5, 7], np.uint8))
    assert colours.tolist() == [1, 4, 6]
