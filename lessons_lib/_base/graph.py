"""Searches of a graph given as two arrays, the tails and the heads of its arrows."""

from typing import Any

import numpy as np

SMALL = 500  # up to this many nodes, NumPy alone is quicker than importing SciPy


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges ``start, start + 1, …`` of the given lengths, end to end.

    >>> spans(np.array([10, 20]), np.array([2, 3])).tolist()
    [10, 11, 20, 21, 22]
    """
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def adjacency(n: int, tails: np.ndarray, heads: np.ndarray) -> Any:
    """The graph as a sparse matrix."""
    from scipy.sparse import csr_array

    ends = tails.astype(np.int32), heads.astype(np.int32)
    return csr_array((np.ones(len(tails), dtype=bool), ends), shape=(n, n))


def steps_to(targets: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """The fewest arrows from each node to one where `targets` is True; -1 if there is no path."""
    n = len(targets)
    if n > SMALL + 1:
        return steps_from(targets, adjacency(n, heads, tails))
    steps, frontier, depth = np.where(targets, 0, -1), targets, 0
    while frontier.any():
        depth += 1
        frontier = (np.bincount(tails[frontier[heads]], minlength=n) > 0) & (steps < 0)
        steps[frontier] = depth
    return steps


def steps_from(sources: np.ndarray, graph: Any) -> np.ndarray:
    """Breadth-first search of a CSR `graph` from every source at once; -1 where it never gets."""
    from scipy.sparse import csgraph, csr_array

    n = len(sources)
    heads = np.concatenate([graph.indices, np.flatnonzero(sources)], dtype=np.int32)
    starts = np.append(graph.indptr, len(heads)).astype(np.int32)  # node n leads to each source
    rooted = csr_array((np.broadcast_to(1.0, len(heads)), heads, starts), shape=(n + 1, n + 1))
    order, parents = csgraph.breadth_first_order(rooted, n)
    # The search lists one level after another. A level ends with the last one's children.
    ends = 1 + np.cumsum(np.bincount(parents[order[1:]], minlength=n + 1)[order])
    edges, edge, count, lookup = [1], 1, len(order), ends.data
    while edge < count:
        edges.append(edge := lookup[edge - 1])
    steps = np.full(n, -1)
    steps[order[1:]] = np.repeat(np.arange(len(edges) - 1), np.diff(np.array(edges)))
    return steps


def components(n: int, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """A label for each node, shared by exactly those nodes that can reach one another."""
    if n > SMALL + 1:
        from scipy.sparse import csgraph

        return csgraph.connected_components(adjacency(n, tails, heads), connection="strong")[1]
    reach = np.eye(n, dtype=np.float32)
    reach[tails, heads] = 1
    while not np.array_equal(further := np.sign(reach @ reach), reach):
        reach = further
    return (reach * reach.T).argmax(axis=1)


def closed_components(n: int, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """`components`, with -1 for those that an arrow leaves. The rest are recurrent classes."""
    group = components(n, tails, heads)
    return np.where(np.isin(group, group[tails[group[tails] != group[heads]]]), -1, group)
