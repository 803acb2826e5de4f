r"""Tables as LaTeX, to be `\input` into any document: they need no package, and compile with any engine.

The escaping is ours. That of pandas leaves `<`, `[` and all but ASCII as they are, which pdfLaTeX misprints or refuses.
"""

import unicodedata
from collections.abc import Sequence

import pandas as pd

_COMMANDS = {
    "\\": r"\textbackslash{}", "&": r"\&", "%": r"\%", "$": r"\$", "#": r"\#", "_": r"\_", "{": r"\{", "}": r"\}",
    "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}",
    "|": r"\textbar{}", '"': r"\texttt{\char34}", "`": r"\`{}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}", "]": "{]}", "*": "{*}",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "£": r"\pounds{}", "€": r"\texteuro{}", "°": r"$^\circ$",
    "–": r"\textendash{}", "—": r"\textemdash{}", "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}", "…": r"\dots{}",
    "±": r"$\pm$", "≤": r"$\leq$", "≥": r"$\geq$", "×": r"$\times$", "−": "$-$", "→": r"$\rightarrow$",
    "▼": r"$\blacktriangledown$", "▲": r"$\blacktriangle$", "▽": r"$\bigtriangledown$", "△": r"$\bigtriangleup$",
}  # fmt: skip
# From a combining mark to its command.
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d", "\u0327": "c",
}  # fmt: skip

# A table starts with those of these that it uses. The document's own definitions come first.
_DEFINITIONS = {
    r"\blacktriangle": r"""% Filled triangles need the package amssymb. Without it they are arrows.
\providecommand{\blacktriangledown}{\downarrow}%
\providecommand{\blacktriangle}{\uparrow}%
""",
    r"\misclasschar": r"""% XeLaTeX and LuaLaTeX print the character if the font has it. Else its code stands in.
\providecommand{\misclasschar}[2]{\ifdefined\Umathchar\iffontchar\font"#2 #1\else[U+#2]\fi\else[U+#2]\fi}%
""",
}
# pandas' own rules need the package booktabs.
_RULES = [{"selector": rule, "props": ":hline;"} for rule in ("toprule", "midrule", "bottomrule")]
# The prose columns share this much of a line.
_PROSE_WIDTH = 0.65


def latex_table(texts: pd.DataFrame, is_prose: Sequence[bool], caption: str = "") -> str:
    """Write a table as a `tabular`.

    Parameters
    ----------
    texts : DataFrame of str
        The cells. The index is left out.
    is_prose : sequence of bool
        For each column, whether its cells wrap.
    caption : str, optional
        Goes into a comment, from which an author can copy it.

    Returns
    -------
    str
        The LaTeX.
    """
    cells = texts.map(escape_latex).rename(columns=escape_latex)
    styler = cells.style.hide(axis="index").set_table_styles(_RULES)
    tabular = styler.to_latex(column_format=_column_format(is_prose))

    comment = f"% {escape_latex(caption)}\n" if caption else ""
    definitions = [definition for command, definition in _DEFINITIONS.items() if command in tabular]
    return comment + "".join(definitions) + tabular


def _column_format(is_prose: Sequence[bool]) -> str:
    alignments = []
    for position, wraps in enumerate(is_prose):
        if wraps:
            alignments.append(rf"p{{{_PROSE_WIDTH / sum(is_prose):.2f}\linewidth}}")
        else:
            alignments.append("l" if position == 0 else "r")
    return "".join(alignments)


def escape_latex(text: object) -> str:
    r"""Write any text so that LaTeX prints it, on one line.

    Examples
    --------
    >>> print(escape_latex("café_1 ≤ 50%"))
    caf\'{e}\_1 $\leq$ 50\%
    """
    one_line = " ".join(unicodedata.normalize("NFC", str(text)).split())
    latex = "".join(map(_escape_character, one_line))

    # Hyphens in a row would merge into a dash.
    while "--" in latex:
        latex = latex.replace("--", "-{}-")
    return latex


def _escape_character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if not character.isprintable():
        return f"{{[}}U+{ord(character):04X}]"

    decomposed = unicodedata.normalize("NFD", character)
    letter, marks = decomposed[0], decomposed[1:]
    is_accented_latin = letter.isascii() and letter.isalpha() and set(marks) <= set(_ACCENTS)
    if not (character.isascii() or is_accented_latin):
        return rf"\misclasschar{{{character}}}{{{ord(character):04X}}}"

    for mark in marks:
        letter = rf"\{_ACCENTS[mark]}{{{letter}}}"
    return letter
