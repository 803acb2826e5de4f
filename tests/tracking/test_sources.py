"""The commands on a database and an object store: the results of files, the lineage, and no password anywhere."""

import json
import re
import traceback
import zipfile
from pathlib import Path
from urllib.parse import quote

import fsspec
import pytest
import sqlalchemy

import misclass
from tests.helpers import cli, mlflow_runs, payments, refusal, succeeds, write_problem
from tests.servers import PASSWORD, execute

QUERY = "SELECT * FROM payments WHERE channel NOT LIKE '%x%'"
COMPARING = ["--target", "label", "--methods", "min-risk-logistic", "--folds", 2, "--repeats", 1, "--effort", "low"]
COMPARING += ["--jobs", 1]


def assert_nowhere(secret, *printed):
    """In no output, and in no file under the working folder, packed or not."""
    contents = {"printed": repr(printed).encode()}
    for path in filter(Path.is_file, Path().rglob("*")):
        contents[str(path)] = path.read_bytes()
        if path.suffix in (".zip", ".npz"):
            with zipfile.ZipFile(path) as archive:
                contents[f"in {path}"] = b"".join(map(archive.read, archive.namelist()))
    assert [name for name, content in contents.items() if secret.encode() in content] == []


@pytest.fixture
def database(postgresql):
    """The table of `write_problem`, for a user whose password has all that an address would misread."""
    X, y = write_problem()
    with sqlalchemy.create_engine(postgresql, poolclass=sqlalchemy.NullPool).begin() as connection:
        X.assign(label=y).to_sql("payments", connection, index=False, dtype={"risk": sqlalchemy.Numeric(9, 3)})
    user, password = postgresql.rpartition("/")[2], f"a@b/c%d ?{PASSWORD}"
    execute(postgresql, f"CREATE USER {user} PASSWORD '{password}'", f"GRANT SELECT ON payments TO {user}")
    return postgresql.replace(f"tester:{PASSWORD}", f"{user}:{quote(password, safe='')}")


def test_from_a_database_to_a_store_with_the_results_of_files_and_no_password(database, s3, store):
    rows, objects = [database, "--query", QUERY], fsspec.filesystem("s3", use_listings_cache=False)
    objects.put_file("costs.csv", f"{s3}/costs.csv")
    compared = succeeds(
        "compare", *rows, *COMPARING, "--costs", f"{s3}/costs.csv", "--out", f"{s3}/out", "--register", "best"
    )
    assert f"Model: {s3}/out/model" in compared.out

    succeeds("compare", "table.csv", *COMPARING, "--costs", "costs.csv", "--out", "from-file", "--no-track")
    assert objects.cat_file(f"{s3}/out/leaderboard.csv") == Path("from-file/leaderboard.csv").read_bytes()
    predicted = succeeds("predict", f"{s3}/out", *rows)
    assert predicted.out == succeeds("predict", "from-file", "table.csv").out

    evaluated = succeeds("evaluate", f"{s3}/out/model", *rows, "--out", f"{s3}/later", "--track-as", "best")
    costs = succeeds("costs", *rows, "--target", "label", "--out", f"{s3}/empty.csv")
    assert objects.cat_file(f"{s3}/empty.csv") == b"actual,legit,fraud\nlegit,0,\nfraud,,0\n"
    assert "exists already" in refusal("costs", *rows, "--target", "label", "--out", f"{s3}/costs.csv")

    dataset = mlflow_runs("compare")[0].inputs.dataset_inputs[0].dataset
    user, host = database.partition(":a%40")[0], database.rpartition("@")[2]
    assert json.loads(dataset.source) == {"uri": f"{user}:***@{host}", "query": QUERY}
    assert dataset.digest == mlflow_runs("compare")[0].data.params["data_hash"]

    objects.get(s3, "uploaded", recursive=True)
    assert Path("uploaded/later/report.html").is_file()
    assert_nowhere(PASSWORD, compared, predicted, evaluated, costs)


def test_a_comparison_whose_store_goes_away_keeps_its_work_and_the_model_that_was_there(s3, s3_line):
    X, y = write_problem()
    misclass.save(misclass.ConstantClassifier().fit(X, y), f"{s3}/out/model")
    command = ["compare", "table.csv", *COMPARING, "--costs", "costs.csv", "--out", f"{s3}/out", "--no-track"]
    s3_line.cut_after(sent=100_000)
    said = refusal(*command)
    assert f"Cannot write {s3}/out. The store failed" in said
    assert "Nothing is lost" in said

    s3_line.mend()
    objects = fsspec.filesystem("s3", use_listings_cache=False)
    assert not objects.exists(f"{s3}/out/report.html")
    assert len(misclass.load(f"{s3}/out").predict(X)) == len(X)

    assert re.search(r"(\d+) of \1 units are done already", succeeds(*command).err)
    assert type(misclass.load(f"{s3}/out/earlier/1")) is misclass.ConstantClassifier
    assert not objects.glob(f"{s3}/**/.*")

    objects.pipe_file(f"{s3}/out/summary.json", b"mine")
    assert f"{s3}/out/summary.json would be replaced" in refusal(*command)
    assert "Cannot write s3://mistyped/out" in refusal(*command, "--out", "s3://mistyped/out")
    assert not objects.exists("mistyped")


def test_a_study_reads_its_own_table_from_a_store_and_writes_there():
    X, y = payments(60)
    memory = fsspec.filesystem("memory")
    memory.pipe_file("study/mine.csv", X.assign(label=y).to_csv(index=False).encode())
    options = {"methods": "adac2", "repeats": 1, "folds": 2, "negative_costs": [0.5], "rounds": 2, "jobs": 1}
    result = misclass.study("boosting", "memory://study/mine.csv:label", out="memory://study/out", **options)

    assert set(result.scores.dataset) == {"mine"}
    assert memory.isfile(result.report)
    names = {path.rpartition("/")[2] for path in memory.ls("study/out", detail=False)}
    assert names == {"figures", "report.html", "results", "scores.csv", "tables"}


# Each leads to no host but this machine, on a port that the test holds and does not listen on.
ADDRESSES = [
    "postgresql://ann:SECRET@127.0.0.1:PORT/loans",
    "postgresql://ann:SECRET/x y%zz@127.0.0.1:PORT/loans",
    "postgresql://ann:x@SECRET@127.0.0.1:PORT/loans",
    "postgresql://ann:x@SECRET/y?z=1@127.0.0.1:PORT/loans",
    "postgresql://ann:SECRET/loans",
    "postgresql://ann:SECRET@127.0.0.1:port/loans",
    "postgresql://127.0.0.1:PORT/loans?user=ann&password=SECRET",
    "postgresql://127.0.0.1:PORT/loans?password=x@SECRET",
    "postgresql://127.0.0.1:PORT/loans?pasword=SECRET",
    "postgresql+pscopg://ann:SECRET@127.0.0.1:PORT/loans",
    "postgresql:/ann:SECRET@127.0.0.1:PORT/loans",
    "postgresql//ann:SECRET@127.0.0.1:PORT/loans",
    " postgresql://ann:SECRET@127.0.0.1:PORT/loans",
    "ann:SECRET@127.0.0.1:PORT/loans",
    "jdbc:postgresql://127.0.0.1:PORT/loans?password=SECRET",
    "jdbc:sqlserver://127.0.0.1:PORT;user=ann;password=SECRET",
    "host=127.0.0.1 port=PORT password=SECRET",
    "mssql+pyodbc:///?odbc_connect=Driver={No Such Driver};PWD=SECRET",
    "ftp://ann:SECRET/x@127.0.0.1:PORT/loans.csv",
    "http://ann:SECRET@127.0.0.1:PORT/loans.csv",
    "http://127.0.0.1:PORT/loans.csv?key=SECRET",
]


@pytest.mark.parametrize("address", ADDRESSES)
def test_no_error_shows_a_password(address, closed_port):
    address = address.replace("SECRET", PASSWORD).replace("PORT", str(closed_port))
    printed = []
    for call in [
        lambda: misclass.compare(address, "label", query="SELECT 1"),
        lambda: misclass.compare(address, "label"),
        lambda: misclass.compare("table.csv", "label", address),
        lambda: misclass.compare("table.csv", "label", folds=address),
        lambda: misclass.load(address),
        lambda: misclass.study("boosting", {f"{address}:label": None}),
    ]:
        with pytest.raises(misclass.MisclassError) as caught:
            call()
        printed += traceback.format_exception(caught.value)
    assert_nowhere(PASSWORD, *printed)


def test_the_command_line_quotes_no_password(closed_port):
    address = f"postgresql://ann:{PASSWORD}@127.0.0.1:{closed_port}/loans"
    outcomes = [
        cli("export", "model", address, "--to", "sql"),
        cli("compare", f"--effort={address}"),
        cli("costs", "table.csv", "--target", "label", "--out", address),
    ]
    assert [outcome.code for outcome in outcomes] == [2, 2, 2]
    assert all("***" in outcome.err for outcome in outcomes[:2])
    assert "(postgresql://...)" in outcomes[2].err
    assert_nowhere(PASSWORD, *outcomes)
