"""`params.yaml`: the settings of the whole pipeline."""

from pathlib import Path
from typing import Literal

import yaml

from misclass.comparison.settings import TableComparison
from misclass.errors import MisclassError
from misclass.settings import Execution, Settings
from misclass.studies.boosting.settings import BoostingStudy
from misclass.studies.networks.settings import NetworkStudy
from misclass.studies.settings import Profile, Study

VERSION = 1


class Params(Settings):
    """`params.yaml`."""

    version: Literal[1] = 1
    profile: Profile = "quick"
    seed: int = 0
    run: Execution = Execution.checked()
    networks: NetworkStudy = NetworkStudy.checked()
    boosting: BoostingStudy = BoostingStudy.checked()
    compare: TableComparison | None = None

    @classmethod
    def read(cls, path: Path) -> "Params":
        """Read and validate the file."""
        try:
            values = yaml.safe_load(path.read_bytes()) or {}
        except (OSError, yaml.YAMLError) as error:
            raise MisclassError(f"Cannot read {path}: {error}") from error
        if not isinstance(values, dict):
            raise MisclassError(f"{path} must hold settings as `name: value`.")
        if isinstance(values.get("version"), int) and values["version"] > VERSION:
            raise MisclassError(f"{path} has version {values['version']}, which is too new. Upgrade misclass.")
        return cls.checked(str(path), **{str(key): value for key, value in values.items()})

    def study(self, name: str) -> Study:
        """One study's section."""
        return getattr(self, name)
