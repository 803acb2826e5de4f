"""`params.yaml`: the settings of the whole pipeline."""

from pathlib import Path
from typing import Literal, Self

import yaml

from misclass._utils import size_limits
from misclass._utils.options import Options, RunOptions
from misclass.errors import MisclassError, require_known
from misclass.papers.options import Profile, StudyRequest
from misclass.papers.yin.options import BoostingStudy
from misclass.papers.zhou_liu.options import NetworkStudy
from misclass.workflows.options import CompareSection, MonitorSection

VERSION = 1


class Params(Options):
    """The contents of `params.yaml`, with a default for all that it leaves out."""

    version: Literal[1] = 1
    profile: Profile = "quick"
    seed: int = 0
    run: RunOptions = RunOptions.checked()
    networks: NetworkStudy = NetworkStudy.checked()
    boosting: BoostingStudy = BoostingStudy.checked()
    compare: CompareSection | None = None
    evaluate: MonitorSection | None = None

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
