"""`Requirement`: a floor or a ceiling on a share, a recall or a precision."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from misclass._utils import size_limits
from misclass._utils.arrays import Array
from misclass._utils.names import is_among, positions
from misclass._utils.spelling import option
from misclass._utils.storable import storable
from misclass.errors import MisclassError, listing, suggestion
from misclass.io.frames import typed_number
from misclass.stats.intervals import Estimate

SHARE, RECALL, PRECISION = KINDS = ("share", "recall", "precision")

_TEXT = re.compile(
    r"(?P<kind> \w++ ) \s* \( (?P<names> .+ ) \) \s* (?P<sign> [<>]=? | [≤≥] ) (?P<level> [^()]+ )", re.X
)
_NAME = r"""\s*+ (?: "[^"]*" \s* | '[^']*' \s* | [^:]+ )"""
_NAMES = re.compile(rf"(?P<first> {_NAME} ) (?: : (?P<second> {_NAME} ) )?", re.X)
_SEVERAL = re.compile(r"\)\s*[<>≤≥].*\(")
_FORMS = "Write share(approve)>=90%, recall(bad:decline)>=80% or precision(good:approve)>=98%."
_ROUNDING = 1e-9


class _Parts(NamedTuple):
    kind: str
    label: str | None
    action: str
    is_floor: bool
    level: float


class Use(NamedTuple):
    """What a row uses of a requirement if it gets the action: a constant, and a factor on its chance of the class."""

    constant: float
    factor: float


@storable("requirement")
@dataclass(frozen=True)
class Requirement:
    """A level that the decisions must reach on average.

    Parameters
    ----------
    text : str
        ``share(ACTION)``, ``recall(CLASS:ACTION)`` or ``precision(CLASS:ACTION)``, then ``>=`` or ``<=``, and a share.
        Where the answers are classes, the class alone will do. A name that holds a colon goes in quotes.

    Examples
    --------
    >>> requirement = Requirement("recall(bad:decline) >= 80%")
    >>> requirement.label, requirement.action, requirement.level
    ('bad', 'decline', 0.8)
    """

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise MisclassError(f"A requirement is a text, not {self.text!r}. {_FORMS}")
        _parse(self.text)

    @property
    def kind(self) -> str:
        """One of `KINDS`."""
        return _parse(self.text).kind

    @property
    def label(self) -> str | None:
        """The class. A share has none."""
        return _parse(self.text).label

    @property
    def action(self) -> str:
        """The action whose rows are counted."""
        return _parse(self.text).action

    @property
    def level(self) -> float:
        """The share to reach, from 0 to 1."""
        return _parse(self.text).level

    @property
    def sign(self) -> int:
        """1 for a floor, and -1 for a ceiling."""
        return 1 if _parse(self.text).is_floor else -1

    @property
    def use(self) -> Use:
        """What a row pays the price for. It is negative where the action helps to reach the level."""
        constant, factor = {SHARE: (-1, 0), RECALL: (0, -1), PRECISION: (self.level, -1)}[self.kind]
        return Use(self.sign * constant, self.sign * factor)

    def use_by(self, chances: Array, classes: Array) -> Array:
        """Give each row's `use`, given its chances as `[row, class]`."""
        constant, factor = self.use
        if self.label is None:
            return np.full(len(chances), float(constant))
        return constant + factor * chances[:, positions([self.label], classes)[0]]

    def is_met_by(self, figure: float) -> bool:
        """Tell whether a share, recall or precision reaches the level."""
        return self.sign * (figure - self.level) >= -_ROUNDING

    def is_missed_by(self, figure: Estimate | None) -> bool:
        """Tell whether all of a figure's interval falls short of the level."""
        return figure is not None and not any(map(self.is_met_by, figure.interval))

    def __str__(self) -> str:
        return self.text


RequirementsLike: TypeAlias = Requirement | str | Iterable[Requirement | str]


def as_requirements(requirements: RequirementsLike | None) -> list[Requirement]:
    """Turn one requirement or several, as texts or parsed, into a list without repeats."""
    if requirements is None:
        return []
    is_one = isinstance(requirements, str | dict) or not isinstance(requirements, Iterable)
    listed: Any = [requirements] if is_one else requirements
    return list(dict.fromkeys(each if isinstance(each, Requirement) else Requirement(each) for each in listed))


def require_known_names(requirements: Sequence[Requirement], classes: Array, actions: Array, is_uplift: bool) -> None:
    """Refuse requirements on unknown classes or actions, and those that an uplift model cannot count."""
    for requirement in requirements:
        about, label, action = f"The requirement {requirement.text!r}", requirement.label, requirement.action
        if label is not None and is_uplift:
            raise MisclassError(
                f"{about} counts the rows of a class, but here the action changes the class. Require a share instead."
            )
        if label is not None and not is_among(label, classes):
            raise MisclassError(
                f"{about} names the unknown class {label!r}{suggestion(label, classes)}. "
                f"Choose from {listing(classes)}."
            )
        if is_among(action, actions):
            continue
        if action == label:
            raise MisclassError(
                f"{about} needs an action, since the answers are not classes. Write {requirement.kind}({label}:ACTION) "
                f"with one of {listing(actions)}."
            )
        raise MisclassError(
            f"{about} names the unknown action {action!r}{suggestion(action, actions)}. Choose from {listing(actions)}."
        )


@lru_cache(maxsize=256)
def _parse(text: str) -> _Parts:
    size_limits.require_at_most(len(text), size_limits.FORMULA, "characters in a requirement", "Shorten it.")
    opening = f"Cannot read the requirement {text[:80]!r}."
    parts = _TEXT.fullmatch(text.strip())
    if not parts:
        raise MisclassError(f"{opening} {_FORMS}")
    if _SEVERAL.search(parts["names"]):
        raise MisclassError(f"{opening} If it holds several, give each as its own value of {option('require')}.")
    kind = parts["kind"].lower()
    if kind not in KINDS:
        raise MisclassError(f"{opening} It starts with the unknown {kind!r}{suggestion(kind, KINDS)}. {_FORMS}")
    level = typed_number(parts["level"].strip())
    if level is None or not 0 <= level <= 1:
        raise MisclassError(f"{opening} It must end in a share from 0% to 100%, such as 90% or 0.9.")

    is_floor = parts["sign"][0] in ">≥"
    if kind == SHARE:
        return _Parts(kind, None, _unquote(parts["names"]), is_floor, level)
    if not (names := _NAMES.fullmatch(parts["names"])):
        raise MisclassError(f"{opening} Write {kind}(CLASS:ACTION), with quotes around a name that holds a colon.")
    return _Parts(kind, _unquote(names["first"]), _unquote(names["second"] or names["first"]), is_floor, level)


def _unquote(name: str) -> str:
    name = name.strip()
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"" else name
