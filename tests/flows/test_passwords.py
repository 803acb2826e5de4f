from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import pytest
import yaml

from misclass import MisclassError
from misclass.params import Params

COMPARE = {"target": "label", "costs": "costs.csv"}


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [
        ("postgresql://ann:Tr0ub4dor@127.0.0.1/risk", True),
        ("postgresql://ann@127.0.0.1/risk?sslmode=require&password=Tr0ub4dor", True),
        ("mssql+pyodbc://?odbc_connect=DSN%3Drisk%3BPWD%3DTr0ub4dor", True),
        ("simplecache::https://127.0.0.1/loans.csv?X-Amz-Signature=Tr0ub4dor", True),
        ("https://Tr0ub4dor@127.0.0.1/loans.csv", True),
        ("host=127.0.0.1 user=ann password=Tr0ub4dor", True),
        ("postgresql://ann@127.0.0.1:5432/risk?connect_timeout=60", False),
        ("mysql+pymysql://ann@127.0.0.1/risk?read_default_file=/home/ann/.my.cnf", False),
        ("s3://risk/token=3/loans.parquet", False),
        ("models:/loans@champion", False),
        ("pwd=categorical", False),
        ("SELECT * FROM logins WHERE password='reset'", False),
    ],
)
def test_only_a_text_with_a_password_is_refused(import_flows, text, is_refused):
    with pytest.raises(MisclassError, match=r"compare\.table") if is_refused else nullcontext():
        import_flows("passwords").require_no_passwords(Params.checked(compare=COMPARE | {"table": text}))


def test_no_stage_starts_with_a_password_in_the_params(import_flows, capsys):
    params = {"compare": COMPARE | {"table": "postgresql://ann:Tr0ub4dor@127.0.0.1/risk"}}
    params["networks"] = {"datasets": ["german", "s3://ann:Tr0ub4dor@risk/loans.csv:label"]}
    Path("params.yaml").write_text(yaml.safe_dump(params))

    with mock.patch("signal.signal"), pytest.raises(SystemExit, match="2"):
        import_flows("stage").run_stage(lambda *_: pytest.fail("It started."))
    message = capsys.readouterr().err
    assert "networks.datasets, compare.table" in message
    assert "PGPASSWORD" in message
    assert "Tr0ub4dor" not in message


def test_the_check_of_prefects_server_refuses_a_password_in_a_form(import_flows):
    deployments = import_flows("deployments")
    from prefect.utilities.schema_tools.validation import ValidationError, validate

    schema = deployments._deployment(deployments.compare, {}, None, None)._parameter_openapi_schema

    def submit(table):
        form = {"run": {}, "settings": COMPARE | {"table": table, "drop": [], "methods": ["auto"]}}
        validate(form, schema.model_dump_for_openapi(), raise_on_error=True)

    submit("postgresql://ann@127.0.0.1/risk")
    with pytest.raises(ValidationError, match=r"settings\.table.*PGPASSWORD"):
        submit("postgresql://ann:Tr0ub4dor@127.0.0.1/risk")
