"""Write a sample of the decision log's present format: `python -m tests.samples.make_decision_log`.

Run it once for each new version. It never writes over an old one.
"""

from misclass.io.decision_log.table import VERSION
from misclass.io.decision_log.writing import DecisionLog
from tests.helpers import ROOT
from tests.logs import TYPED_ROW, record

if __name__ == "__main__":
    path = ROOT / f"tests/samples/decisions-v{VERSION}.db"
    assert not path.exists()
    with DecisionLog(str(path)) as log:
        explored = {"action": "review", "propensity": 0.01, "planned_action": "decline"}
        log.write([record("l1", {"amount": "1.234", "note": "01/02/2024"}, {"amount": 1234.0}, **explored)])
        log.write([record(None, TYPED_ROW, expected_cost=None)])
