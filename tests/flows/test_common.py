import logging

import pytest

from misclass import MisclassError


@pytest.fixture
def common(import_flows):
    return import_flows("common")


@pytest.mark.parametrize(("error", "keeps_traceback"), [(MisclassError("A typo."), False), (KeyError("a bug"), True)])
def test_only_a_bug_keeps_its_traceback(common, error, keeps_traceback):
    record = logging.makeLogRecord({"exc_info": (type(error), error, None)})
    assert common._drop_needless_traceback(record)
    assert bool(record.exc_info) == keeps_traceback
