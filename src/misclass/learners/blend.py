"""Fitting the learners of `auto` in turn, and blending those that succeed."""

from functools import partial
from typing import NamedTuple

import numpy as np

from misclass._utils.deadlines import NEVER, Deadline, OutOfTime
from misclass.errors import MisclassError
from misclass.learners.mixture import mix
from misclass.learners.registry import LEARNERS, fit_candidate
from misclass.learners.validation import Candidate, Validation


class BlendResult(NamedTuple):
    """A blend, and how it came about."""

    candidate: Candidate
    weights: dict[str, float]  # of the learners that were fitted; 0 for those not worth keeping
    skipped: dict[str, str]  # why


def blend(names: list[str], validation: Validation, deadline: Deadline = NEVER) -> BlendResult:
    """Fit and blend the named learners. One that does not apply, fails or is late is skipped.

    Until one has been fitted, the deadline does not count.

    Raises
    ------
    MisclassError
        If none is left.
    """
    candidates, skipped = _fit_each(names, validation, deadline)
    if not candidates:
        raise MisclassError(f"No learner could be fitted. {' '.join(skipped.values())}")

    is_slow = np.array([LEARNERS[name].is_slow_to_answer for name in candidates])
    blended, weights = mix(list(candidates.values()), validation.held, is_slow)
    return BlendResult(blended, dict(zip(candidates, weights.tolist(), strict=True)), skipped)


def _fit_each(
    names: list[str], validation: Validation, deadline: Deadline
) -> tuple[dict[str, Candidate], dict[str, str]]:
    """Give the learners that could be fitted, and for the others the reason."""
    candidates: dict[str, Candidate] = {}
    skipped = {}
    for name in names:
        try:
            candidate = (deadline if candidates else NEVER).run(partial(fit_candidate, name, validation))
        except OutOfTime:
            skipped[name] = f"The time limit came before the learner {name} had finished."
        except MisclassError as error:
            skipped[name] = str(error)
        except Exception as error:
            skipped[name] = f"The learner {name} failed with {type(error).__name__}: {error}"
        else:
            if np.isfinite(candidate.validated).all():
                candidates[name] = candidate
            else:
                skipped[name] = f"The learner {name} gave probabilities that are not numbers."
    return candidates, skipped
