import inspect
import re
import shutil
import sys
from operator import attrgetter

import pytest
from numpydoc.docscrape import NumpyDocString

import misclass
from tests.helpers import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_ELSEWHERE = ["guide.md"]  # its Python follows on from its commands
CODE_IN_MARKDOWN = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def names_in_code(markdown):
    code = " ".join(CODE_IN_MARKDOWN.findall(markdown))
    return set(re.findall(r"\w+", code))


def leads_somewhere(link, page_path):
    file, _, anchor = link.partition("#")
    target = page_path.parent / file if file else page_path
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def public_methods():
    """The public methods that we define. One that several classes inherit comes once, under its defining class."""
    public_objects = [getattr(misclass, name) for name in misclass.__all__]

    methods = {}
    for public_class in filter(inspect.isclass, public_objects):
        for name, method in inspect.getmembers(public_class, inspect.isroutine):
            module = getattr(method, "__module__", None) or ""
            if module.startswith("misclass.") and not name.startswith("_"):
                methods[method.__qualname__] = method
    return methods


PUBLIC_METHODS = public_methods()
ESTIMATORS = [name for name in misclass.__all__ if hasattr(getattr(misclass, name), "get_params")]
FROM_PAPERS = [name for name in ESTIMATORS if ".literature." in getattr(misclass, name).__module__]


def parsed_docstring(documented):
    text = documented.__doc__  # unlike `inspect.getdoc`, this never inherits
    assert text, "it has no docstring of its own"
    assert not text.startswith(f"{documented.__name__}("), "it has only the docstring that `dataclass` makes up"
    return NumpyDocString(inspect.cleandoc(text))


def parameter_names(documented):
    """The parameters that a user can pass, as numpydoc writes them: `costs`, `**params`."""
    if inspect.isclass(documented) and issubclass(documented, Exception):
        return []

    names = []
    for name, parameter in inspect.signature(documented).parameters.items():
        if name != "self" and not name.startswith("_"):
            names.append(STARS.get(parameter.kind, "") + name)
    return names


def listed_parameters(docstring):
    names = []
    for entry in docstring["Parameters"]:
        assert entry.type, f"{entry.name} has no type"
        assert entry.desc, f"{entry.name} has no description"
        names += entry.name.split(", ")
    return names


def shared_parameters(docstring):
    """Those that are described by the public classes under See Also."""
    names = [name for references, _ in docstring["See Also"] for name, _ in references if name in misclass.__all__]
    classes = filter(inspect.isclass, (getattr(misclass, name) for name in names))
    return {name for shared in classes for name in listed_parameters(parsed_docstring(shared))}


def assert_lists_its_parameters(docstring, documented):
    listed, actual = set(listed_parameters(docstring)), set(parameter_names(documented))
    assert listed - actual == set(), "it describes parameters that it lacks"
    assert actual - listed - shared_parameters(docstring) == set(), "some parameters are described nowhere"


@pytest.mark.parametrize("page_path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_examples_run(page_path):
    text = page_path.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\((?!http)([^)]+)", text) if not leads_somewhere(link, page_path)] == []
    assert not re.search(r"<!-- ([\w-]+) -->\s*<!-- /\1 -->", text), "a block of figures is empty"
    shutil.copytree(ROOT / "data", "data")
    if page_path.name not in RUN_ELSEWHERE:
        exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})


@pytest.mark.parametrize("name", misclass.__all__)
def test_every_public_name_is_in_the_manual(name):
    assert name in names_in_code((ROOT / "docs/python.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", misclass.__all__)
def test_every_public_name_is_documented(name):
    public_object = getattr(misclass, name)
    docstring = parsed_docstring(public_object)

    assert_lists_its_parameters(docstring, public_object)
    assert any(line.startswith(">>>") for line in docstring["Examples"]), "it has no example"


@pytest.mark.parametrize("name", PUBLIC_METHODS)
def test_every_public_method_is_documented(name):
    method = PUBLIC_METHODS[name]
    assert_lists_its_parameters(parsed_docstring(method), method)


@pytest.mark.parametrize("name", FROM_PAPERS)
def test_every_published_method_cites_its_paper_in_its_notes(name):
    docstring = parsed_docstring(getattr(misclass, name))
    assert "[1]_" in " ".join(docstring["Notes"])
    assert docstring["References"][0].startswith(".. [1] ")


@pytest.mark.parametrize("name", [*ESTIMATORS, "CostClassifier.fit", "make_classifier", "cost_scorer", "load"])
def test_help_shows_a_signature_that_fits_the_screen(name):
    signature = str(inspect.signature(attrgetter(name)(misclass)))
    assert "misclass." not in signature, "an alias is expanded"
    assert len(signature) < 10 * 80


def test_importing_the_package_and_its_commands_loads_nothing_heavy():
    loaded = run(sys.executable, "-c", "import sys, misclass, misclass.cli; print(*sys.modules)").split()
    assert not {"torch", "numba", "mlflow", "pandas", "sklearn", "prefect", "dvc"} & set(loaded)
