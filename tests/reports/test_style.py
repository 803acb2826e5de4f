import io

import matplotlib

from misclass.reports.style import look, panels, styled


def test_the_callers_settings_are_left_as_they_were():
    with matplotlib.rc_context({"font.size": 17}):
        with styled():
            assert matplotlib.rcParams["font.size"] != 17
        assert matplotlib.rcParams["font.size"] == 17


def test_a_name_with_dollar_signs_is_not_read_as_maths():
    with styled():
        figure, [axes] = panels(1, columns=1, width=2, height=1)
        axes.set_title(r"$5 \or $10")
        figure.savefig(io.BytesIO())


def test_panels_fill_their_grid_row_by_row():
    _, grid = panels(5, columns=3, width=2, height=1)
    cells = [axes.get_subplotspec() for axes in grid]
    assert [(cell.rowspan.start, cell.colspan.start) for cell in cells] == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1)]


def test_fifty_series_all_look_different():
    assert len({tuple(look(number).values()) for number in range(50)}) == 50
