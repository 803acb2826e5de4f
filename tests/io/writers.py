"""Each supported way to write a frame. All but ARFF are written by a library."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import xlwt


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _into_buffer(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def _by_pyreadstat(write, **options):
    def written(frame):
        write(frame, "written", **options)
        return Path("written").read_bytes()

    return written


def _as_xls(frame):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    as_date = xlwt.easyxf(num_format_str="YYYY-MM-DD")
    for row, values in enumerate([frame.columns, *frame.itertuples(index=False)]):
        for column, value in enumerate(values):
            if pd.notna(value):
                sheet.write(row, column, value, *([as_date] if isinstance(value, pd.Timestamp) else []))
    return _into_buffer(workbook.save)


def _as_arff(frame):
    def declared(column):
        return {"f": "numeric", "M": "date 'dd.MM.yyyy'"}.get(column.dtype.kind, "string")

    def written(value):
        if pd.isna(value):
            return "?"
        if isinstance(value, pd.Timestamp):
            return f"{value:%d.%m.%Y}"
        return repr(value)  # Python's escapes in quotes are Weka's too

    attributes = [f"@attribute {name} {declared(column)}" for name, column in frame.items()]
    rows = [",".join(map(written, values)) for values in frame.itertuples(index=False)]
    return "\n".join(["@relation table", *attributes, "@data", *rows]).encode()


def _as_delimited(encoding="utf-8", **options):
    return lambda frame: frame.to_csv(index=False, **options).encode(encoding)


WRITERS = {
    "csv": _as_delimited(),
    "german csv": _as_delimited("cp1252", sep=";", decimal=",", lineterminator="\r\n", float_format="%.4f"),
    "tabs": _as_delimited("utf-16", sep="\t"),
    "bars": _as_delimited("utf-8-sig", sep="|", na_rep="NA"),
    "spaces": _as_delimited(sep=" "),
    "json lines": lambda frame: frame.to_json(orient="records", lines=True, date_format="iso").encode(),
    "arff": _as_arff,
    "parquet": lambda frame: frame.to_parquet(),
    "xlsx": lambda frame: _into_buffer(lambda buffer: frame.to_excel(buffer, index=False, engine="openpyxl")),
    "ods": lambda frame: _into_buffer(lambda buffer: frame.to_excel(buffer, index=False, engine="odf")),
    "xls": _as_xls,
    "stata 10": lambda frame: _into_buffer(lambda buffer: frame.to_stata(buffer, write_index=False, version=114)),
    "stata 14": lambda frame: _into_buffer(lambda buffer: frame.to_stata(buffer, write_index=False, version=118)),
    "spss": _by_pyreadstat(pyreadstat.write_sav),
    "compressed spss": _by_pyreadstat(pyreadstat.write_sav, compress=True),
    "sas transport": _by_pyreadstat(pyreadstat.write_xport),
}
PACKERS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda content: lzma.compress(content, preset=0),
    "zip": lambda content: zipped({"export/table": content}),
}
