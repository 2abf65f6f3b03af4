"""Declaring a dataclass field as an option, from which flags and checks follow."""

import argparse
import dataclasses
import math
import numbers
import types
import typing
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mrclassify.errors import InputError

_SHORT_FLAGS = {"runner": "-r", "jobconf": "-D"}


def option(
    default: Any,
    help: str,
    *,
    choices: Sequence[str] | None = None,
    between: tuple[float, float] | None = None,
    metavar: str | None = None,
) -> Any:
    """Also the flag ``--field-name``: a ``bool`` with a ``--no-`` form, a ``tuple`` repeatable."""
    metadata = {"help": help, "choices": choices, "between": between, "metavar": metavar}
    return dataclasses.field(default=default, metadata=metadata)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def flags(group: type) -> Iterator[tuple[dataclasses.Field[Any], dict[str, Any]]]:
    """Each option of a dataclass with its ``add_argument`` keywords. A flag not given parses as None."""
    for field in dataclasses.fields(group):
        kind = _value_type(field)
        keywords: dict[str, Any] = {"help": field.metadata["help"].replace("%", "%%"), "default": None}
        if kind is bool:
            keywords["action"] = argparse.BooleanOptionalAction
        else:
            keywords.update(choices=field.metadata["choices"], metavar=field.metadata["metavar"])
            keywords.update({"action": "append"} if kind is tuple else {"type": kind})
        yield field, keywords


def add_flags(add_argument: Callable[..., Any], group: type, only: str | None = None) -> None:
    for field, keywords in flags(group):
        if only not in (None, field.name):
            continue
        short = [_SHORT_FLAGS[field.name]] if field.name in _SHORT_FLAGS else []
        add_argument(*short, flag_of(field.name), dest=field.name, **keywords)


def given(arguments: argparse.Namespace, group: type) -> dict[str, Any]:
    """The options of ``group`` that the user set."""
    values = {field.name: getattr(arguments, field.name, None) for field in dataclasses.fields(group)}
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in values.items()
        if value is not None
    }


def check(options: Any) -> None:
    """Refuse a value of the wrong type, or outside its choices or its range."""
    for field in dataclasses.fields(options):
        value, flag = getattr(options, field.name), flag_of(field.name)
        choices, between = field.metadata["choices"], field.metadata["between"]
        if value is None:
            continue
        kind = _value_type(field)
        if not isinstance(value, {int: numbers.Integral, float: numbers.Real}.get(kind, kind)):
            raise InputError(f"{flag} is {value!r}; it must be of type {kind.__name__}.")
        if kind is float and not math.isfinite(value):
            raise InputError(f"{flag} is {value}; it must be a finite number.")
        if choices and value not in choices:
            raise InputError(f"{flag} is {value!r}; choose one of {', '.join(choices)}.")
        if between and not between[0] <= value <= between[1]:
            limit = "or more" if between[1] == float("inf") else f"to {between[1]:,}"
            raise InputError(f"{flag} is {value}; it must be {between[0]:,} {limit}.")


def _value_type(field: dataclasses.Field[Any]) -> Any:
    kind = typing.get_args(field.type)[0] if isinstance(field.type, types.UnionType) else field.type
    return typing.get_origin(kind) or kind
