"""`Limit`: how much of an action there is room for."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.arrays import Array
from misclass._utils.names import is_among, text_of
from misclass._utils.spelling import option
from misclass._utils.storable import storable
from misclass.decision.costs.formula import Formula, evaluate
from misclass.errors import MisclassError, listing, require_between, require_count, row_count
from misclass.io.frames import typed_number

# The action may hold any character, as the label <=50K does. What follows its = holds no other =, but in a formula.
_TEXT = re.compile(
    r"""
    (?: (?P<quoted> " (?: [^"\\\x00-\x1f] | \\["\\/bfnrt] | \\u[0-9a-fA-F]{4} )* " ) \s*    # as JSON quotes text
      | (?P<action> .+? ) )
    = (?P<most> [^=/:]+ )
    (?: / (?P<per> [^=:]+ ) )?
    (?: : (?P<spend> \s*=? (?: `[^`]*` | \[[^\]]*\] | [^=] )++ ) )?
    """,
    re.VERBOSE | re.DOTALL,
)
_SEVERAL = re.compile(r"\w\s*=\s*\d[^=]*[,; ]")  # the "action" of review=3%,decline=5%
_POINT_OR_THOUSANDS = re.compile(r"[^\d.,]*[1-9]\d{0,2}\.\d{3}[^\d%]*")
_MISPLACED_PER = re.compile(r"(?P<spend>.+?) \s* / \s* (?P<per>\d[\d,]*) \s*", re.VERBOSE)
_LARGEST_LIKELY_DIVISOR = 100  # value / 100 is a percentage, but value / 5000 looks like a number of rows
_FORMS = "Write review=3%, review=200, review=200/5000, or for a budget offer=10000:25 + 0.1 * value."
_ROUNDING = 1e-9  # 29% of 100 rows must be 29


@storable("limit")
@dataclass(frozen=True, repr=False)
class Limit:
    """The most rows that may get an action, or the most that may be spent on it.

    Given to ``decide``, a limit is never exceeded in those rows. Given to an estimator or to `compare`, it becomes a
    price on the action: each row is then decided alone, and the limit holds on average.

    Parameters
    ----------
    action : label
        One of the answers of the costs.
    share : float, optional
        The most rows, as a share from 0 to 1.
    count : int, optional
        The most rows, as a number.
    budget : float, optional
        The most money, of which each row that gets the action uses its `spend`.
    spend : float or str, optional
        A number, or a formula on the table's columns. It only uses up the budget: what the action costs is in the
        costs.
    per : int, optional
        The number of rows that the `count` or `budget` is for. A price needs it; without it, they are for all the
        rows that ``decide`` is given.

    Examples
    --------
    >>> from misclass import Limit
    >>> Limit("review", count=200, per=5000)
    Limit('review', count=200, per=5000)
    >>> Limit.parse("offer=10000:25 + 0.1 * value")
    Limit('offer', budget=10000, spend='25 + 0.1 * value')
    """

    action: Any
    _: KW_ONLY
    share: float | None = None
    count: int | None = None
    budget: float | None = None
    spend: float | str | None = None
    per: int | None = None

    def __post_init__(self) -> None:
        about = f"The limit on {text_of(self.action)!r}"
        if [self.share, self.count, self.budget].count(None) != 2:
            raise MisclassError(f"{about} needs exactly one of share, count and budget.")
        if (self.budget is None) != (self.spend is None):
            raise MisclassError(f"{about} needs a budget and a spend together: what there is, and what each row uses.")
        if self.share is not None and self.per is not None:
            raise MisclassError(f"{about} is a share, which holds for any number of rows. Leave out per.")

        if self.share is not None:
            require_between(f"{about}: its share (3% is 0.03)", self.share, 0, 1)
        if self.count is not None:
            require_count(f"{about}: its count", self.count, least=0)
        if self.per is not None:
            require_count(f"{about}: per", self.per)
        if self.budget is not None:
            require_between(f"{about}: its budget", self.budget, 0)
            if not self.columns:
                require_between(f"{about}: its spend", float(self._spend({})), 0)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a limit as the command line writes it.

        Parameters
        ----------
        text : str
            ``review=3%``, ``review=200``, ``review=200/5000``, or ``offer=10000/5000:25 + 0.1 * value``. An
            action whose name could be misread goes in double quotes, as in ``"a=1, b"=3%``.

        Returns
        -------
        Limit
            The same limit.
        """
        parts = _TEXT.fullmatch(text.strip())
        most = typed_number(parts["most"]) if parts else None
        per = typed_number(parts["per"]) if parts and parts["per"] else None
        if not parts or most is None or (parts["per"] and per is None):
            raise MisclassError(f"Cannot read the limit {text[:80]!r}. {_FORMS}")
        if _SEVERAL.search(parts["action"] or ""):
            raise MisclassError(
                f"{text[:80]!r} holds several limits. Give each as its own value of {option('limits')}. If it is one "
                "limit, put double quotes around the name of its action."
            )

        for number in (parts["most"], parts["per"] or ""):
            if _POINT_OR_THOUSANDS.fullmatch(number):
                raise MisclassError(
                    f"In the limit {text!r}, the point in {number.strip()} could be a decimal mark or stand between "
                    "thousands. Write the number without a separator for thousands."
                )

        action = json.loads(parts["quoted"]) if parts["quoted"] else parts["action"].strip()
        misplaced = _match_misplaced_per(parts["spend"]) if parts["spend"] and per is None else None
        if misplaced:
            meant = f"{_write_action(action)}={parts['most'].strip()}/{misplaced['per']}:{misplaced['spend'].strip()}"
            raise MisclassError(
                f"In the limit {text!r}, /{misplaced['per']} would divide the spend. For so many rows, write {meant}. "
                "To divide, put the spend in brackets."
            )

        if "%" in parts["most"]:
            return cls(action, share=most, spend=parts["spend"], per=_to_int_if_whole(per))
        if parts["spend"]:
            return cls(action, budget=_to_int_if_whole(most), spend=parts["spend"].strip(), per=_to_int_if_whole(per))
        if not most.is_integer():
            raise MisclassError(f"The limit {text!r} is no whole number of rows. For a share, write it as in 3%.")
        return cls(action, count=int(most), per=_to_int_if_whole(per))

    @property
    def columns(self) -> list[str]:
        """The columns that the spend uses."""
        return self._spend.columns

    @property
    def rate(self) -> float | None:
        """The rows or the money that there is room for, per row; None for a count or a budget without `per`."""
        if self.share is not None:
            return self.share
        if self._most == 0:
            return 0.0
        return None if self.per is None else self._most / self.per

    def capacity(self, n_rows: int) -> float:
        """Give the rows or the money that a batch has room for.

        Parameters
        ----------
        n_rows : int
            The size of the batch.

        Returns
        -------
        float
            A whole number, unless this is a budget.
        """
        room = self._most if self.rate is None else self.rate * n_rows
        return room if self.budget is not None else math.floor(room + _ROUNDING)

    def use(self, X: pd.DataFrame) -> Array:
        """Give what each row would use of the limit if it got the action.

        Parameters
        ----------
        X : DataFrame
            The rows.

        Returns
        -------
        ndarray of shape (n_rows,)
            Each row's spend, or else 1.
        """
        spend = evaluate(self._spend, X, "spend")
        negative = spend < 0
        if negative.any():
            raise MisclassError(
                f"The spend {self.spend!r} is negative in {row_count(negative.sum())}, first in row "
                f"{X.index[negative.argmax()]}. Correct {listing(self.columns)} there, or write max(0, {self.spend})."
            )
        return spend

    @property
    def _most(self) -> float:
        return self.count or self.budget or 0

    @cached_property
    def _spend(self) -> Formula:
        return Formula("1" if self.spend is None else str(self.spend))

    def __str__(self) -> str:
        action = _write_action(text_of(self.action))
        if self.share is not None:
            return f"{action}={self.share * 100:.12g}%"
        per = "" if self.per is None else f"/{self.per}"
        spend = "" if self.spend is None else f":{self.spend}"
        if not per and _match_misplaced_per(str(self.spend)):
            spend = f":({self.spend})"
        most = f"{self._most:.15g}"
        if _POINT_OR_THOUSANDS.fullmatch(most):
            most += "0"  # 1.2340 cannot be read as a number over a thousand
        return f"{action}={most}{per}{spend}"

    def __repr__(self) -> str:
        given = {name: getattr(self, name) for name in ("share", "count", "budget", "spend", "per")}
        arguments = [f"{name}={value!r}" for name, value in given.items() if value is not None]
        return f"Limit({self.action!r}, {', '.join(arguments)})"


LimitsLike: TypeAlias = Limit | str | Iterable[Limit | str]


def as_limits(limits: LimitsLike | None) -> list[Limit]:
    """Turn whatever was passed as `limits=` into a list."""
    if limits is None:
        return []
    is_several = isinstance(limits, list | tuple | set | np.ndarray)
    parsed = []
    for limit in limits if is_several else [limits]:  # type: ignore[union-attr]
        if not isinstance(limit, Limit | str):
            raise MisclassError(
                f"{option('limits')} takes a list such as [Limit('review', share=0.03)], not {limit!r}."
            )
        parsed.append(Limit.parse(limit) if isinstance(limit, str) else limit)
    return parsed


def with_rate(limit: Limit, rate: float) -> Limit:
    """Give the same kind of limit, with this much room for each row."""
    if limit.budget is None:
        return Limit(limit.action, share=min(rate, 1.0))
    return Limit(limit.action, budget=rate, spend=limit.spend, per=1)


def require_actions(limits: list[Limit], actions: list[str]) -> None:
    """Refuse limits on anything but these actions."""
    if unknown := [text_of(limit.action) for limit in limits if not is_among(limit.action, actions)]:
        shown = listing(unknown, known=actions)
        raise MisclassError(
            f"A limit names the unknown action {shown}. Choose from the answers of the costs: {listing(actions)}."
        )


def require_rates(limits: list[Limit]) -> None:
    """Refuse limits that cannot become a price."""
    for limit in limits:
        if limit.rate is None:
            example = Limit(limit.action, count=limit.count, budget=limit.budget, spend=limit.spend, per=5000)
            raise MisclassError(
                f"The limit {limit} does not say for how many rows it is, which a model needs to decide each row "
                f"alone. Add that, as in {option('limits', str(example))}, or give the limit when predicting."
            )


def _write_action(name: str) -> str:
    """Write an action's name for `Limit.parse`: as it is if that reads back, and else in double quotes."""
    is_trimmed = name == name.strip() and name.isprintable()
    could_be_misread = name.startswith('"') or _SEVERAL.search(name) or re.search("=.*:", name)
    return name if name and is_trimmed and not could_be_misread else json.dumps(name, ensure_ascii=False)


def _match_misplaced_per(spend: str) -> re.Match[str] | None:
    """Match a spend that ends in what looks more like the limit's number of rows than like a divisor."""
    parts = _MISPLACED_PER.fullmatch(spend[: size_limits.FORMULA])
    if parts and float(parts["per"].replace(",", "")) > _LARGEST_LIKELY_DIVISOR:
        return parts
    is_number = parts and typed_number(parts["spend"]) is not None
    return parts if is_number else None


def _to_int_if_whole(number: float | None) -> Any:
    """Turn 200.0 into 200, and leave anything else for the checks to judge."""
    return int(number) if number is not None and number.is_integer() else number
