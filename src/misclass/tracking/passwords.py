"""Keeping the secrets in addresses out of messages and runs."""

import re

_HIDDEN = [
    (re.compile(r"(://[^:/@\s]*):\S*@"), r"\1:***@"),  # scheme://user:password@host
    (re.compile(r"://[^:/@\s]+@"), "://***@"),  # scheme://token@host
    (re.compile(r"((?:^|[\s=])[\w.-]+):[^/\s]\S*@"), r"\1:***@"),  # user:password@host
    (re.compile(r"(://[^\s?]*\?)\S+"), r"\1***"),  # scheme://host?signature=...
]


def without_passwords(text: str) -> str:
    """Put `***` in place of the password, the token and the query of each address in a text.

    Examples
    --------
    >>> without_passwords("postgresql://ann:secret@127.0.0.1/runs, models:/loans@champion")
    'postgresql://ann:***@127.0.0.1/runs, models:/loans@champion'
    """
    for pattern, replacement in _HIDDEN:
        text = pattern.sub(replacement, text)
    return text
