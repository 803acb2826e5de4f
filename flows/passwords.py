"""Keeping passwords out of Prefect's database, which stores a flow's parameters as they are given."""

import re

from misclass.errors import MisclassError
from misclass.params import Params

# `without_passwords` hides more than this, such as a user's name and a query's harmless settings.
_PLACES_OF_A_PASSWORD = (
    r"[\w+.:-]+://[^:/]*:.*@",  # scheme://user:password@host
    r"https?://[^/]*@",  # https://token@host
    r"[\w+.:-]+://.*[?;].*(password|passwd|pwd|secret|token|signature|sig)(=|%3d)",  # scheme://host?password=...
    r"\w+=.*[\s;](password|pwd)=",  # the connection strings of libpq and ODBC
)
_WITH_A_PASSWORD = rf"(?is)^\s*({'|'.join(_PLACES_OF_A_PASSWORD)})"
_FIX = (
    "Leave it out of the address. PostgreSQL reads it from PGPASSWORD or ~/.pgpass, and S3 from AWS_SECRET_ACCESS_KEY. "
    "docs/sources.md has the others."
)

# JSON Schema for a field of a form. Prefect's server checks it before it stores a run or an edit, and quotes it.
NO_PASSWORD = {
    "not": {
        "description": f"Prefect would store this password. {_FIX}",
        "type": ["string", "array"],
        "pattern": _WITH_A_PASSWORD,
        "contains": {"type": "string", "pattern": _WITH_A_PASSWORD},
    }
}


def require_no_passwords(params: Params) -> None:
    """Refuse a `params.yaml` that has a password in an address."""
    names = [
        f"{title}.{name}"
        for title, section in params.model_dump().items()
        if isinstance(section, dict)
        for name, value in section.items()
        if _has_password(value)
    ]
    if names:
        raise MisclassError(f"params.yaml has a password in {', '.join(names)}, which Prefect would store. {_FIX}")


def _has_password(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_has_password, value))
    return isinstance(value, str) and re.search(_WITH_A_PASSWORD, value) is not None
