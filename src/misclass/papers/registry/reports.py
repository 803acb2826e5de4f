"""Each study's report."""

from collections.abc import Callable

from misclass.papers.manifest import Results
from misclass.papers.report import Report
from misclass.papers.yin.report import boosting_report
from misclass.papers.zhou_liu.report import network_report

REPORTS: dict[str, Callable[[Results], Report]] = {
    "networks": network_report,
    "boosting": boosting_report,
}
