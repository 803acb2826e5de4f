import pytest

from misclass.runner.source_code import source_hash

CODE = """
def price(amount, rate=0.5):
    if amount > 0:
        amount = amount * rate
        amount += 1
    return f"{amount:.2f} EUR"

class Empty:
    pass
"""

SAME_CODE_OTHERWISE_WRITTEN = '''"""A module."""
def price(
    amount,
    rate = .50,  # half
):
    """What it costs."""

    if (amount > 0): amount = (amount * rate); amount += 1
    return f'{amount:.2f} ' 'EUR'
class Empty:
    """Nothing."""
'''


def hash_of(code):
    return source_hash(code.encode())


def test_comments_docstrings_and_layout_do_not_count():
    assert hash_of(SAME_CODE_OTHERWISE_WRITTEN) == hash_of(CODE)
    assert hash_of(CODE.replace("\n", "\r\n")) == hash_of(CODE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.5", "0.5000001"),
        ("> 0", ">= 0"),
        ("> 0", "> 0.0"),
        ("> 0", "> '0'"),
        ("> 0", "> None"),
        ("amount * rate", "rate * amount"),
        ("        amount += 1", "    amount += 1"),
        ("        amount += 1", "    else:\n        amount += 1"),
        ("amount, rate", "amount, *, rate"),
        (".2f", ".3f"),
        (" EUR", "  EUR"),
        ("def price", "@staticmethod\ndef price"),
    ],
)
def test_any_change_of_what_runs_counts(old, new):
    assert old in CODE
    assert hash_of(CODE.replace(old, new)) != hash_of(CODE)
