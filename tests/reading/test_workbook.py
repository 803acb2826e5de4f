import io

import openpyxl

from tests.reading.examples import read


def test_a_hidden_sheet_is_passed_over_and_the_choice_is_said():
    workbook = openpyxl.Workbook()
    for title, state, label in [("last year", "hidden", "old"), ("this year", "visible", "new")]:
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = state
        sheet.append(["label"])
        sheet.append([label])
    buffer = io.BytesIO()
    workbook.save(buffer)

    table = read(buffer.getvalue())

    assert table.frame["label"].tolist() == ["new"]
    assert "Of 3 sheets, only 'this year' is read." in table.notes
