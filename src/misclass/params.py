"""`params.yaml`: the settings of the whole pipeline. `sweep/params.yaml`: the grids of the sweep."""

from pathlib import Path
from typing import Literal, Self

import yaml
from pydantic import model_validator

from misclass._utils import size_limits
from misclass._utils.options import Options, RunOptions
from misclass.errors import MisclassError, require_known
from misclass.papers.options import Profile, StudyRequest, Sweep
from misclass.papers.yin.options import BoostingStudy
from misclass.papers.zhou_liu.options import NetworkStudy
from misclass.serving.options import PredictOptions
from misclass.workflows.options import CompareSection, MonitorSection

VERSION = 1


class _SettingsFile(Options):
    """A YAML file of settings, which says its format's version."""

    version: Literal[1] = 1

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read and validate the file, and name all its mistakes in one error."""
        try:
            size_limits.require_at_most(path.stat().st_size, size_limits.YAML_CHARACTERS, "bytes", "Is it the file?")
            content = path.read_bytes()
            size_limits.require_small_yaml(content)
            values = yaml.safe_load(content) or {}
        except (OSError, ValueError, yaml.YAMLError) as error:
            raise MisclassError(f"Cannot read {path}: {error}") from error
        if not isinstance(values, dict):
            raise MisclassError(f"{path} must hold settings as `name: value`.")

        version = values.get("version")
        if isinstance(version, int) and version > VERSION:
            raise MisclassError(f"{path} has version {version}, which is too new. Upgrade misclass.")
        return cls.checked(str(path), **{str(name): value for name, value in values.items()})


class PredictSection(PredictOptions):
    """The rows that each run of the monitor decides first."""

    @model_validator(mode="after")
    def _require_repeatable(self) -> Self:
        if self.out is None:
            raise ValueError("out is missing. Name the file or the database that gets the decisions")
        if self.out_table is not None and self.log is None:
            raise ValueError(
                "each run would append the same rows to out_table again. Add log, such as decisions.db, which "
                "remembers the rows that were decided"
            )
        return self


class Params(_SettingsFile):
    """The contents of `params.yaml`, with a default for all that it leaves out."""

    profile: Profile = "quick"
    seed: int = 0
    run: RunOptions = RunOptions.checked()
    networks: NetworkStudy = NetworkStudy.checked()
    boosting: BoostingStudy = BoostingStudy.checked()
    compare: CompareSection | None = None
    predict: PredictSection | None = None
    evaluate: MonitorSection | None = None

    def requests(self) -> list[StudyRequest]:
        """Say what is asked of each study."""
        return [
            StudyRequest(settings, self.profile, self.seed, self.run) for settings in (self.networks, self.boosting)
        ]

    def request(self, study: str) -> StudyRequest:
        """Say what is asked of the study with this name."""
        requests = {request.study: request for request in self.requests()}
        require_known("study", [study], requests)
        return requests[study]


class _NetworkSweep(Sweep):
    settings: NetworkStudy = NetworkStudy.checked()


class _BoostingSweep(Sweep):
    settings: BoostingStudy = BoostingStudy.checked()


class SweepParams(_SettingsFile):
    """The contents of `sweep/params.yaml`. Each study's grids vary its `settings`, on the paper's data sets."""

    networks: _NetworkSweep
    boosting: _BoostingSweep

    def requests(self, run: RunOptions) -> dict[str, StudyRequest]:
        """Say what is asked of each study, by its name."""
        return {
            sweep.settings.study: StudyRequest(sweep.settings, "paper", 0, run, sweep=sweep)
            for sweep in (self.networks, self.boosting)
        }
