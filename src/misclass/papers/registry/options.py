"""The options of `misclass study`, which are those of both studies together."""

from typing import Literal

from pydantic import Field

from misclass._utils.options import Folder, RunOptions, Seed
from misclass._utils.spelling import option_name
from misclass.errors import MisclassError
from misclass.papers.options import Profile, StudyRequest
from misclass.papers.yin.options import BoostingStudy
from misclass.papers.zhou_liu.options import NetworkStudy

_SECTIONS = {section.study: section for section in (NetworkStudy, BoostingStudy)}


class StudyOptions(RunOptions, BoostingStudy, NetworkStudy):
    """All the options of `study`."""

    name: Literal["networks", "boosting"] = Field(description="Zhou & Liu's study, or Yin et al.'s.")
    out: Folder = Field(None, description="The folder for the report. The same call resumes in it.")
    profile: Profile = Field(
        "quick", description="Chooses the data sets and the repeats where they are not given. quick needs no network."
    )
    seed: Seed = 0

    def request(self) -> StudyRequest:
        """Say what is asked of the study, and refuse the options of the other one."""
        section = _SECTIONS[self.name]
        of_any_study = {name for other in _SECTIONS.values() for name in other.model_fields}
        stated = {name: getattr(self, name) for name in sorted(self.model_fields_set & of_any_study)}
        if strangers := [option_name(name) for name in stated if name not in section.model_fields]:
            raise MisclassError(f"The {self.name} study has no option {', '.join(strangers)}. Leave that out.")
        return StudyRequest(section.checked(**stated), self.profile, self.seed, self)
