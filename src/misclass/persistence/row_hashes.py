"""The hashes of the training rows that the run of a model of format 1 or 2 holds, in place of `Fingerprints`."""

from pathlib import Path

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.fingerprints import Fingerprints, mix, share_repeated

ARTIFACT = "seen-rows-v1.npy"


def match_row_hashes(artifact: Path, x: Array, is_known: Array) -> Array:
    """Do what `Fingerprints.match` does, for encoded rows and the training rows of such a file."""
    hashes = np.zeros(len(x), np.uint64)
    for feature in x.T:
        hashes = mix(hashes, (np.nan_to_num(feature, nan=np.inf) + 0.0).view(np.uint64))
    trained_on = np.load(artifact)
    return Fingerprints.of_hashes(trained_on, share_repeated(trained_on)).match(hashes, is_known)
