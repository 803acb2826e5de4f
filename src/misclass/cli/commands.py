"""Making a command from the model of its options."""

import inspect
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator
from pydantic.fields import FieldInfo
from typer import Argument, Option

from misclass._utils.options import BETWEEN_COMMAS, Options, Usage
from misclass._utils.signatures import value_type
from misclass._utils.spelling import flag

Command = Callable[..., None]


def command(
    model: type[Options], arguments: Collection[str] = (), required: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Turn a function of checked options into one that Typer can make a command of.

    Parameters
    ----------
    model : type
        Each of its fields becomes a flag.
    arguments : collection of str
        The fields that are given by position instead.
    required : collection of str
        Flags that the command needs, although Python does not.
    """

    def decorate(function: Command) -> Command:
        fields = model.model_fields

        def run(**values: Any) -> None:
            function(model.checked(**{name: _stated(fields[name], value) for name, value in values.items()}))

        run.__name__, run.__doc__ = function.__name__, function.__doc__
        run.__signature__ = _signature(fields, arguments, required)  # type: ignore[attr-defined]
        return run

    return decorate


def _signature(
    fields: Mapping[str, FieldInfo], arguments: Collection[str], required: Collection[str]
) -> inspect.Signature:
    parameters = []
    for name in dict.fromkeys([*arguments, *required, *fields]):
        field = fields[name]
        annotation, info = _typer_type(field), _typer_info(name, field, is_argument=name in arguments)
        default = None if isinstance(field.default, list) else field.default
        if field.is_required() or name in required:
            default = inspect.Parameter.empty
        parameters.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[annotation, info]
            )
        )
    return inspect.Signature(parameters)


def _typer_type(field: FieldInfo) -> Any:
    """Give what Typer parses a value as. All that is not plain reaches the model as text."""
    annotation = value_type(field)
    if typing.get_origin(annotation) is list:
        return list[str]
    has_own_parser = any(isinstance(item, BeforeValidator) for item in field.metadata)
    is_plain = annotation in (bool, int, float) or typing.get_origin(annotation) is Literal
    return annotation if is_plain and not has_own_parser else str


def _typer_info(name: str, field: FieldInfo, is_argument: bool) -> object:
    usage, annotation = Usage.of(field), value_type(field)
    explanation = field.description or ""
    if is_argument:
        return Argument(metavar=usage.metavar, help=explanation)

    spelling = flag(name)
    if annotation is bool and field.default is not False:
        spelling += f"/{flag(f'no_{name}')}"
    if typing.get_origin(annotation) is list and BETWEEN_COMMAS not in field.metadata:
        explanation += " Repeatable."
    metavar = usage.metavar or ("N" if annotation in (int, float) else None)
    return Option(spelling, metavar=metavar, help=explanation, rich_help_panel=usage.panel, envvar=usage.variable)


def _stated(field: FieldInfo, value: object) -> object:
    """Let `--drop a --drop b,c` mean `--drop a,b,c`. Give None for a flag that was left at its default."""
    if not isinstance(value, list | tuple):
        return None if value == field.default else value
    if not value:
        return None
    return ",".join(value) if BETWEEN_COMMAS in field.metadata else list(value)
