"""A decision tree on sparse 0/1 patterns, and its predictions.

A split peels the few patterns that have an input off the many that lack it. So a tree is stored
as chains: a node's child for "absent" is the next node, and its child for "present" starts a new
chain. A pattern looks up its few inputs in a chain's table of exits, however long the chain is.
"""

from typing import NamedTuple

import numpy as np

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.core.arrays import Floats, Integers


class Tree(NamedTuple):
    """Room for one tree, used again for the next. All but ``exits`` have a row per node."""

    splits: Integers  # The input that the node tests; -1 at a leaf.
    present: Integers  # The node for patterns that have that input.
    chains: Integers  # The node's row of ``exits``.
    values: Floats  # The prediction here, for each depth at which the tree might be cut.
    exits: Integers  # By chain: the node that tests each input, else the leaf; then the leaf.


def empty_tree(leaves: int, inputs: int, cuts: int) -> Tree:
    splits, present, chains = np.empty((3, 2 * leaves + 1), np.int32)
    values = np.empty((len(splits), cuts), np.float32)
    return Tree(splits, present, chains, values, np.empty((leaves + 1, inputs + 1), np.int32))


@kernel
def add_predictions(tree: Tree, starts: Integers, inputs: Integers, scores: Floats) -> None:
    """Add each pattern's prediction at each cut to its row of ``scores``."""
    values = tree.values
    for row in range(len(scores)):
        leaf = _leaf(tree, 0, inputs, starts[row], starts[row + 1])
        for cut in range(scores.shape[1]):
            scores[row, cut] += values[leaf, cut]


@kernel
def add_interventions(
    tree: Tree, starts: Integers, inputs: Integers, counts: Integers, on: Floats, off: Floats
) -> None:
    """Add up the predictions for ``counts`` records of each pattern with each input on, and off.

    Only an input that is tested on a pattern's own path can change its prediction.
    """
    splits, present, _, values, _ = tree
    unchanged = 0.0
    for row, count in enumerate(counts):
        if not count:
            continue
        first, end = starts[row], starts[row + 1]
        leaf = _leaf(tree, 0, inputs, first, end)
        value, node = float(values[leaf, -1]), 0
        unchanged += count * value
        while node != leaf:
            has = False
            for entry in range(first, end):
                has |= inputs[entry] == splits[node]
            taken, other = (present[node], node + 1) if has else (node + 1, present[node])
            flipped = _leaf(tree, other, inputs, first, end)
            change = count * (values[flipped, -1] - value)
            if has:
                off[splits[node]] += change
            else:
                on[splits[node]] += change
            node = taken
    for place in range(len(on)):
        on[place] += unchanged
        off[place] += unchanged


@inner_kernel
def _leaf(tree: Tree, node: int, inputs: Integers, first: int, end: int) -> int:
    """The leaf that the pattern ``inputs[first:end]`` reaches from ``node``."""
    splits, present, chains, _, exits = tree
    while splits[node] >= 0:
        chain = chains[node]
        leaving = exits[chain, -1]
        for entry in range(first, end):
            tested = exits[chain, inputs[entry]]
            leaving = min(leaving, tested if tested >= node else leaving)
        node = present[leaving]
    return node
