"""A few floats as one value in a kernel, which then stays in the processor's registers.

Numba has no vector type. Its own vectors serve long loops: over a few numbers, their checks of
length and overlap cost several times the arithmetic. LLVM splits these values to suit any
processor. Arrays are flat, and ``place`` counts whole vectors.
"""

from hkgdb.compute.kernels import Intrinsic

zeros, filled, load, store = map(Intrinsic, ("zeros", "filled", "load", "store"))
plus, minus, times, over, larger = map(Intrinsic, ("plus", "minus", "times", "over", "larger"))
