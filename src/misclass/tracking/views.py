"""Saved views of the cells' run tables. MLflow's own view of a table shows no metric."""

import json

from misclass.tracking.lineage import EDITED_TAG
from misclass.tracking.links import plan_filter
from misclass.tracking.store import TrackingStore

ALL_RUNS = "costs"  # the view of a whole experiment; that of one plan is named by the plan's hash
# `cost` is a total for each fold in a study, but per row in a comparison. `cost_per_row` is the same in both.
_COLUMNS = ["metrics.`cost_per_row`", "metrics.`cost_ratio_to_bp`", f"tags.`{EDITED_TAG}`"]


def view_tag(view: str) -> str:
    """The experiment's tag in which MLflow's UI looks for a view."""
    return f"mlflow.sharedViewState.{view}"


def save_views(store: TrackingStore, experiment: str, plan: str) -> None:
    """Save the view of one plan's runs, and that of all the experiment's."""
    with store.session():
        for view, search in {plan: plan_filter(plan), ALL_RUNS: ""}.items():
            state = {"searchFilter": search, "selectedColumns": _COLUMNS}
            store.client.set_experiment_tag(experiment, view_tag(view), json.dumps(state))
