import re
import shutil
import sys

import pytest

import misclass
from tests.helpers import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page_path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_examples_run(page_path):
    text = page_path.read_text(encoding="utf-8")
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page_path.parent / link).exists()] == []
    assert not re.search(r"<!-- ([\w-]+) -->\s*<!-- /\1 -->", text), "a block of figures is empty"
    shutil.copytree(ROOT / "data", "data")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})


def test_every_public_name_is_documented():
    text = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in misclass.__all__ if name not in text or not getattr(misclass, name).__doc__] == []


def test_importing_the_package_and_its_commands_loads_nothing_heavy():
    loaded = run(sys.executable, "-c", "import sys, misclass, misclass.cli; print(*sys.modules)").split()
    assert not {"torch", "numba", "mlflow", "pandas", "sklearn", "prefect", "dvc"} & set(loaded)
