from pathlib import Path

from misclass._utils.imports import package_files


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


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
    assert sorted(package_files("shop.main", Path())) == [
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
