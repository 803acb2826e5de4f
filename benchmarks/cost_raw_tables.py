"""The tables of the benchmark on raw tables, from its kept results."""

import pandas as pd
from scipy.stats import gmean

from benchmarks.cost_raw_problems import HALVES, TABLES, question_in_words
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown

PEER_TITLES = {"autogluon": "AutoGluon", "autogluon-bagged": "AutoGluon, bagged", "catboost": "CatBoost"}


def against(results: pd.DataFrame, peer: str) -> pd.DataFrame:
    """Give for each table `auto`'s cost and time over a peer's, and the peer's time, on the splits that both have."""
    ours, theirs = (results[results.contestant == contestant] for contestant in ("auto", peer))
    pairs = ours.merge(theirs, on=["table", "split", "digest"], suffixes=("", "_of_peer"))
    means = pairs.groupby("table").mean(numeric_only=True)
    return means.assign(cost=means.cost / means.cost_of_peer, seconds=means.seconds / means.seconds_of_peer)


def publish(results: pd.DataFrame) -> None:
    """Write the summary and the table of tables into the docs."""
    ours = results[results.contestant == "auto"].groupby("table").mean(numeric_only=True)
    each = pd.DataFrame({"class": map(question_in_words, TABLES)}, pd.Index(TABLES, name="table"))
    each["rows to train / test"] = ours.apply("{0.train_rows:,.0f} / {0.test_rows:,.0f}".format, axis=1)
    each["`auto`: cost (CPU s)"] = _with_seconds(ours.cost, ours.seconds, ".4g")

    summary = []
    for peer, title in PEER_TITLES.items():
        ratios = against(results, peer)
        column = f"over {title} (its CPU s)"
        each[column] = _with_seconds(ratios.cost, ratios.seconds_of_peer, ".2f").reindex(TABLES, fill_value="missing")
        summary.append(
            {
                "`auto` against": title,
                **{half: _mean_over(ratios.cost, tables) for half, tables in HALVES.items()},
                "all": _mean_over(ratios.cost, TABLES),
                "median": ratios.cost.median(),
                "worst": ratios.cost.max(),
                "dearer on": (ratios.cost > 1).sum(),
                "CPU time": _mean_over(ratios.seconds, TABLES),
            }
        )
    fill(BENCHMARKS_PAGE, "raw-summary", markdown(pd.DataFrame(summary)))
    fill(BENCHMARKS_PAGE, "raw-tables", markdown(each.reset_index()))


def _mean_over(ratios: pd.Series, tables: list[str]) -> str:
    """Write the geometric mean, and say so if it lacks some of the tables."""
    known = ratios.reindex(tables).dropna()
    if known.empty:
        return "missing"
    lacking = f" ({len(known)} of {len(tables)} tables)" if len(known) < len(tables) else ""
    return f"{gmean(known):.2f}{lacking}"


def _with_seconds(values: pd.Series, seconds: pd.Series, form: str) -> pd.Series:
    """Write each value with its CPU time."""
    return pd.Series({table: f"{value:{form}} ({seconds[table]:.0f})" for table, value in values.items()}, dtype=str)
