"""CSV that a spreadsheet shows as it is."""

import pandas as pd

_FORMULA = r"(?s)(?:[=@\t\r].*|[-+].+)"
_NUMBER = r"[-+][0-9.,]+(?:[eE][-+]?[0-9]+)?"


def _inert(texts: pd.Series) -> pd.Series:
    texts = texts.astype("str")
    return texts.mask(texts.str.fullmatch(_FORMULA) & ~texts.str.fullmatch(_NUMBER), "'" + texts)


def csv_text(frame: pd.DataFrame, header: bool = True, raw: bool = False) -> str:
    """The frame as CSV. Unless `raw`, text that a spreadsheet would run gets an apostrophe in front."""
    if not raw:
        frame = frame.set_axis(list(_inert(pd.Series(frame.columns))), axis=1)
        for place, dtype in enumerate(frame.dtypes):
            if dtype.kind not in "biufM":
                frame.isetitem(place, _inert(frame.iloc[:, place]))
    return frame.to_csv(index=False, header=header, lineterminator="\n")
