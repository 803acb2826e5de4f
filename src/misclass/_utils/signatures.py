"""Giving a public function the signature and the docs of its options' model."""

import inspect
import textwrap
import typing
from collections.abc import Callable, Mapping
from functools import wraps
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union

from pydantic.fields import FieldInfo

from misclass._utils.options import Options, Usage
from misclass._utils.spelling import keyword
from misclass.errors import WrongTypeError, suggestion

Returned = TypeVar("Returned")

_LINE_WIDTH = 116


def takes_options(
    model: type[Options], defaults: Mapping[str, object] | None = None
) -> Callable[[Callable[..., Returned]], Callable[..., Returned]]:
    """List a model's fields by name as a function's keywords.

    The function declares and documents its positional parameters, and ends in `**options`. It receives those under the
    names of their fields. In its docstring, the line `**options` is replaced by the fields' descriptions.

    Parameters
    ----------
    model : type
        The options.
    defaults : dict, optional
        By field, where Python's default is not the command's.
    """

    def decorate(function: Callable[..., Returned]) -> Callable[..., Returned]:
        *declared, _ = inspect.signature(function).parameters.values()
        declared = [parameter.replace(annotation=parameter.empty) for parameter in declared]
        declared_names = {parameter.name for parameter in declared}
        fields = {name: field for name, field in model.model_fields.items() if keyword(name) not in declared_names}
        default_of = {name: _default(field) for name, field in fields.items()} | dict(defaults or {})
        keywords = [
            inspect.Parameter(keyword(name), inspect.Parameter.KEYWORD_ONLY, default=default_of[name])
            for name in fields
        ]
        signature = inspect.Signature([*declared, *keywords])

        @wraps(function)
        def with_options(*arguments: Any, **named: Any) -> Returned:
            if unknown := [name for name in named if name not in signature.parameters]:
                hint = suggestion(unknown[0], signature.parameters)
                raise WrongTypeError(f"{function.__name__} has no option {unknown[0]!r}{hint}.")
            given = signature.bind(*arguments, **named).arguments
            options = {name: given.pop(keyword(name)) for name in fields if keyword(name) in given}
            return function(**given, **{**(defaults or {}), **options})

        docs = "".join(_numpydoc_entry(name, field, default_of[name]) for name, field in fields.items())
        with_options.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("**options", docs.rstrip())
        with_options.__signature__ = signature  # type: ignore[attr-defined]
        return with_options

    return decorate


def value_type(field: FieldInfo) -> Any:
    """Give a field's type without its annotations and without None: `int` for `Count | None`."""
    annotation: Any = field.annotation
    while typing.get_origin(annotation) in (Union, UnionType, Annotated):
        annotation = next(argument for argument in typing.get_args(annotation) if argument is not NoneType)
    return annotation


def _default(field: FieldInfo) -> object:
    return None if field.is_required() or field.default == [] else field.default


def _numpydoc_entry(name: str, field: FieldInfo, default: object) -> str:
    annotation = value_type(field)
    type_name = Usage.of(field).python_type or annotation.__name__
    if typing.get_origin(annotation) is Literal:
        type_name = "{" + ", ".join(map(repr, typing.get_args(annotation))) + "}"
    ending = "optional" if default is None else f"default={default!r}"
    description = textwrap.fill(field.description or "", _LINE_WIDTH, initial_indent="    ", subsequent_indent="    ")
    return f"{keyword(name)} : {type_name}, {ending}\n{description}\n"
