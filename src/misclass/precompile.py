"""`python -m misclass.precompile`: compile the usual kernels ahead of time, on two cores.

Otherwise the first fit waits for them, and each worker compiles its own copy.
"""

from concurrent.futures import ProcessPoolExecutor

from misclass._utils.processes import collect_garbage_less

# One list for each core. They share no kernels, and take about equally long to compile.
_METHODS = [["soft-ensemble", "smote", "min-risk-network", "min-risk-forest"], ["adac2", "min-risk-gbdt"]]
_ROWS = 300


def _fit_and_predict(methods: list[str]) -> None:
    collect_garbage_less()
    import numpy as np
    import pandas as pd

    from misclass.estimators.registry import make_classifier

    rng = np.random.default_rng(0)
    X = pd.DataFrame({"number": rng.normal(size=_ROWS), "category": rng.choice(["a", "b", "c"], _ROWS)})
    y = (X.number + rng.normal(size=_ROWS) > 1).astype(int)
    for method in methods:
        make_classifier(method, {0: {1: 1}, 1: {0: 5}}, random_state=0).fit(X, y).predict(X)


if __name__ == "__main__":
    with ProcessPoolExecutor(len(_METHODS)) as pool:
        list(pool.map(_fit_and_predict, _METHODS))
