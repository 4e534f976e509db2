"""Sums and members of groups, where each item has a code from 0 up."""

import numpy as np

from .._validate import Floats, Indices, Mask


def group_sums(values: Floats, codes: Indices) -> Floats:
    """Return for each item the sum of `values` over its group, along the last axis.

    >>> group_sums(np.array([[1.0, 2.0, 4.0]]), np.array([0, 1, 0]))
    array([[5., 2., 5.]])
    """
    sizes = np.bincount(codes)
    ordered = values[..., np.argsort(codes, kind="stable")]
    return np.add.reduceat(ordered, sizes.cumsum() - sizes, axis=-1)[..., codes]


def group_means(values: Floats, codes: Indices) -> Floats:
    """Return for each item the mean of `values` over its group, along the last axis."""
    return group_sums(values, codes) / np.bincount(codes)[codes]


def padded_members(codes: Indices, groups: Indices) -> tuple[Indices, Mask]:
    """Return the members of each of `groups` along a new last axis, and which of them are no padding."""
    sizes = np.bincount(codes)
    places = np.arange(sizes[groups].max(initial=1))
    filled = places < sizes[groups][..., None]
    return np.argsort(codes, kind="stable")[
        (sizes.cumsum() - sizes)[groups][..., None] + places * filled
    ], filled


def members_by_size(codes: Indices) -> list[Indices]:
    """Return for each size of group a matrix with a row of members for each such group.

    >>> members_by_size(np.array([0, 1, 0, 2, 2]))
    [array([[1]]), array([[0, 2],
           [3, 4]])]
    """
    sizes = np.bincount(codes)
    return [padded_members(codes, np.flatnonzero(sizes == size))[0] for size in np.unique(sizes)]


def members_of(codes: Indices) -> list[Indices]:
    """Return the members of each group."""
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
