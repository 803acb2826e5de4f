"""A report: one HTML file that needs nothing else, with its tables as CSV and its figures as PNG."""

import base64
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from misclass import __version__
from misclass.reports.style import styled
from misclass.writing import csv_text

MISSING = "–"
# A column with a longer cell is prose: it is aligned to the left, and wraps.
_LONGEST_SHORT_CELL = 40
_DRAWN_DOTS_PER_INCH = 130
_SHOWN_PIXELS_PER_INCH = 100
_LEAST_SHOWN_P = 0.001


class _Cell(NamedTuple):
    text: str
    is_prose: bool


@dataclass
class Page:
    """A report that is built up in reading order. All text is escaped when the page is rendered.

    Attributes
    ----------
    title : str
        The first heading.
    blocks : list of dict
        What `page.html` renders. Each has a `kind`, and the fields that the template reads for that kind.
    tables : dict
        From a name to the table that is written as `tables/NAME.csv`.
    figures : dict
        From a name to the bytes of `figures/NAME.png`.
    """

    title: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, bytes] = field(default_factory=dict)

    def heading(self, text: str, level: int = 2) -> None:
        """Start a section. Those of level 2 are linked from the top of the page."""
        self.blocks.append({"kind": "heading", "text": text, "level": level})

    def text(self, text: str, style: str = "") -> None:
        """Add a paragraph: a plain one, or one in the style `lead` or `warning`."""
        self.blocks.append({"kind": "text", "text": text, "style": style})

    def items(self, items: list[str]) -> None:
        """Add a list, unless it is empty."""
        if items:
            self.blocks.append({"kind": "items", "lines": items})

    def cards(self, cards: list[tuple[str, str]]) -> None:
        """Add a row of large figures, each given as its value and its label."""
        self.blocks.append({"kind": "cards", "cards": cards})

    def table(self, name: str, data: pd.DataFrame, caption: str, shown: pd.DataFrame | None = None) -> None:
        """Add a table to the page and to `tables/`.

        Parameters
        ----------
        name : str
            The stem of the CSV file.
        data : DataFrame
            What the CSV file gets. The index is left out.
        caption : str
            Goes above the table.
        shown : DataFrame, optional
            What the page shows, where that is not `data`.
        """
        self.attach(name, data)
        texts = (data if shown is None else shown).astype(object).map(_cell_text)
        is_prose = [bool(column.str.len().max() > _LONGEST_SHORT_CELL) for _, column in texts.items()]

        head = list(map(_Cell, texts.columns, is_prose))
        rows = [list(map(_Cell, row, is_prose)) for row in texts.to_numpy()]
        self.blocks.append({"kind": "table", "caption": caption, "head": head, "rows": rows})

    def attach(self, name: str, data: pd.DataFrame) -> None:
        """Add a table to `tables/` but not to the page, such as the numbers behind a figure."""
        self.tables[name] = data

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """Add a figure to the page, with its caption under it, and as `figures/NAME.png`."""
        buffer = io.BytesIO()
        with styled():
            # Without matplotlib's version in it, the same figure gives the same bytes.
            figure.savefig(buffer, format="png", dpi=_DRAWN_DOTS_PER_INCH, metadata={"Software": None})
        self.figures[name] = buffer.getvalue()

        encoded = base64.b64encode(self.figures[name]).decode()
        width = round(figure.get_figwidth() * _SHOWN_PIXELS_PER_INCH)
        self.blocks.append({"kind": "figure", "caption": caption, "png": encoded, "width": width})

    def html(self) -> str:
        """Render the page."""
        source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        return environment.from_string(source).render(title=self.title, blocks=self.blocks, version=__version__)

    def write(self, folder: Path) -> None:
        """Write `report.html`, `tables/` and `figures/` into a folder that has none of them."""
        (folder / "tables").mkdir()
        for name, table in self.tables.items():
            (folder / "tables" / f"{name}.csv").write_bytes(csv_text(table).encode())

        (folder / "figures").mkdir()
        for name, png in self.figures.items():
            (folder / "figures" / f"{name}.png").write_bytes(png)

        (folder / "report.html").write_bytes(self.html().encode())


def _cell_text(value: object) -> str:
    if pd.isna(value):
        return MISSING
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def p_text(p: float) -> str:
    """Write a p-value for reading."""
    return f"< {_LEAST_SHOWN_P}" if p < _LEAST_SHOWN_P else f"{p:.3f}"
