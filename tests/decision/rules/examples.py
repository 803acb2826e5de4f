"""A small table with gaps, and random conditions on it that come with their truth, worked out row by row."""

import operator
from datetime import date

import pandas as pd
from hypothesis import strategies as st

PEOPLE = pd.DataFrame(
    {
        "age": [17, 18, 40, None, 70, 17, None, 25],
        "net income": [0, 900.5, None, 2000, -5, 18, None, 25],
        "country": ["DE", "de ", "FR", None, "O'Hara", "Köln", "FR", "KÖLN"],
        "bankrupt": pd.array([True, False, None, False, True, False, None, False], "boolean"),
        "opened": pd.to_datetime(
            [
                "2024-01-31 23:00",
                "2024-02-01",
                None,
                "1969-12-31 12:00",
                "2024-01-30",
                "2024-01-31",
                None,
                "2030-01-01",
            ],
            format="ISO8601",
        ),
    }
)
_ROWS = [{name: None if pd.isna(cell) else cell for name, cell in row.items()} for row in PEOPLE.to_dict("records")]
_ORDERS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def _test(text, columns, holds):
    """A condition's text, and for each row True, False or None."""
    cells = [[row[name] for name in columns] for row in _ROWS]
    return text, [None if None in values else holds(*values) for values in cells]


def _ordered(sign):
    holds = _ORDERS[sign]
    both = ["net income", "age"]
    return [
        _test(f"age {sign} 18", ["age"], lambda age: holds(age, 18)),
        _test(f"-5 {sign} `net income`", ["net income"], lambda income: holds(-5, income)),
        _test(f"[net income] {sign} AGE", both, holds),
        _test(
            f"(age + 1) / `net income` {sign} 50%", both, lambda pay, age: holds((age + 1) / pay, 0.5) if pay else None
        ),
        _test(f"max(age, `net income`) {sign} 25", both, lambda pay, age: holds(max(age, pay), 25)),
        _test(f"sqrt(`net income`) {sign} 5", ["net income"], lambda pay: holds(pay, 25) if pay >= 0 else None),
        _test(f"opened {sign} 2024-01-31", ["opened"], lambda time: holds(time.date(), date(2024, 1, 31))),
        _test(f"opened {sign} '1969-12-31'", ["opened"], lambda time: holds(time.date(), date(1969, 12, 31))),
    ]


TESTS = [
    *(test for sign in _ORDERS for test in _ordered(sign)),
    _test("18 <= age < 40", ["age"], lambda age: 18 <= age < 40),
    _test("age in (17, 70)", ["age"], lambda age: age in (17, 70)),
    _test("country = 'de'", ["country"], lambda country: country in ("DE", "de ")),
    _test('country <> "köln"', ["country"], lambda country: country not in ("Köln", "KÖLN")),
    _test("country not in ('FR', 'O''Hara')", ["country"], lambda country: country not in ("FR", "O'Hara")),
    _test("bankrupt == true", ["bankrupt"], bool),
    _test("bankrupt != FALSE", ["bankrupt"], bool),
    *((f"`{name}` is missing", [row[name] is None for row in _ROWS]) for name in PEOPLE),
    ("age IS NOT MISSING", [row["age"] is not None for row in _ROWS]),
]


def _negated(part):
    text, truths = part
    return f"not ({text})", [None if truth is None else not truth for truth in truths]


def _joined(word, left, right):
    settles = word == "or"
    pairs = zip(left[1], right[1], strict=True)
    truths = [settles if settles in pair else None if None in pair else not settles for pair in pairs]
    return f"({left[0]} {word} {right[0]})", truths


CONDITIONS = st.recursive(
    st.sampled_from(TESTS),
    lambda parts: parts.map(_negated) | st.builds(_joined, st.sampled_from(["and", "or"]), parts, parts),
    max_leaves=4,
).filter(lambda condition: condition[0].count("not (") < 4)


def forbidden(truths):
    return [truth is not False for truth in truths]
