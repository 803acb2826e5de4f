"""The words around a cost matrix: which side has the actual classes, and whether the values are gains."""

import re
from enum import Enum

from misclass._utils.names import loose


class Axis(Enum):
    """What the rows or the columns of a matrix stand for."""

    ACTUAL = "the actual classes"
    ANSWER = "the answers"

    @property
    def opposite(self) -> "Axis":
        """What the other side then stands for."""
        return Axis.ANSWER if self is Axis.ACTUAL else Axis.ACTUAL


_ACTUAL = r"actual(?:ly)?|true|(?:ground )?truth|reference|observed|real(?:ity)?|outcome|target|tatsächlich\w*|réel\w*"
_ANSWER = r"pred(?:icted|iction)?|forecast|classified|estimated|decision|action|answer|vorhersage|prédit\w*"
_NOUN = r"class|label|value|outcome|condition|state|status|category|taken|as|is|klasse"
_AXIS = rf"(?:(?P<actual>{_ACTUAL})|{_ANSWER})s?(?: (?:{_NOUN})e?s?)?"
_AXIS_HEADING = re.compile(rf"\W*{_AXIS}(?: ?\(.*\))?\W*")
_AXIS_IN_SENTENCE = [
    re.compile(rf"\b{_AXIS} (?:is |are )?(?:in|on|along) (?:the )?(?P<side>row|column)s?\b"),
    re.compile(rf"\b(?P<side>row|column)s?(?: ?[:=] ?| are | is )(?:the )?{_AXIS}\b"),
    re.compile(rf"\b{_AXIS} ?\((?P<side>row|column)s?\)"),
]

# The word must be what the heading is about: "Net profit (EUR)" is, and "Benefit fraud" is not.
_AFTER_THE_WORD = r"(?: matrix| table)?(?:$| ?[^\w\s]| \d| (?:per|in|by|of|for|from|if|when)\b| [a-z]{3}$)"
_GAIN_WORD = (
    r"\b(?:profit|gain|benefit|pay-?off|reward|margin|revenue|gewinne?|nutzen)s?\b|\b(?:utility|npv|p ?[&n/] ?l)\b"
)
_GAINS = re.compile(rf"(?:{_GAIN_WORD})(?:(?: and | ?[&/] ?)loss(?:es)?)?{_AFTER_THE_WORD}")
_COSTS = re.compile(rf"(?:costs?|loss(?:es)?|kosten){_AFTER_THE_WORD}.*")
_COST_WORD = re.compile(r"\b(?:costs?|loss(?:es)?|lost|missed|fore?gone|kosten|entgangene?r?)\b")


def find_axis(heading: object) -> Axis | None:
    """Tell what a heading such as `True class` or `Predicted` names. None for any other text."""
    return _axis_of(_AXIS_HEADING.fullmatch(_normalise(heading)))


def find_row_axis(sentence: object) -> Axis | None:
    """Tell what the rows are by a sentence such as `Columns: actual class`. None if it does not say."""
    text = _normalise(sentence).replace("→", "(columns)").replace("↓", "(rows)")
    for pattern in _AXIS_IN_SENTENCE:
        if (match := pattern.search(text)) and (axis := _axis_of(match)):
            return axis if match["side"] == "row" else axis.opposite
    return None


def means_gains(heading: object) -> bool:
    """Tell whether a heading says that the values are gains.

    Examples
    --------
    >>> [means_gains(text) for text in ["Profit (€)", "Loan profit and loss", "Lost profit", "Cost-benefit matrix"]]
    [True, True, False, False]
    """
    rest, count = _GAINS.subn(" ", _normalise(heading), count=1)
    return bool(count) and not _COST_WORD.search(re.split(r"[(:,;]", rest)[0])


def means_costs(heading: object) -> bool:
    """Tell whether a heading such as `Cost (EUR)` says that the values are costs."""
    return bool(_COSTS.fullmatch(_normalise(heading)))


def _normalise(heading: object) -> str:
    return loose(heading).replace("_", " ")


def _axis_of(match: re.Match[str] | None) -> Axis | None:
    if match is None:
        return None
    return Axis.ACTUAL if match["actual"] else Axis.ANSWER
