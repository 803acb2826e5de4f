"""A report: one HTML file that needs nothing else, with its tables and figures as files beside it."""

import base64
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from misclass import __version__
from misclass.io.writing import csv_text
from misclass.reports.latex import latex_table
from misclass.reports.style import apply_style, stack_panels
from misclass.reports.wording import MISSING

# Each has a colour and a sign of its own.
Tone = Literal["good", "mixed", "bad", "neutral"]

# A column with a longer cell is prose: it is aligned to the left, and wraps.
_LONGEST_SHORT_CELL = 40
_DRAWN_DOTS_PER_INCH = 130
_SHOWN_PIXELS_PER_INCH = 100
# A figure shrinks with the window, but no further than this, so that its text stays legible. Then it scrolls.
_LEAST_SHOWN_PIXELS_PER_INCH = 85
_LEAST_SHOWN_P = 0.001
# How `page.html` ends. It is how our pages are told from other people's, so it must not change.
_FOOTER = re.compile(rb"<footer>Made by misclass [^<]*</footer>\s*</body>\s*</html>\s*\Z")
_FOOTER_BYTES = 200


class _Cell(NamedTuple):
    text: str
    is_prose: bool
    tone: str = ""


class _Image(NamedTuple):
    """A figure in the page. Its widths are in pixels."""

    base64_png: str
    width: int
    least_width: int


@dataclass
class Page:
    """A report that is built up in reading order. All text is escaped when the page is rendered.

    Attributes
    ----------
    title : str
        The first heading.
    has_files : bool
        Whether it will be written with `write`. Without, no time goes into the files beside the page.
    blocks : list of dict
        What `page.html` renders. Each has a `kind`, and the fields that the template reads for that kind.
    tables : dict
        From a name to the table that is written as `tables/NAME.csv`.
    figures : dict
        From a name to the bytes of `figures/NAME.png`.
    latex_tables : dict
        From a name to the text of `tables/NAME.tex`.
    vector_figures : dict
        From a name to the bytes of `figures/NAME.svg`.
    """

    title: str
    has_files: bool = True
    blocks: list[dict[str, Any]] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, bytes] = field(default_factory=dict)
    latex_tables: dict[str, str] = field(default_factory=dict)
    vector_figures: dict[str, bytes] = field(default_factory=dict)

    def heading(self, text: str, level: int = 2) -> None:
        """Start a section. Those of level 2 are linked from the top of the page."""
        self.blocks.append({"kind": "heading", "text": text, "level": level})

    def contents(self) -> None:
        """Put the links to the sections here, instead of at the top. In print a new sheet starts here."""
        self.blocks.append({"kind": "contents"})

    def extend(self, other: "Page") -> None:
        """Go on with what another page shows under its title."""
        self.blocks += other.blocks

    def advice(self, headline: str, reason: str, is_good: bool) -> None:
        """Add what the reader should do, and why, in green if that is good news."""
        self.blocks.append({"kind": "advice", "headline": headline, "reason": reason, "is_good": is_good})

    def text(self, text: str, style: str = "") -> None:
        """Add a paragraph: a plain one, or one in the style `lead` or `warning`."""
        self.blocks.append({"kind": "text", "text": text, "style": style})

    def items(self, items: list[str]) -> None:
        """Add a list, unless it is empty."""
        if items:
            self.blocks.append({"kind": "items", "lines": items})

    def terms(self, meanings: dict[str, str]) -> None:
        """Define terms, given as a mapping from each to its meaning."""
        self.blocks.append({"kind": "terms", "meanings": meanings})

    def cards(self, cards: list[tuple[str, str]]) -> None:
        """Add a row of large figures, each given as its value and its label."""
        self.blocks.append({"kind": "cards", "cards": cards})

    def tally(self, counts: Mapping[str, int], tones: Mapping[str, Tone]) -> None:
        """Add a row of counts by their labels, each in its label's tone."""
        self.blocks.append(
            {"kind": "tally", "counts": [(count, label, tones[label]) for label, count in counts.items()]}
        )

    def table(
        self,
        name: str,
        data: pd.DataFrame,
        caption: str,
        shown: pd.DataFrame | None = None,
        tones: Mapping[str, Tone] | None = None,
    ) -> None:
        """Add a table to the page and to `tables/`.

        Parameters
        ----------
        name : str
            The stem of the CSV file and the LaTeX file.
        data : DataFrame
            What the CSV file gets. The index is left out.
        caption : str
            Goes above the table.
        shown : DataFrame, optional
            What the page and the LaTeX file show, where that is not `data`.
        tones : mapping, optional
            From a cell's text to the tone in which it stands out.
        """
        texts = _cell_texts(data if shown is None else shown)
        is_prose = _prose_columns(texts)
        self.tables[name] = data
        if self.has_files:
            self.latex_tables[name] = latex_table(texts, is_prose, caption)

        head = list(map(_Cell, texts.columns, is_prose))
        cell_tones = texts.map(lambda text: (tones or {}).get(text, "")).to_numpy()
        rows = [list(map(_Cell, row, is_prose, tone)) for row, tone in zip(texts.to_numpy(), cell_tones, strict=True)]
        # Two columns of prose do not fit side by side in a narrow window, where each row then becomes a paragraph.
        stacks = sum(is_prose) > 1
        self.blocks.append({"kind": "table", "caption": caption, "head": head, "rows": rows, "stacks": stacks})

    def attach(self, name: str, data: pd.DataFrame) -> None:
        """Add a table to `tables/` but not to the page, such as the numbers behind a figure."""
        texts = _cell_texts(data)
        self.tables[name] = data
        self.latex_tables[name] = latex_table(texts, _prose_columns(texts))

    def figure(self, name: str, figure: Figure, caption: str, stacks: bool = False) -> None:
        """Add a figure to the page and to `figures/`.

        Parameters
        ----------
        name : str
            The stem of the PNG file and the SVG file.
        figure : Figure
            What to show.
        caption : str
            Goes under the figure.
        stacks : bool, default=False
            Whether a narrow window gets the figure at a phone's width, with its panels in one column. The figure is
            left that way. By default it scrolls sideways there, inside its frame.
        """
        self.figures[name] = _png(figure)
        if self.has_files:
            self.vector_figures[name] = _svg(figure)
        image = _image(figure, self.figures[name])

        narrow_image = None
        if stacks:
            stack_panels(figure)
            narrow_image = _image(figure, _png(figure))
        self.blocks.append({"kind": "figure", "caption": caption, "image": image, "narrow_image": narrow_image})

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
        for name, latex in self.latex_tables.items():
            (folder / "tables" / f"{name}.tex").write_bytes(latex.encode())

        (folder / "figures").mkdir()
        for name, png in self.figures.items():
            (folder / "figures" / f"{name}.png").write_bytes(png)
        for name, svg in self.vector_figures.items():
            (folder / "figures" / f"{name}.svg").write_bytes(svg)

        (folder / "report.html").write_bytes(self.html().encode())


def is_our_page(path: Path) -> bool:
    """Say whether a file is a report that misclass wrote, and may therefore replace."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _FOOTER_BYTES))
        return _FOOTER.search(file.read()) is not None


def find_foreign_files(folder: Path) -> list[Path]:
    """List what a new page would replace in a folder, although `Page.write` did not put it there."""
    report = folder / "report.html"
    page = report.read_bytes() if is_our_page(report) else b""
    foreign = [report] if report.exists() and not page else []

    for subfolder in (folder / "tables", folder / "figures"):
        entries = sorted(subfolder.iterdir()) if subfolder.is_dir() else filter(Path.exists, [subfolder])
        for path in entries:
            is_ours = page and (_is_our_table(path) if subfolder.name == "tables" else _is_figure_of(page, path))
            if not is_ours and path.name != ".DS_Store":
                foreign.append(path)
    return foreign


def _is_our_table(path: Path) -> bool:
    """Our tables come as pairs of CSV and LaTeX, or else all as CSV alone."""
    suffixes = [".csv", ".tex"] if any(path.parent.glob("*.tex")) else [".csv"]
    return path.suffix in suffixes and all(path.with_suffix(suffix).is_file() for suffix in suffixes)


def _is_figure_of(page: bytes, path: Path) -> bool:
    """The page embeds each of its figures' PNG files."""
    png = path.with_suffix(".png")
    return path.suffix in (".png", ".svg") and png.is_file() and base64.b64encode(png.read_bytes()) + b'"' in page


@apply_style()
def _png(figure: Figure) -> bytes:
    figure.set_dpi(_DRAWN_DOTS_PER_INCH)
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    # Without matplotlib's version in it, the same figure gives the same bytes.
    return _save_figure(figure, "png", metadata={"Software": None})


def _svg(figure: Figure) -> bytes:
    return _save_figure(figure, "svg", metadata={"Creator": None, "Date": None})


@apply_style()
def _save_figure(figure: Figure, file_format: str, metadata: dict[str, None]) -> bytes:
    """Save a figure in the layout that it has. To find one, matplotlib would first draw it all an extra time."""
    layout = figure.get_layout_engine()
    figure.set_layout_engine(None)

    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, dpi=_DRAWN_DOTS_PER_INCH, metadata=metadata)
    figure.set_layout_engine(layout)
    return buffer.getvalue()


def _image(figure: Figure, png: bytes) -> _Image:
    inches = figure.get_figwidth()
    return _Image(
        base64_png=base64.b64encode(png).decode(),
        width=round(inches * _SHOWN_PIXELS_PER_INCH),
        least_width=round(inches * _LEAST_SHOWN_PIXELS_PER_INCH),
    )


def _prose_columns(texts: pd.DataFrame) -> list[bool]:
    return [any(len(text) > _LONGEST_SHORT_CELL for text in column) for _, column in texts.items()]


def _cell_texts(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).map(_cell_text)


def _cell_text(value: object) -> str:
    if pd.isna(value):
        return MISSING
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def p_text(p: float) -> str:
    """Write a p-value for reading."""
    return f"< {_LEAST_SHOWN_P}" if p < _LEAST_SHOWN_P else f"{p:.3f}"
