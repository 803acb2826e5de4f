"""Each study's report."""

from collections.abc import Callable

from misclass.studies.boosting.report import boosting_report
from misclass.studies.manifest import Results
from misclass.studies.networks.report import network_report
from misclass.studies.report import Report

REPORTS: dict[str, Callable[[Results], Report]] = {
    "networks": network_report,
    "boosting": boosting_report,
}
