"""Keeping the secrets in addresses out of messages and runs."""

import re
from urllib.parse import unquote, unquote_plus

HIDDEN = "***"

_STARTS_WITH_AN_ADDRESS = re.compile(r"\s*(--[\w-]+=)?[\w+.:-]+:/(/|[^/\s]*:)")  # one slash may be missing
# Each pattern's group is a secret. SECRET stands for any of its characters, which a sentence ends at a space.
_PLACES_OF_SECRETS = [
    r"://[^:/\s]*:(SECRET*)@",  # scheme://user:password@host
    r"://[^:/\s\[]*:(?!\d+\b)([^@\n]*)@",  # the same with spaces, unless a port follows the colon
    r"(?<!abfs)(?<!abfss)://([^:/@\s]+)@(?![^:/\s]*:SECRET*@)",  # scheme://token@host, but not Azure's container
    r"://[^:/@\s\[]*:(?!\d*(?:[/?\s,.:)'\"]|$))(?!SECRET*@)(SECRET+)",  # scheme://user:password, without its host
    r"(?:^|[\s=/'\"])[\w.-]+:([^/\s]SECRET*)@",  # user:password@host, or after a mistyped scheme
    r"[:/]/[^\s?]*\?(SECRET+)",  # scheme://host?signature=...
    # The connection strings of libpq, ODBC and JDBC:
    r"(?i)(?:^\s*(?:\w+\s*=.*\s)?|\bhost=.*\s|;\s*)(?:password|pwd)\s*=\s*(.+)",
]
_IN_AN_ADDRESS = [re.compile(place.replace("SECRET", r"[\s\S]")) for place in _PLACES_OF_SECRETS]
_IN_A_SENTENCE = [re.compile(place.replace("SECRET", r"\S")) for place in _PLACES_OF_SECRETS]

_PASSWORD = re.compile(r"://[^:/]*:(.*)@", re.DOTALL)
_SECRET_PARAMETER = re.compile(r"(?:password|passwd|pwd|secret|token|signature|sig)=([^&;]+)", re.IGNORECASE)


def without_passwords(text: str) -> str:
    """Put `***` in place of the password, the token and the query of each address in a text.

    A text that starts with an address is taken to be that address alone, so that no space ends a secret.

    Examples
    --------
    >>> without_passwords("From postgresql://ann:secret@127.0.0.1/runs to models:/loans@champion")
    'From postgresql://ann:***@127.0.0.1/runs to models:/loans@champion'
    >>> without_passwords("From postgresql://ann:my secret@127.0.0.1/runs")
    'From postgresql://ann:***@127.0.0.1/runs'
    >>> without_passwords("mssql://?odbc_connect=Driver={SQL Server};PWD=secret")
    'mssql://?***'
    """
    patterns = _IN_AN_ADDRESS if _STARTS_WITH_AN_ADDRESS.match(text) else _IN_A_SENTENCE
    # All are sought in the text as given, since they overlap: a password may hold a `?`, and a query an `@`.
    spans = sorted(match.span(1) for pattern in patterns for match in pattern.finditer(text))

    shown_parts = []
    position = 0
    for start, end in spans:
        if start > position:
            shown_parts.append(text[position:start])
        position = max(position, end)
    return HIDDEN.join([*shown_parts, text[position:]])


def without_secrets_of(address: str, message: str) -> str:
    """Hide an address's secrets in a library's message, which may quote them on their own.

    Examples
    --------
    >>> without_secrets_of("ftp://ann:a%2Fb@127.0.0.1/loans.csv", "Login with 'a/b' failed")
    "Login with '***' failed"
    """
    secrets = {*_PASSWORD.findall(address), *_SECRET_PARAMETER.findall(address)}
    secrets |= {*_SECRET_PARAMETER.findall(unquote_plus(address)), *map(unquote, secrets)}
    # A parser may have taken a part of a password for the host or the port.
    secrets |= {part for secret in secrets for part in re.split(r"[/@?#:]", secret)}

    message = message.replace(address, without_passwords(address))
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, message)
    return without_passwords(message)
