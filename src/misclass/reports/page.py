"""A report: one HTML file that needs nothing else, with its tables as CSV and its figures as PNG."""

import base64
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from misclass import __version__
from misclass.reports.style import styled
from misclass.writing import csv_text


@dataclass
class Page:
    """Blocks in reading order. All text is escaped when the page is rendered."""

    title: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, bytes] = field(default_factory=dict)

    def heading(self, text: str, level: int = 2) -> None:
        """Start a section."""
        self.blocks.append({"kind": "heading", "text": text, "level": level})

    def text(self, text: str, style: str = "") -> None:
        """A paragraph; the styles are `lead` and `warning`."""
        self.blocks.append({"kind": "text", "text": text, "style": style})

    def items(self, items: list[str]) -> None:
        """A list."""
        if items:
            self.blocks.append({"kind": "items", "lines": items})

    def cards(self, cards: list[tuple[str, str]]) -> None:
        """Large figures, each with its label."""
        self.blocks.append({"kind": "cards", "cards": cards})

    def table(self, name: str, data: pd.DataFrame, caption: str, shown: pd.DataFrame | None = None) -> None:
        """A table. The CSV gets `data`; the page gets `shown`, if that is given."""
        self.tables[name] = data
        cells = (data if shown is None else shown).astype(object).map(_cell)
        prose = [bool(column.str.len().max() > 40) for _, column in cells.items()]
        rows = [list(zip(row, prose, strict=True)) for row in cells.to_numpy()]
        self.blocks.append(
            {"kind": "table", "caption": caption, "head": list(zip(cells, prose, strict=True)), "rows": rows}
        )

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """A figure."""
        buffer = io.BytesIO()
        with styled():
            figure.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
        self.figures[name] = buffer.getvalue()
        encoded, width = base64.b64encode(buffer.getvalue()).decode(), round(figure.get_figwidth() * 100)
        self.blocks.append({"kind": "figure", "caption": caption, "png": encoded, "width": width})

    def html(self) -> str:
        """The page."""
        source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
        template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
        return template.render(title=self.title, blocks=self.blocks, version=__version__)

    def write(self, folder: Path) -> None:
        """Write `report.html`, `tables/` and `figures/`."""
        files = {f"tables/{name}.csv": csv_text(table).encode() for name, table in self.tables.items()}
        files |= {f"figures/{name}.png": png for name, png in self.figures.items()}
        for name in ("tables", "figures"):
            (folder / name).mkdir()
        for name, content in (files | {"report.html": self.html().encode()}).items():
            (folder / name).write_bytes(content)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "\u2013"
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def p_text(p: float) -> str:
    """A p-value for reading."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
