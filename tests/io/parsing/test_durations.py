import io
from datetime import time, timedelta

import pandas as pd
import pytest

from misclass.io.frames import as_numbers
from misclass.io.typed_frames import read_frame, typed_frame
from tests.io.examples import column_of, file_of, read, stream

SPELLINGS = {
    "1h 30min": ["1:30:00", "01:30", "1h 30m", "1h30", "1 hour and 30 minutes", "PT90M", "PT1.5H", "0 days 01:30:00"],
    "13h 45min": ["13:45", "1:45 PM", "1.45pm", "13:45:00.000", "13:45:00Z", "13:45 Uhr"],
    "61h": ["61:00:00", "2 days, 13:00:00", "2.13:00:00", "2 13:00:00", "P2DT13H", "2d 13h"],
    "-1h": ["-1:00:00", "-1 days +23:00:00", "-1 day, 23:00:00", "-PT1H", "-0 01:00:00"],
    "-26h": ["-1.02:00:00", "-1 02:00:00"],
    "0h": ["12 AM", "0:00"],
    "754.5s": ["12:34.5"],
}


@pytest.mark.parametrize(("text", "meaning"), [(text, key) for key, texts in SPELLINGS.items() for text in texts])
def test_durations_and_times_of_day_are_days(text, meaning):
    assert column_of(text).tolist() == pytest.approx([pd.Timedelta(meaning) / pd.Timedelta(days=1)])


@pytest.mark.parametrize(
    ("texts", "minutes"),
    [(["45:30", "1:02:00"], [45.5, 62]), (["13:45", "13:45:30"], [825, 825.5]), (["45m", "2h 5m"], [45, 125])],
)
def test_a_short_form_is_read_like_the_others_of_its_column(texts, minutes):
    assert (1440 * column_of(*texts)).tolist() == pytest.approx(minutes)


@pytest.mark.parametrize("texts", [["3:1", "2:0"], ["P1", "P2"], ["1a2b", "3c4d"], ["12:75", "13:99"]])
def test_what_only_has_the_shape_of_a_duration_stays_a_category(texts):
    assert column_of(*texts).tolist() == texts


@pytest.mark.parametrize("value", [time(6), timedelta(hours=6)], ids=["time", "duration"])
@pytest.mark.parametrize("container", ["objects", "parquet", "xlsx"])
def test_stored_times_are_numbers_too(value, container):
    frame = pd.DataFrame({"x": [value], "label": "a"}, dtype=object)
    if container == "parquet":
        frame = read(frame.to_parquet()).frame
    elif container == "xlsx":
        frame.to_excel(buffer := io.BytesIO(), index=False)
        frame = read(buffer.getvalue()).frame
    assert as_numbers(typed_frame(frame).frame.x).tolist() == [0.25]


def test_text_is_read_for_a_model_that_had_stored_durations():
    schema = typed_frame(pd.DataFrame({"x": [pd.Timedelta(hours=6)]})).schema
    assert stream(schema, file_of("12:00:00", "90 min")).x.tolist() == pytest.approx([0.5, 0.0625])


def test_a_stored_duration_gets_the_unit_of_training():
    schema = read(file_of("90 min")).schema
    assert read_frame(pd.DataFrame({"x": [pd.Timedelta(hours=2)]}), schema).x.tolist() == pytest.approx([120])
