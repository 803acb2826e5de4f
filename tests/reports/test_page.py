import base64
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass.reports.page import Page, is_our_page, p_text
from misclass.reports.style import panels
from tests.helpers import run
from tests.reports.helpers import AWKWARD_NAME


def test_a_users_text_stays_text_in_every_kind_of_block():
    text = '<i class="x">'
    page = Page(text)
    page.heading(text)
    page.text(text)
    page.items([text])
    page.terms({text: text})
    page.cards([(text, text)])
    page.table("table", pd.DataFrame({text: [text]}), text)
    figure, _ = panels(1, columns=1, width=2, height=1)
    page.figure("figure", figure, text)

    html = page.html()
    assert "<i class" not in html
    # The title, the heading and the figure's caption each appear twice.
    assert html.count("&lt;i class=&#34;x&#34;&gt;") == 15


def test_the_file_gets_the_data_and_the_page_what_is_shown():
    page = Page("Report")
    page.table("costs", pd.DataFrame({"cost": [0.123456]}), "Costs.", shown=pd.DataFrame({"cost": ["cheap"]}))
    page.attach("hidden", pd.DataFrame({"secret": [1]}))
    page.write(Path())

    assert Path("tables/costs.csv").read_text() == "cost\n0.123456\n"
    assert Path("tables/hidden.csv").read_text() == "secret\n1\n"
    assert "cheap" in Path("tables/costs.tex").read_text()
    assert "secret" in Path("tables/hidden.tex").read_text()
    html = Path("report.html").read_text(encoding="utf-8")
    assert "<td>cheap</td>" in html
    assert "0.123" not in html
    assert "secret" not in html


def test_cells_are_rounded_and_only_long_text_wraps():
    page = Page("Report")
    page.table("table", pd.DataFrame({"count": [3], "cost": [2 / 3], "gap": [np.nan], "why": ["word " * 10]}), "")
    assert '<td>3</td><td>0.667</td><td>–</td><td class="prose">word ' in page.html()


def test_a_figure_is_both_in_the_page_and_in_a_file():
    page = Page("Report")
    figure, _ = panels(1, columns=1, width=2, height=1)
    page.figure("empty", figure, "Nothing.")
    page.write(Path())

    png = Path("figures/empty.png").read_bytes()
    assert png.startswith(b"\x89PNG")
    assert base64.b64encode(png) in Path("report.html").read_bytes()


def test_a_figure_has_the_same_bytes_in_every_process():
    code = """if True:
        from misclass.reports.page import Page
        from misclass.reports.style import panels
        figure, [axes] = panels(1, columns=1, width=2, height=1)
        axes.plot([0, 1], marker="o")
        page = Page("Report")
        page.figure("line", figure, "A line.")
        print(page.figures, page.vector_figures)
    """
    first_bytes = run(sys.executable, "-c", code)
    assert "<svg" in first_bytes
    assert run(sys.executable, "-c", code) == first_bytes


def test_in_a_narrow_window_what_is_wide_scrolls_inside_its_frame(page):
    report = Page("long" * 30)
    report.heading("long" * 30)
    report.table("wide", pd.DataFrame([[AWKWARD_NAME, *range(30)]]), "long" * 30)
    figure, _ = panels(1, columns=1, width=8, height=1)
    report.figure("wide", figure, "long" * 30)

    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(report.html())

    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.eval_on_selector("img", "image => image.width") > 600


@pytest.mark.parametrize(("p", "text"), [(0.0009, "< 0.001"), (0.001, "0.001"), (0.04567, "0.046")])
def test_a_p_value_has_three_decimals(p, text):
    assert p_text(p) == text


def test_a_page_is_recognised_as_ours():
    Page("Title").write(Path())
    assert is_our_page(Path("report.html"))


@pytest.mark.parametrize(
    "content", ["", "<html><body>Our results. Made by misclass 0.2.0.</body></html>", Page("Title").html() + "<p>Notes"]
)
def test_another_page_is_not_taken_for_ours(content):
    Path("report.html").write_text(content)
    assert not is_our_page(Path("report.html"))
