import pytest

from misclass import MisclassError
from misclass.runner.user_estimators import import_estimator
from tests.user_modules import MYLAB, write_module

pytestmark = pytest.mark.usefixtures("mylab")

MORE = """
from sklearn.linear_model import Ridge

tuned = MyModel(threshold=2)
LIMIT = 3

def make():
    return MyModel(threshold=3)

class Needy(MyModel):
    def __init__(self, size):
        self.size = size

class Forgetful(MyModel):
    def __init__(self, size=1):
        self.other = size
"""


@pytest.mark.parametrize(("name", "threshold"), [("MyModel", 0), ("tuned", 2), ("make", 3)])
def test_a_class_an_instance_or_a_factory_is_found_in_a_package_of_the_working_folder(name, threshold):
    write_module("lab/models.py", MYLAB + MORE)
    found_name, estimator = import_estimator(f"lab.models:{name}")
    assert (found_name, type(estimator).__name__, estimator.threshold) == (name, "MyModel", threshold)


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("mylap:MyModel", r"no module 'mylap' \(did you mean 'mylab'"),
        ("lab.model:MyModel", r"no module 'lab.model' \(did you mean 'lab.models'"),
        ("mylab.py:MyModel", "write mylab:MyModel"),
        ("lab/models.py:MyModel", "Write module:Name"),
        ("mylab:", "Write module:Name"),
        ("mylab:Mymodel", "did you mean 'MyModel'"),
        ("broken:MyModel", r"ZeroDivisionError: division by zero \(broken.py, line 2\)"),
        ("needy:MyModel", "Importing 'needy' .* No module named 'absent_library'"),
        ("script:MyModel", "SystemExit"),
        ("lab.models:LIMIT", "no classifier"),
        ("lab.models:Ridge", "does not answer with classes"),
        ("lab.models:Needy", "name an instance"),
        ("lab.models:Forgetful", "must store each argument"),
    ],
)
def test_a_mistake_is_named(reference, message):
    write_module("lab/models.py", MYLAB + MORE)
    write_module("broken.py", "size = 0\nshare = 1 / size\n")
    write_module("needy.py", "import absent_library\n")
    write_module("script.py", "raise SystemExit(1)\n")
    with pytest.raises(MisclassError, match=message):
        import_estimator(reference)
