"""A study's variants: one request for each combination of the values that are to be varied."""

import math
from dataclasses import dataclass, replace
from itertools import product

from misclass._utils.options import Options, Seed
from misclass._utils.spelling import option
from misclass.errors import MisclassError, require_known
from misclass.papers.grids import parse_grid, value_text
from misclass.papers.options import StudyRequest

MOST_VARIANTS = 200
_NO_VALUE = ("none", "null")


class _Seeded(Options):
    seed: Seed


@dataclass(frozen=True)
class Variant:
    """A study under one combination of settings.

    Attributes
    ----------
    request : StudyRequest
        Varies nothing itself.
    varied : dict of str to str
        Its value of each setting that is varied. It is empty if the study has no other variants.
    is_reading : bool
        Whether the paper's claims are judged under it. Otherwise it only serves an open question.
    """

    request: StudyRequest
    varied: dict[str, str]
    is_reading: bool = True


def variants_of(request: StudyRequest) -> list[Variant]:
    """List the variants, the readings first. A study that varies nothing is its own only variant."""
    if request.sweep is None:
        return _variants(request, [request.settings.vary], is_reading=True)
    readings = _variants(request, request.sweep.readings, is_reading=True)
    return readings + _variants(request, request.sweep.experiments, is_reading=False)


def main_variant(request: StudyRequest, variants: list[Variant]) -> int:
    """Give the number of the reading that is reported in full: the one that changes no setting, or else the first."""
    for number, variant in enumerate(variants):
        if variant.is_reading and variant.varied == _values(request, list(variant.varied)):
            return number
    return 0


def variant_name(varied: dict[str, str]) -> str:
    """Name a variant, as in `rounds=10 max_depth=none`."""
    return " ".join(f"{setting}={value}" for setting, value in varied.items())


def _variants(request: StudyRequest, grid_texts: list[list[str]], is_reading: bool) -> list[Variant]:
    grids = [parse_grid(texts) for texts in grid_texts]
    settings = list(dict.fromkeys(setting for grid in grids for setting in grid))
    known = [*(name for name in type(request.settings).model_fields if name != "vary"), "seed"]
    require_known(f"setting of the {request.study} study", settings, known)

    n_variants = sum(math.prod(map(len, grid.values())) for grid in grids)
    if n_variants > MOST_VARIANTS:
        raise MisclassError(
            f"{option('vary')} makes {n_variants:,} variants, and the most is {MOST_VARIANTS}. Vary fewer values."
        )

    variant_of_name: dict[str, Variant] = {}
    for grid in grids:
        for values in product(*grid.values()):
            changed = _changed(request, dict(zip(grid, values, strict=True)))
            varied = _values(changed, settings)
            variant_of_name.setdefault(variant_name(varied), Variant(changed, varied, is_reading))
    return list(variant_of_name.values())


def _changed(request: StudyRequest, texts: dict[str, str]) -> StudyRequest:
    section = type(request.settings)
    seed = _Seeded.checked(option("vary"), seed=texts.pop("seed", request.seed)).seed

    values = dict(request.settings) | {"vary": None}
    for setting, text in texts.items():
        may_be_empty = section.model_fields[setting].default in (None, [])  # for `scaling`, none is a name
        values[setting] = None if may_be_empty and text.lower() in _NO_VALUE else text
    return replace(request, settings=section.checked(option("vary"), **values), seed=seed)


def _values(request: StudyRequest, settings: list[str]) -> dict[str, str]:
    values = {"seed": request.seed, **dict(request.settings)}
    return {setting: value_text(values[setting]) or "none" for setting in settings}
