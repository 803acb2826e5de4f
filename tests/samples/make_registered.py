"""Write a sample of a registered comparison: `python -m tests.samples.make_registered tests/samples/v2`.

It holds the inputs of `misclass compare --register loans`, its output folder `out`, `mlruns`, and the answers of
`misclass predict` to new rows. Run it with the release whose formats are to be kept, and never over an old sample.
"""

import contextlib
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.helpers import MISCLASS, payments, run, write_problem

COMPARE = ["compare", "table.csv", "--target", "label", "--costs", "costs.csv", "--methods", "min-risk-logistic"]
COMPARE += ["--folds", 3, "--repeats", 1, "--jobs", 1, "--register", "loans", "--out", "out"]


def write_sample(archive_path):
    with tempfile.TemporaryDirectory(prefix="sample-") as folder, contextlib.chdir(folder):
        write_problem(signal=3)
        Path("costs.csv").write_text("actual,legit,fraud\nlegit,0,100\nfraud,0.75 * amount,10\n")
        run(*MISCLASS, *COMPARE)

        new_rows, _ = payments(30, seed=1, signal=3)
        new_rows.to_csv("new.csv", index=False)
        run(*MISCLASS, "predict", "models:/loans@champion", "new.csv", "--out", "answers.csv")

        for report in list(Path().rglob("report.html")):
            report.unlink()  # nothing reads it back, and its figures are most of the size
        with tarfile.open(archive_path, "x:xz") as archive:
            for entry in sorted(Path().iterdir()):
                archive.add(entry)


if __name__ == "__main__":
    write_sample(Path(sys.argv[1], "registered.tar.xz").absolute())
