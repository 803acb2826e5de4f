"""The deployments of `make up`: their forms, their labels, and what they keep across a restart."""

from typing import Any

from prefect import Flow, get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.types.entrypoint import EntrypointType

from flows import API_URL_FILE, edits
from flows.compare import compare
from flows.edits import Parameters
from flows.monitor import monitor
from flows.passwords import NO_PASSWORD
from flows.study import boosting, networks
from misclass.errors import MisclassError
from misclass.estimators.registry import all_methods
from misclass.params import Params
from misclass.workflows.options import EvaluateSection

DEPLOYMENT_NAME = "misclass"  # users' scripts and stored schedules know each deployment as FLOW/misclass
_DEFAULTS_FILE = API_URL_FILE.with_name("defaults.json")
_PARAMS_SLUG = "from-params"  # marks the schedule that params.yaml gives, and replaces at each start


def deployments(params: Params) -> list[RunnerDeployment]:
    """Make the deployments. Serving replaces those on the server, so what was edited there is read back first."""
    defaults = _defaults(params)
    earlier_defaults = edits.read_defaults(_DEFAULTS_FILE)
    cron_of_flow = {monitor.name: params.evaluate.schedule if params.evaluate else None}

    made = []
    flow: Flow
    for flow in (networks, boosting, compare, monitor):
        stored = _read_deployment(flow)
        parameters = defaults[flow.name]
        if stored is not None and flow.name in earlier_defaults:
            parameters = edits.merge_edits(parameters, earlier_defaults[flow.name], stored.parameters)
            if replaced := edits.replaced_edits(parameters, earlier_defaults[flow.name], stored.parameters):
                print(f"{flow.name} loses its form's edits to what has changed in params.yaml: {', '.join(replaced)}.")
        if edited := list(edits.differences(parameters, defaults[flow.name])):
            print(f"{flow.name} keeps what was edited in its form, in place of params.yaml: {', '.join(edited)}.")
        made.append(_deployment(flow, parameters, stored, cron_of_flow.get(flow.name)))

    for deployment in made:
        deployment.apply()
    # Only now: after a crash in between, the server's old defaults would otherwise look like edits.
    edits.write_defaults(_DEFAULTS_FILE, defaults)
    return made


def _defaults(params: Params) -> dict[str, Parameters]:
    sections = params.model_dump(mode="json", exclude_none=True)
    common = {"run": sections["run"], "seed": params.seed}
    defaults = {
        networks.name: common | {"profile": params.profile, "settings": sections["networks"]},
        boosting.name: common | {"profile": params.profile, "settings": sections["boosting"]},
        compare.name: dict(common),
        monitor.name: common | {"comparison": sections.get("compare"), "decide": sections.get("predict")},
    }
    if params.compare:
        defaults[compare.name]["settings"] = sections["compare"]
    if params.evaluate:
        settings = {name: value for name, value in sections["evaluate"].items() if name in EvaluateSection.model_fields}
        defaults[monitor.name] |= {"settings": settings, "retrain": params.evaluate.retrain}
    return defaults


def _deployment(flow: Flow, parameters: Parameters, stored: DeploymentResponse | None, cron: str | None) -> Any:
    schedules: list[Any] = [_schedule_from_params(cron)] if cron else []
    settable_fields = set(DeploymentScheduleCreate.model_fields)
    for schedule in stored.schedules if stored else []:
        if schedule.slug != _PARAMS_SLUG:
            schedules.append(DeploymentScheduleCreate(**schedule.model_dump(include=settable_fields)))

    deployment: Any = flow.to_deployment(
        DEPLOYMENT_NAME,
        description=(flow.description or "").partition("\n")[0],
        tags=list(dict.fromkeys([flow.name, *(stored.tags if stored else [])])),
        schedules=schedules,
        paused=stored.paused if stored else False,
        concurrency_limit=stored.global_concurrency_limit.limit if stored and stored.global_concurrency_limit else None,
        parameters=parameters,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    schema = deployment._parameter_openapi_schema  # noqa: SLF001  # Prefect has no public way to shape a form
    for fields in [schema.properties, *(section.get("properties", {}) for section in schema.definitions.values())]:
        _shape_form(fields)
    return deployment


def _shape_form(fields: dict[str, dict[str, Any]]) -> None:
    if "methods" in fields:  # the settings cannot name them without importing them all
        fields["methods"]["anyOf"] = _method_choices()
    for field in fields.values():
        field.update(NO_PASSWORD)
        # The form of a new schedule would fill in these nulls, and that section would then override the deployment's.
        if "default" in field and field["default"] is None:
            del field["default"]


def _method_choices() -> list[dict[str, Any]]:
    """The form's ways to give `methods`. The second is for `all` and `module:Name`."""
    return [
        {"title": "Choose", "type": "array", "items": {"type": "string", "enum": list(all_methods())}, "minItems": 1},
        {"title": "Type", "type": "array", "items": {"type": "string"}, "minItems": 1},
        {"title": "Default", "type": "null"},
    ]


def _schedule_from_params(cron: str) -> DeploymentScheduleCreate:
    try:
        return DeploymentScheduleCreate(schedule=CronSchedule(cron=cron), slug=_PARAMS_SLUG)
    except ValueError:
        raise MisclassError(
            f"evaluate.schedule is {cron!r}, which is no cron line. Write one such as '0 6 * * 1', for Mondays at 6."
        ) from None


def _read_deployment(flow: Flow) -> DeploymentResponse | None:
    try:
        with get_client(sync_client=True) as client:
            return client.read_deployment_by_name(f"{flow.name}/{DEPLOYMENT_NAME}")
    except ObjectNotFound:
        return None
