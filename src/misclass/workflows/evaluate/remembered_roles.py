"""Giving a table's columns the roles that they had in the model's comparison, without being asked."""

from dataclasses import replace

import pandas as pd

from misclass._utils.names import NOT_FOUND, positions
from misclass._utils.spelling import option
from misclass.data.identifiers import as_ids
from misclass.data.propensities import as_propensities
from misclass.data.roles import Roles, as_times, values_of
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.io.parsing.notation import Notation
from misclass.io.schema import DATE
from misclass.io.typed_frames import read_frame


def add_remembered_roles(
    roles: Roles, model: CostClassifier, table: pd.DataFrame, notation: Notation
) -> tuple[Roles, list[str]]:
    """Add the roles that the model remembers, where the table has their columns and the user named no others.

    Returns
    -------
    roles : Roles
        With a value for each row in each added role.
    notes : list of str
        Which columns are used. One that cannot be, as for its gaps, is no error, since nobody asked for it.
    """
    notes = []
    for role, name in model.role_columns_.items():
        if role in roles.given or positions([name], table.columns) == [NOT_FOUND]:
            continue
        try:
            roles = replace(roles, **{role: _read_role(role, name, model, table, notation)})
            notes.append(f"As in the model's comparison, {option(role, name)} is used.")
        except MisclassError as error:
            notes.append(f"The model's comparison had {option(role, name)}, which cannot be used here. {error}")
    return roles, notes


def _read_role(role: str, name: str, model: CostClassifier, table: pd.DataFrame, notation: Notation) -> pd.Series:
    is_required = model.todays_rule_ is None  # a row that was declined has no number and no date
    values = values_of(table, name, role, model.actions_ if role == "taken" else (), is_required)
    if role == "propensity":
        as_propensities(values)
    if role != "time":
        return as_ids(values) if role == "id" else values

    for trained_name, column in model.schema_.columns.items():
        if column.type == DATE and positions([name], [trained_name]) != [NOT_FOUND]:  # training knew their notation
            schema = model.schema_.of_columns([trained_name])
            dates = read_frame(values.to_frame(trained_name), schema, delimiter=",", notation=notation)  # as a file
            values = values_of(dates, trained_name, role, is_required=is_required)
    return as_times(values, notation)
