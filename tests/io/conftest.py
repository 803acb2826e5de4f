import pytest

from misclass._utils.spelling import Interface, spelling_for


@pytest.fixture(autouse=True)
def _messages_for_the_command_line():
    with spelling_for(Interface.COMMAND):
        yield
