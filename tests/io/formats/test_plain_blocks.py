"""Reading in blocks gives what reading line by line gives."""

import io
from itertools import chain

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.io.formats import chunks, delimited, grid, plain_blocks
from misclass.io.formats.source import ReadOptions

CELLS = ["1", "2.5", "", "x y", "é", '"a,b"', '"a;b"', '"say ""no"""', '""', 'in"side', '"a"b', "end ", "NA", "\0"]
ODD_CELLS = [" lead", '" quoted"', ' "a,b"', '"two\nlines"', '"a\\"b"', "\N{NO-BREAK SPACE}", '"open', "\ufeff", "\x1a"]
ODD_LINES = ["", "  ", ",,", " , , ", '"","",""', "a,b,c", "1,2", "1,2,3,", "1,2,3,4", "\ufeff\ufeff1,2,3", '"']


def random_text(rng):
    rows = [rng.choice(CELLS, 3).tolist() for _ in range(40)]
    for _ in range(rng.integers(3)):
        rows[rng.integers(40)][rng.integers(3)] = rng.choice(ODD_CELLS)
    lines = ["a,b,c", *(["1,2,3"] * 5), *map(",".join, rows)]
    for _ in range(rng.integers(3)):
        lines.insert(rng.integers(len(lines) + 1), rng.choice(ODD_LINES))
    return "\n".join(lines).replace(",", rng.choice([",", ";", "\t"])) + rng.choice(["", "\n"])


def outcome(text, keep_empty_rows):
    try:
        source = delimited.read_delimited(io.StringIO(text), ReadOptions(keep_empty_rows=keep_empty_rows))
        return [chunk.to_dict("split") for chunk in source.chunks], source.notes
    except MisclassError as error:
        return str(error)


def test_blocks_give_the_same_rows_lines_notes_and_errors(monkeypatch):
    monkeypatch.setattr(grid, "_ROWS_THAT_SHOW_THE_SHAPE", 5)
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 50)
    blocks = []

    def noting(*arguments):
        blocks.append(plain_blocks.split_plain_block(*arguments))
        return blocks[-1]

    monkeypatch.setattr(delimited, "split_plain_block", noting)
    for seed in range(300):
        text = random_text(np.random.default_rng(seed))
        monkeypatch.setattr(plain_blocks, "BATCH_CHARACTERS", 10**6)
        monkeypatch.setattr(plain_blocks, "FEWEST_CHARACTERS", 10**6)
        line_by_line = outcome(text, seed % 2)
        monkeypatch.setattr(plain_blocks, "BATCH_CHARACTERS", 20 + seed // 3)
        monkeypatch.setattr(plain_blocks, "FEWEST_CHARACTERS", 1)
        assert outcome(text, seed % 2) == line_by_line, text
    assert sum(block is not None for block in blocks) > 1000


@pytest.mark.parametrize("title", [[], ["sep=,"], ["Loans of May", ""]])
def test_a_long_file_is_read_as_pandas_reads_it(title, monkeypatch):
    monkeypatch.setattr(plain_blocks, "BATCH_CHARACTERS", plain_blocks.FEWEST_CHARACTERS)
    rows = [f'{number},"{number}, or so",{"" if number % 7 else "x"}' for number in range(2000)]
    text = "\n".join(chain(title, ["a,b,c"], rows))

    read = pd.concat(delimited.read_delimited(io.StringIO(text), ReadOptions()).chunks)

    expected = pd.read_csv(io.StringIO(text), skiprows=len(title), dtype="str", keep_default_na=False)
    pd.testing.assert_frame_equal(read, expected.set_axis(np.arange(2000) + len(title) + 2))
