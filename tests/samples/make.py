"""Write a sample of each stored format: `python -m tests.samples.make tests/samples/v2`.

Run it once for each new version, and never over an old one.
"""

import json
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

from misclass import save
from misclass.methods.registry import METHODS
from misclass.methods.storage import pack_folds
from misclass.params import Params
from misclass.studies.workflow import run_study
from tests.helpers import ROOT, light, payments

folder = Path(sys.argv[1]).absolute()
folder.mkdir()
X, y = payments(40)
costs = {"legit": {"fraud": 100}, "fraud": {"legit": "0.75 * amount", "fraud": 10}}
classes = {"a": {"b": 1, "c": 2}, "b": {"a": 9, "c": 3}, "c": {"a": 1, "b": 4}}
names = {method.estimator: name for name, method in METHODS.items()}.values()
models = [light(name, costs).fit(X, y) for name in names]
models += [light("min-risk-logistic", calibration="isotonic").fit(X, y)]
models += [light("rescale", classes).fit(X, np.array(list("abc"))[np.arange(40) % 3])]
rows = payments(8, seed=1)[0]
rows.to_csv(folder / "rows.csv", index=False)
save(models[-2], folder / "model")
(folder / "models.zip").write_bytes(pack_folds(models))
expected = [(list(m.predict(rows)), m.predict_proba(rows).round(7).tolist()) for m in [models[-2], *models]]
(folder / "expected.json").write_text(json.dumps(expected))
shutil.copy(ROOT / "params.yaml", folder)
(folder / "costs.csv").write_text("actual,legit,fraud\nlegit,0,10\nfraud,0.75 * amount,10\n")
(folder / "costs.yaml").write_text(
    "version: 1\ncosts:\n  legit: {fraud: 10}\n  fraud: {legit: 0.75 * amount, fraud: 10}\n"
)

os.chdir(tempfile.mkdtemp(prefix="sample-"))
study = {"datasets": ["waveform"], "methods": ["bp"], "repeats": 1, "folds": 2, "cost_types": ["c"]}
run_study(Params.checked(networks=study, run={"jobs": 1}).request("networks"), Path("out"))
shutil.copytree("out/results", folder / "results", ignore=shutil.ignore_patterns(".lock"))
shutil.copy("out/scores.csv", folder)
with tarfile.open(folder / "mlruns.tar.xz", "w:xz") as archive:
    archive.add("mlruns")
