"""Measuring text before it is decoded, so that a small file which unpacks past the limits is refused in seconds."""

from typing import IO

import numpy as np

from misclass.io.formats.source import ReadOptions
from misclass.io.formats.text import read_blocks, require_short_line

_MOST_BYTES_OF_A_CHARACTER = 4
_LINES_ABOVE_THE_ROWS = 20_000  # room for a title and a header, or for ARFF's line about each column


def count_rows(file: IO[bytes], options: ReadOptions) -> int:
    """Count about how many rows there are, empty ones included, and stop at the first limit that is passed."""
    byte_count = line_count = bytes_since_line_end = 0
    is_in_quotes = False

    for block in read_blocks(file):
        byte_count += len(block)
        options.require_bytes(byte_count)

        has_line_end = b"\n" in block or b"\r" in block
        bytes_since_line_end = 0 if has_line_end else bytes_since_line_end + len(block)
        require_short_line(bytes_since_line_end // _MOST_BYTES_OF_A_CHARACTER)

        if options.max_bytes:
            line_ends, is_in_quotes = _line_ends_outside_quotes(block, is_in_quotes)
            line_count += line_ends
            options.require_shape(line_count - _LINES_ABOVE_THE_ROWS, columns=1)
    return max(0, line_count - _LINES_ABOVE_THE_ROWS)


def _line_ends_outside_quotes(block: bytes, starts_in_quotes: bool) -> tuple[int, bool]:
    """Count them, and say whether the block ends inside quotes."""
    if not starts_in_quotes and b'"' not in block:
        return block.count(b"\n") or block.count(b"\r"), False

    codes = np.frombuffer(block, np.uint8)
    is_in_quotes = np.logical_xor.accumulate(codes == ord('"')) ^ starts_in_quotes
    return int(np.count_nonzero((codes == ord("\n")) & ~is_in_quotes)), bool(is_in_quotes[-1])
