"""The settings that both studies have."""

from typing import Literal

from pydantic import Field

from misclass.settings import Count, Folds, Settings, SomeNames

Profile = Literal["quick", "paper"]


class Study(Settings):
    """What both studies have."""

    datasets: SomeNames | None = Field(None, description="By default the profile's.")
    methods: SomeNames | None = Field(None, description="By default the paper's.")
    repeats: Count | None = Field(None, description="By default the profile's.")
    folds: Folds = 10
