import io

import matplotlib

from misclass.reports.style import apply_style, label, panels, series_style, shared_legend, stack_panels


def test_the_callers_settings_are_left_as_they_were():
    with matplotlib.rc_context({"font.size": 17}):
        with apply_style():
            assert matplotlib.rcParams["font.size"] != 17
        assert matplotlib.rcParams["font.size"] == 17


def test_a_name_with_dollar_signs_is_not_read_as_maths():
    with apply_style():
        figure, [axes] = panels(1, columns=1, width=2, height=1)
        axes.set_title(r"$5 \or $10")
        figure.savefig(io.BytesIO())


def test_panels_fill_their_grid_row_by_row():
    _, grid = panels(5, columns=3, width=2, height=1)
    cells = [axes.get_subplotspec() for axes in grid]
    assert [(cell.rowspan.start, cell.colspan.start) for cell in cells] == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1)]


def test_fifty_series_all_look_different():
    assert len({tuple(series_style(number).values()) for number in range(50)}) == 50


def test_stacked_panels_lie_under_each_other_and_keep_their_legend():
    figure, grid = panels(3, columns=3, width=3, height=2)
    grid[0].plot([0, 1], label=label("_mine"))
    shared_legend(figure, grid[0])

    stack_panels(figure)
    figure.draw_without_rendering()

    top, middle, bottom = (axes.get_position() for axes in grid)
    assert top.y0 > middle.y1 > middle.y0 > bottom.y1
    [legend] = figure.legends
    assert [text.get_text().strip() for text in legend.get_texts()] == ["_mine"]
