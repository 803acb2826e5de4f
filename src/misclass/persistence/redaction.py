"""Leaving out of a saved model what tells of single rows, and is needed for no answer."""

import re
from dataclasses import replace

import numpy as np

from misclass._utils.arrays import Array
from misclass.engines.boosting.bins import N_BINS, Bins
from misclass.engines.boosting.nodes import COLUMN, RIGHT_BINS
from misclass.io.parsing.cells import hide_markers
from misclass.io.schema import ColumnSchema
from misclass.learners.gbdt import Gbdt
from misclass.learners.weighted_vote import WeightedVote

_COLUMN_RANGES = re.compile(r"^feature_infos=(.*)$", re.MULTILINE)


def redact(part: object) -> object:
    """Give a storable part as it is saved. It answers as before."""
    match part:
        case Gbdt(text):
            return Gbdt(_COLUMN_RANGES.sub(_without_ranges, text, count=1))
        case WeightedVote(Bins() as bins, trees):
            return replace(part, inputs=_without_unused_edges(bins, np.concatenate(trees)))
        case ColumnSchema(missing=markers):
            return replace(part, missing=hide_markers(markers))
    return part


def _without_ranges(line: re.Match[str]) -> str:
    """LightGBM notes each column's least and greatest value."""
    return "feature_infos=" + " ".join("none" for _ in line[1].split())


def _without_unused_edges(bins: Bins, nodes: Array) -> Bins:
    """Move each edge that no node splits at down to the last that one does.

    An edge lies halfway between two neighbouring values, so all of a column's edges would give all its values.
    """
    goes_right = np.unpackbits(nodes[:, RIGHT_BINS:].astype("<i8").view(np.uint8), axis=1, bitorder="little")
    splitting_nodes, edge_numbers = np.nonzero(goes_right[:, 1:] != goes_right[:, :-1])
    is_used = np.zeros((len(bins.ends), N_BINS), bool)
    is_used[nodes[splitting_nodes, COLUMN], edge_numbers] = True

    columns = zip(np.split(bins.edges, bins.ends[:-1]), is_used, strict=True)
    kept = [np.maximum.accumulate(np.where(used[: len(edges)], edges, -np.inf)) for edges, used in columns]
    return Bins(np.concatenate(kept), bins.ends)
