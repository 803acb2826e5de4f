import unicodedata
from pathlib import Path

import pandas as pd
import pytest

from misclass.reports.latex import escape_latex, latex_table
from tests.reports.helpers import AWKWARD_NAME, typeset


def printed(*cells, title="name"):
    """The text that pdfLaTeX makes of a table with one column."""
    path = Path("table.tex")
    path.write_text(latex_table(pd.DataFrame({title: cells}), [False], caption=f"{title}\n{title}"), encoding="utf-8")
    return unicodedata.normalize("NFC", typeset(path))


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a_b & 50% #1", r"a\_b \& 50\% \#1"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("cafe\u0301", r"caf\'{e}"),
        ("two\n\nlines", "two lines"),
        ("a---b", "a-{}-{}-b"),
        ("0.50 ± 0.10 ▼▽", r"0.50 $\pm$ 0.10 $\blacktriangledown$$\bigtriangledown$"),
    ],
)
def test_text_is_escaped(text, latex):
    assert escape_latex(text) == latex


@pytest.mark.system
def test_a_users_name_and_our_symbols_are_printed_as_they_are():
    text = printed(AWKWARD_NAME, "[first]", "*star", "Müller", "1 ± 2 ≤ 3 ▼▲", title=AWKWARD_NAME)

    for expected in ["& 50% #1 $x$ {y}", r"\ < > [z] café", "[first]", "*star", "Müller", "1 ± 2 ≤ 3 ↓↑"]:
        assert expected.replace(" ", "") in text.replace(" ", "")
    # pdfLaTeX has no font for these.
    assert "[U+0414]" in text


@pytest.mark.system
def test_every_character_of_the_european_scripts_and_of_the_punctuation_compiles():
    code_points = [*range(0x530), *range(0x1E00, 0x2300), 0x1F600]
    rows = ["".join(map(chr, code_points[start : start + 16])) for start in range(0, len(code_points), 16)]
    assert "ABCDEFG" in printed(*rows)


@pytest.mark.system
def test_a_table_without_rows_compiles():
    assert "name" in printed()
