from pathlib import Path

import pytest

from misclass.runner.source_code import module_hashes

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


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def hash_of(code):
    write({"shop.py": code})
    return module_hashes("shop", Path())["shop"]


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


def test_every_kind_of_import_is_followed_within_the_package_alone():
    main = """
import library
import shop.plain
from shop import from_package
from shop.kinds import KINDS
from .relative import Thing
if TYPE_CHECKING:
    from shop import only_for_types

def later():
    from shop.deep.down import lazy
"""
    write(
        {
            "library.py": "",  # an installed package lies beside its libraries
            "shop/__init__.py": "",
            "shop/main.py": main,
            "shop/plain.py": "import shop.main",
            "shop/from_package.py": "",
            "shop/relative.py": "",
            "shop/kinds/__init__.py": "from . import number",
            "shop/kinds/number.py": "",
            "shop/deep/__init__.py": "",
            "shop/deep/down/__init__.py": "",
            "shop/deep/down/lazy.py": "from ..sibling import helper",
            "shop/deep/sibling.py": "",
            "shop/only_for_types.py": "",
            "shop/unused.py": "",
        }
    )
    assert sorted(module_hashes("shop.main", Path())) == [
        "shop",
        "shop.deep",
        "shop.deep.down",
        "shop.deep.down.lazy",
        "shop.deep.sibling",
        "shop.from_package",
        "shop.kinds",
        "shop.kinds.number",
        "shop.main",
        "shop.plain",
        "shop.relative",
    ]
