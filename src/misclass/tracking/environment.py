"""What a logged model declares, so that MLflow can serve it in a new environment.

No package index has misclass, so the model brings a wheel of it. Only an installer opens that: loading never does.
"""

import base64
import hashlib
import io
import json
import platform
import zipfile
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import yaml

from misclass import __version__
from misclass._utils.hashes import digest

# What the loader can import, apart from the optional torch. A test holds this list to the imports.
SERVING_LIBRARIES = (
    "chardet",
    "filelock",
    "fsspec",
    "lazy-loader",
    "lightgbm",
    "llvmlite",
    "loky",
    "mlflow",
    "numba",
    "numpy",
    "pandas",
    "psutil",
    "pyarrow",
    "pyreadstat",
    "python-calamine",
    "pyyaml",
    "scikit-learn",
    "scipy",
    "skops",
)
_PACKAGE = Path(__file__).parents[1]
_SOURCE_SUFFIXES = (".py", ".pyi", ".yaml", ".html", ".typed")


class Wheel(NamedTuple):
    """A wheel, and its path in a model's folder.

    Its folder and its version have a hash of the code, since MLflow reuses an environment whose requirements read the
    same. Such a local version also outranks any package of the same name and version in an index.
    """

    path: str
    content: bytes

    def write(self, folder: Path) -> None:
        """Put it in its place under a folder."""
        (folder / self.path).parent.mkdir(parents=True)
        (folder / self.path).write_bytes(self.content)


@cache
def wheel() -> Wheel:
    """Pack the package as it is installed. The same code gives the same bytes."""
    sources = sorted(path for path in _PACKAGE.rglob("[!.]*") if path.suffix in _SOURCE_SUFFIXES)
    files = {path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes() for path in sources}
    code_hash = digest({name: _record_hash(content) for name, content in files.items()})[:12]
    version = f"{__version__}+{code_hash}"
    dist_info = f"misclass-{version}.dist-info"

    files[f"{dist_info}/METADATA"] = f"Metadata-Version: 2.1\nName: misclass\nVersion: {version}\n".encode()
    files[f"{dist_info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: misclass\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    records = [f"{name},sha256={_record_hash(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{dist_info}/RECORD"] = "".join([*records, f"{dist_info}/RECORD,,\n"]).encode()

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return Wheel(f"wheels/{code_hash}/misclass-{version}-py3-none-any.whl", buffer.getvalue())


def _record_hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def declare_environment(folder: Path, wheel_url: str | None = None) -> None:
    """Add an environment to a saved model's folder.

    Parameters
    ----------
    folder : Path
        As `save` wrote it.
    wheel_url : str, optional
        Where an installer finds the `wheel`. Without it, the folder gets a copy.
    """
    libraries = sorted({*SERVING_LIBRARIES, *_foreign_libraries(folder)})
    requirements = [*map(_pin, libraries), wheel_url or _add_wheel(folder)]
    (folder / "requirements.txt").write_text("".join(f"{line}\n" for line in requirements))

    for name, text in _yaml_files((folder / "MLmodel").read_text(), tuple(requirements)).items():
        (folder / name).write_text(text)


def _add_wheel(folder: Path) -> str:
    """Copy the wheel into a model's folder, and give the requirement that installs it from any working folder.

    An installer looks for a wheel's path in the working folder, but for `-r` and `--find-links` beside their file.
    The file of its own makes an install fail if the wheels are missing, where it would otherwise turn to an index.
    """
    wheel().write(folder)
    wheels_folder = Path(wheel().path).parent
    requirements_file = wheels_folder.with_suffix(".txt")
    (folder / requirements_file).write_text(f"--find-links {wheels_folder.name}\nmisclass=={__version__}\n")
    return f"-r {requirements_file.as_posix()}"


@cache
def _yaml_files(mlmodel_text: str, requirements: tuple[str, ...]) -> dict[str, str]:
    """Write the files that are the same for all of a study's models."""
    python = platform.python_version()
    mlmodel = yaml.safe_load(mlmodel_text)
    environments = {"conda": "conda.yaml", "virtualenv": "python_env.yaml"}
    mlmodel["flavors"]["python_function"] |= {"env": environments, "python_version": python}
    documents = {
        "MLmodel": mlmodel,
        "python_env.yaml": {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]},
        "conda.yaml": {
            "name": "mlflow-env",
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": list(requirements)}],
        },
    }
    return {name: yaml.safe_dump(document) for name, document in documents.items()}


def _foreign_libraries(folder: Path) -> list[str]:
    """The installed libraries that a user's estimator in the model comes from."""
    packages = set(json.loads((folder / "model.json").read_bytes()).get("libraries", {})) - {"sklearn", "misclass"}
    return [library for package in packages for library in _libraries_of_package().get(package, [])]


_libraries_of_package = cache(metadata.packages_distributions)


@cache
def _pin(library: str) -> str:
    public_version, _, _ = metadata.version(library).partition("+")  # an index has no build such as +cpu
    return f"{library}=={public_version}"
