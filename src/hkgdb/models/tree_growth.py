"""Growing a tree on a bootstrap sample, by the rules of scikit-learn's random forest.

Each node draws the square root of the number of inputs, and takes the best split by Gini impurity
that leaves enough distinct records on both sides. A chain keeps a tally per input, and subtracts
each pattern as it is peeled off, so a node costs no pass over the patterns that stay.

A tally is two integers: distinct records << 32 | their draws; and the draws with the symptom.
"""

import math

import numpy as np

from hkgdb.compute.kernels import inner_kernel, kernel, trailing_zeros
from hkgdb.core.arrays import Integers
from hkgdb.models.tree import Tree

_Sample = tuple[Integers, Integers, Integers]  # Patterns' starts and inputs, and their tallies.
# The patterns of all chains, room for those peeled off, and by input its tally and its members.
_Room = tuple[Integers, Integers, Integers, Integers]

_LOW = 2**32 - 1
_DRAWN = 1 - math.exp(-1)  # The chance that a record is in a bootstrap sample.
_MANY_RECORDS = 500


def poisson_table() -> Integers:
    """The tally of one record, at 4,096 evenly spaced quantiles of its Poisson(1) draws."""
    cumulative = np.cumsum([math.exp(-1) / math.factorial(draws) for draws in range(12)])
    draws = np.searchsorted(cumulative, (np.arange(4096) + 0.5) / 4096)
    return (draws > 0) * 2**32 + draws


@kernel
def bootstrap(
    counts: Integers, positives: Integers, table: Integers, state: Integers, tallies: Integers
) -> None:
    """Fill in each pattern's tally, from its records and those of them with the symptom."""
    for row in range(len(counts)):
        ill = _draws(positives[row], table, state) if positives[row] else 0
        tallies[row, 0] = ill + _draws(counts[row] - positives[row], table, state)
        tallies[row, 1] = ill & _LOW


@inner_kernel
def _draws(records: int, table: Integers, state: Integers) -> int:
    if records > _MANY_RECORDS:  # The normal limit: the cost stays flat as records repeat.
        radius = math.sqrt(-2 * records * math.log((_random(state, 2**30) + 1) / 2**30))
        angle = _random(state, 2**30) * (2 * math.pi / 2**30)
        extra, apart = radius * math.cos(angle), radius * math.sin(angle)
        distinct = _DRAWN * records + (1 - _DRAWN) * extra + 0.3117 * apart
        return round(distinct) << 32 | round(records + extra)
    tally = 0
    for _ in range(records):
        tally += table[_random(state, len(table))]
    return tally


@inner_kernel
def _random(state: Integers, limit: int) -> int:
    """A number below ``limit``, from the top bits of Knuth's 64-bit congruential generator."""
    state[0] = np.uint64(state[0]) * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(state[0] >> np.uint64(32)) * limit >> 32)


@kernel
def grow(tree: Tree, sample: _Sample, min_leaf: int, cuts: Integers, state: Integers) -> int:
    """Grow ``tree`` to the last of the depths ``cuts``, and return the depth that it reached."""
    splits, present, chains, values, exits = tree
    width = exits.shape[1] - 1
    rows, size, ill = _in_sample(sample[2])
    by_input, candidates = np.empty((width, 2), np.int64), np.arange(width)
    members = np.empty((len(rows) // 64 + 1, width + 1), np.uint64)
    room = rows, np.empty_like(rows), by_input, members
    waiting = [(-1, 0, 0, len(rows), size, ill)]
    node, chain, deepest = 0, 0, 0
    while waiting:
        parent, depth, first, end, size, ill = waiting.pop()
        head, done, deepest = node, first, max(deepest, depth)
        if parent >= 0:
            present[parent] = head
        while True:
            for cut in range(len(cuts)):
                own = ill / max(size & _LOW, 1)
                values[node, cut] = own if depth <= cuts[cut] else values[parent, cut]
            split = -1
            if depth < cuts[-1] and size >> 32 >= 2 * min_leaf and 0 < ill < size & _LOW:
                if node == head:
                    _tally(sample, room, first, end)
                split = _best_split(by_input, size, ill, min_leaf, candidates, state)
            splits[node], present[node], chains[node] = split, node, chain
            parent, node, depth = node, node + 1, depth + 1
            if split < 0:
                break
            child_size, child_ill = by_input[split, 0], by_input[split, 1]
            until = _peel(sample, room, first, end, split, done)
            waiting.append((parent, depth, done, until, child_size, child_ill))
            size, ill, done = size - child_size, ill - child_ill, until
        if node - head > 1:
            _close(tree, room, chain, head, node - 1, first, done)
            chain += 1
    return deepest


@kernel
def _in_sample(tallies: Integers) -> tuple[Integers, int, int]:
    """The patterns with a draw, and their joint tally."""
    rows, count, size, ill = np.empty(len(tallies), np.uint32), 0, 0, 0
    for row in range(len(tallies)):
        rows[count] = row
        count += tallies[row, 0] > 0
        size, ill = size + tallies[row, 0], ill + tallies[row, 1]
    return rows[:count], size, ill


@inner_kernel
def _tally(sample: _Sample, room: _Room, first: int, end: int) -> None:
    """Start a chain: per input, its tally and a bit for each of ``rows[first:end]`` that has it.

    The last column of ``members`` marks the rows that have been peeled off.
    """
    (starts, inputs, tallies), (rows, _, by_input, members) = sample, room
    for place in range(len(by_input)):
        by_input[place, 0] = by_input[place, 1] = 0
    for word in range((end - first + 63) // 64):
        for place in range(members.shape[1]):
            members[word, place] = 0
        bit = np.uint64(1)
        for position in range(first + 64 * word, min(first + 64 * word + 64, end)):
            row = rows[position]
            size, ill = tallies[row, 0], tallies[row, 1]
            for entry in range(starts[row], starts[row + np.uint64(1)]):
                having = inputs[entry]
                by_input[having, 0] += size
                members[word, having] |= bit
            for entry in range(starts[row], starts[row + np.uint64(ill > 0)]):
                by_input[inputs[entry], 1] += ill
            bit <<= np.uint64(1)


@inner_kernel
def _best_split(
    by_input: Integers, size: int, ill: int, min_leaf: int, candidates: Integers, state: Integers
) -> int:
    """The best of the drawn inputs, or -1. Drawing goes on until one of them varies."""
    best, purest, varied = -1, -1.0, False
    draws = int(math.sqrt(len(candidates)))
    for drawn in range(len(candidates)):
        if drawn >= draws and varied:
            break
        place = drawn + _random(state, len(candidates) - drawn)
        split = candidates[place]
        candidates[place], candidates[drawn] = candidates[drawn], split
        inside, outside = by_input[split, 0], size - by_input[split, 0]
        varied |= (inside > 0) & (outside > 0)
        if min(inside, outside) >> 32 >= min_leaf:
            ill_inside, ill_outside = by_input[split, 1], ill - by_input[split, 1]
            purity = ill_inside**2 / (inside & _LOW) + ill_outside**2 / (outside & _LOW)
            if purity > purest:
                best, purest = split, purity
    return best


@inner_kernel
def _peel(sample: _Sample, room: _Room, first: int, end: int, split: int, done: int) -> int:
    """Move the chain's rows that have ``split`` to ``peeled[done:]``, and return where they end."""
    (starts, inputs, tallies), (rows, peeled, by_input, members) = sample, room
    until = done
    for word in range((end - first + 63) // 64):
        bits = members[word, split] & ~members[word, -1]
        members[word, -1] |= bits
        while bits:
            bit = trailing_zeros(bits)
            peeled[until] = rows[first + 64 * word + np.int64(bit)]
            bits &= bits - np.uint64(1)
            until += 1
    for position in range(done, until):
        row = peeled[position]
        size, ill = tallies[row, 0], tallies[row, 1]
        for entry in range(starts[row], starts[row + np.uint64(1)]):
            by_input[inputs[entry], 0] -= size
        for entry in range(starts[row], starts[row + np.uint64(ill > 0)]):
            by_input[inputs[entry], 1] -= ill
    return until


@inner_kernel
def _close(
    tree: Tree, room: _Room, chain: int, head: int, leaf: int, first: int, done: int
) -> None:
    """End a chain: write its exits, and lay out its rows for the chains that branch off it."""
    splits, exits, rows, peeled = tree.splits, tree.exits, room[0], room[1]
    for place in range(exits.shape[1]):
        exits[chain, place] = leaf
    for node in range(head, leaf):
        exits[chain, splits[node]] = node
    for position in range(first, done):
        rows[position] = peeled[position]
