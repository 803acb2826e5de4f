"""The plan of a whole study: each variant's own units, merged so that nothing is computed twice."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from misclass.papers.data import Prepared
from misclass.papers.manifest import Manifest
from misclass.papers.options import StudyRequest
from misclass.papers.planner import Planner
from misclass.papers.registry.plans import planner_for
from misclass.papers.variants import Variant, main_variant, variant_name, variants_of
from misclass.runner.units import Task, Unit


class VariantPlan(NamedTuple):
    """A variant, with the units that it would have as a study of its own."""

    variant: Variant
    planner: Planner
    units: list[Unit]
    manifest: Manifest


@dataclass
class StudyPlan:
    """What a study computes, and how its evaluation finds that.

    Attributes
    ----------
    variants : list of VariantPlan
        One, if nothing is varied.
    units : list of Unit
        What the workers get. Together they give every result of every variant once.
    manifest : Manifest
        That of the reading which is reported in full, with those of all variants in it.
    """

    variants: list[VariantPlan]
    units: list[Unit]
    manifest: Manifest


def plan_study(request: StudyRequest, data_of_variants: list[Prepared]) -> StudyPlan:
    """Plan each of `variants_of(request)` on its data."""
    variants = variants_of(request)
    plans = []
    for variant, prepared in zip(variants, data_of_variants, strict=True):
        planner = planner_for(variant.request)
        units = planner.plan(prepared.datasets)
        manifest = replace(planner.manifest(units, prepared), varied=variant.varied)
        plans.append(VariantPlan(variant, planner, units, manifest))

    main = plans[main_variant(request, variants)]
    if not any(variant.varied for variant in variants):
        return StudyPlan(plans, main.units, main.manifest)
    manifest = replace(
        main.manifest,
        readings=[plan.manifest for plan in plans if plan.variant.is_reading],
        experiments=[plan.manifest for plan in plans if not plan.variant.is_reading],
    )
    return StudyPlan(plans, _merged_units(plans), manifest)


def _merged_units(plans: list[VariantPlan]) -> list[Unit]:
    """Put the tasks of variants that share work into one unit, and leave out those that another variant has."""
    shared = plans[0].planner.shared_settings

    def shared_values(plan: VariantPlan) -> list[object]:
        return [getattr(plan.planner.settings, setting) for setting in shared]

    first_units: dict[str, Unit] = {}
    tasks: dict[str, list[Task]] = defaultdict(list)
    planned_keys = set()
    for plan in sorted(plans, key=shared_values, reverse=True):
        apart = {setting: value for setting, value in plan.variant.varied.items() if setting not in shared}
        suffix = variant_name(apart) if plan.variant.is_reading else f"{variant_name(apart)} (experiment)"
        for unit in plan.units:
            name = f"{unit.name} {suffix}".strip()
            first_units.setdefault(name, unit)
            tasks[name] += [
                task for task, key in zip(unit.work.tasks, unit.keys, strict=True) if key not in planned_keys
            ]
            planned_keys.update(unit.keys)

    return [
        replace(unit, name=name, work=replace(unit.work, tasks=tasks[name]))
        for name, unit in first_units.items()
        if tasks[name]
    ]
