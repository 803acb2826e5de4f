from pathlib import Path

import fsspec
import pytest

from misclass import MisclassError
from misclass.papers.own_inputs import write_comparison_hashes, write_hashes
from misclass.params import Params
from tests.helpers import snapshot, write_problem
from tests.servers import PASSWORD, execute
from tests.user_modules import forget_user_modules


def hashes(**networks):
    forget_user_modules()
    settings = {"datasets": ["german", "table.csv:label"], "methods": ["bp", "mylab:MyModel"]} | networks
    write_hashes(Params.checked(networks=settings).requests(), Path("own"))
    return snapshot("own")


def changed(before, after):
    return {str(path) for path in after if after[path] != before[path]}


def test_each_edit_changes_only_the_file_of_the_stage_that_it_concerns(mylab):
    write_problem()
    first = hashes()
    mylab.write_text(f"# A comment.\n{mylab.read_text()}")
    assert changed(first, hashes(epochs=3)) == set()
    assert changed(first, hashes(drop="age")) == {"tables.json"}

    mylab.write_text(mylab.read_text().replace("/ 100", "/ 10"))
    second = hashes()
    assert changed(first, second) == {"networks-methods.json"}

    write_problem(seed=1)
    assert changed(second, hashes()) == {"tables.json"}


def test_an_absent_file_is_named():
    with pytest.raises(MisclassError, match=r"Cannot read table\.csv"):
        hashes()


def test_the_comparison_follows_its_settings_and_its_files_and_may_be_absent():
    def written(section):
        write_comparison_hashes(Params.checked(compare=section).compare, Path("compare.json"))
        return Path("compare.json").read_text()

    section = {"table": "table.csv", "target": "label", "costs": "costs.csv"}
    texts = [written(None), written(section)]
    for seed in (0, 1):
        write_problem(seed=seed)
        texts.append(written(section))
    texts.append(written(section | {"folds": 3}))

    assert len(set(texts)) == len(texts)
    assert written(section | {"folds": 3}) == texts[-1]


def comparison_hashes(table, **settings):
    section = {"table": table, "target": "label", "costs": "costs.csv", **settings}
    write_comparison_hashes(Params.checked(compare=section).compare, Path("compare.json"))
    return Path("compare.json").read_text()


def test_the_comparison_follows_the_rows_of_a_query_and_keeps_no_password(postgresql, postgresql_line):
    write_problem()
    execute(postgresql, "CREATE TABLE t AS SELECT 1.5 AS amount, 'a' AS label, NULL::date AS day")
    first = comparison_hashes(postgresql, query="SELECT * FROM t")
    assert comparison_hashes(postgresql, query="SELECT * FROM t") == first
    assert PASSWORD not in first

    execute(postgresql, "UPDATE t SET amount = 1.25")
    texts = [first, comparison_hashes(postgresql, query="SELECT * FROM t")]
    postgresql_line.cut()  # then nothing says that the rows are the same
    texts += [comparison_hashes(postgresql, query="SELECT * FROM t") for _ in range(2)]
    assert len(set(texts)) == 4


def test_the_comparison_follows_the_objects_of_a_folder():
    write_problem()
    texts = []
    for content in (b"one", b"one", b"two"):
        fsspec.filesystem("memory").pipe_file("followed/parts/a.parquet", content)
        texts.append(comparison_hashes("memory://followed/parts"))
    assert texts[0] == texts[1] != texts[2]
