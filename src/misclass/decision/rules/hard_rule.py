"""`HardRule`: an action that must never be taken where a condition holds."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, is_among, positions
from misclass._utils.storable import storable
from misclass.decision.rules.conditions import ColumnName, Comparison, Condition, Text, leaves_of
from misclass.decision.rules.evaluation import FALSE, UNKNOWN, Evaluator
from misclass.decision.rules.parser import parse_rule
from misclass.errors import MisclassError, listing, row_count, suggestion
from misclass.io.schema import CATEGORICAL, DATE, NUMERIC

_WORD_OR_SIGN = re.compile(r"\w+|\S")


@storable("hard rule")
@dataclass(frozen=True)
class HardRule:
    """Forbids an action wherever a condition holds, or cannot be told because a value is missing.

    Parameters
    ----------
    text : str
        ``ACTION if CONDITION``. A condition has comparisons, ``in (...)`` and ``is missing``, joined by ``and``, ``or``
        and ``not``. Columns, numbers and arithmetic are written as in a cost formula, text in quotes, and a date as
        ``2024-01-31``. Text matches whatever its letter case and spacing. A time counts as its day in UTC.

    Examples
    --------
    >>> rule = HardRule("approve if age < 18 or country in ('XX', 'YY')")
    >>> rule.action, rule.columns
    ('approve', ['age', 'country'])
    >>> rule.forbids(pd.DataFrame({"age": [17, 40, None, 40], "country": ["DE", "DE", "DE", "xx"]})).tolist()
    [True, False, True, True]
    """

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise MisclassError(f"A rule is a text such as 'approve if age < 18', not {self.text!r}.")
        parse_rule(self.text)

    @property
    def action(self) -> str:
        """What is forbidden."""
        return parse_rule(self.text).action

    @property
    def condition(self) -> Condition:
        """Where it is forbidden."""
        return parse_rule(self.text).condition

    @property
    def columns(self) -> list[str]:
        """The columns that the condition uses, as it spells them."""
        return list(dict.fromkeys(name for leaf in leaves_of(self.condition) for name in leaf.columns))

    def says_the_same_as(self, other: "HardRule") -> bool:
        """Tell whether two rules differ at most in their spacing and their letter case."""
        return _WORD_OR_SIGN.findall(self.text.casefold()) == _WORD_OR_SIGN.findall(other.text.casefold())

    def forbids(self, frame: pd.DataFrame) -> Array:
        """Tell for each row of a typed table whether the action is forbidden."""
        evaluator = self._evaluator(frame)
        with self.named_in_errors():
            return evaluator.truth(self.condition) != FALSE

    def warnings(self, frame: pd.DataFrame) -> list[str]:
        """Check the rule on a training table, and say where it may not do what was meant."""
        evaluator = self._evaluator(frame)
        with self.named_in_errors():
            n_untold = int(np.count_nonzero(evaluator.truth(self.condition) == UNKNOWN))
        sentences = [
            f"No row has {text.value!r} in {name!r}, which the rule {self.text!r} looks for. Check its spelling."
            for name, text in dict.fromkeys(self._texts_looked_for())
            if not evaluator.has_text(name, text)
        ]
        if n_untold:
            sentences.append(
                f"The rule {self.text!r} cannot be told in {row_count(n_untold)}, for lack of a value. It forbids "
                f"{self.action!r} there. To allow it, add a condition with 'is not missing'."
            )
        return sentences

    def find_columns(self, columns: Iterable[object]) -> dict[str, int]:
        """Give the position of each of the rule's columns among a table's, or refuse those that it lacks."""
        columns = list(columns)
        try:
            places = find_columns(self.columns, columns, f"by the rule {self.text!r}")
        except MisclassError as error:
            is_any_known = max(positions(self.columns, columns)) != NOT_FOUND
            raise MisclassError(f"{error} Text goes in quotes." if is_any_known else str(error)) from None
        return dict(zip(self.columns, places, strict=True))

    def column_types(self, known: Mapping[str, str]) -> dict[str, str]:
        """Give the type that each of the rule's columns must be read as, given the types that are known by name.

        A model's schema lacks the numbers and the categories that it does not learn from. Such a column holds
        categories if it is compared with some, or is only tested for a missing value. Otherwise it holds numbers.
        """
        stated = [value_type if value_type in (NUMERIC, DATE) else CATEGORICAL for value_type in known.values()]
        found = zip(self.columns, positions(self.columns, known), strict=True)
        types = {name: stated[place] for name, place in found if place != NOT_FOUND}
        for leaf in leaves_of(self.condition):
            if isinstance(leaf, Comparison):
                is_text = any(isinstance(side, Text | bool) for side in (leaf.left, leaf.right))
                is_text |= CATEGORICAL in map(types.get, leaf.columns)
                types = dict.fromkeys(leaf.columns, CATEGORICAL if is_text else NUMERIC) | types
        return {name: types.get(name, CATEGORICAL) for name in self.columns}

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Say which rule an error in the block is about."""
        try:
            yield
        except MisclassError as error:
            raise MisclassError(f"In the rule {self.text!r}: {error}") from None

    def __str__(self) -> str:
        return self.text

    def _evaluator(self, frame: pd.DataFrame) -> Evaluator:
        return Evaluator({name: frame.iloc[:, place] for name, place in self.find_columns(frame.columns).items()})

    def _texts_looked_for(self) -> Iterator[tuple[str, Text]]:
        for leaf in leaves_of(self.condition):
            match leaf:
                case Comparison(ColumnName(name), _, Text() as text) | Comparison(Text() as text, _, ColumnName(name)):
                    yield name, text
                case Comparison(ColumnName(name), _, bool(truth)):
                    yield name, Text(str(truth).lower())


HardRulesLike: TypeAlias = HardRule | str | Iterable[HardRule | str]


def as_hard_rules(rules: HardRulesLike | None) -> list[HardRule]:
    """Turn one rule or several, as texts or parsed, into a list without repeats."""
    if rules is None:
        return []
    listed = [rules] if isinstance(rules, str) or not isinstance(rules, Iterable) else rules
    return list(dict.fromkeys(rule if isinstance(rule, HardRule) else HardRule(rule) for rule in listed))


def require_rule_actions(rules: Sequence[HardRule], actions: Sequence[str]) -> None:
    """Refuse rules that name an action which the costs lack."""
    for rule in rules:
        if not is_among(rule.action, actions):
            raise MisclassError(
                f"The rule {rule.text!r} names the unknown action {rule.action!r}{suggestion(rule.action, actions)}. "
                f"Choose from {listing(actions)}."
            )
