"""Checks the arguments of a public function against its annotations, before the function does any work.

The checks follow Python's duck typing: a NumPy integer is a whole number, and a generator is a list.
"""

import inspect
import os
import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import wraps
from numbers import Integral
from types import NoneType, UnionType
from typing import Any, ParamSpec, SupportsFloat, TypeVar, Union, get_args, get_origin

from topicbtg.data.errors import ArgumentError, InputError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_ABOUT_A_FLAG = re.compile(r"--([a-z-]+)(?= is )")
_WORDING: dict[Any, str] = {
    NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    os.PathLike: "a path",
    Mapping: "a dict of values by name",
    Sequence: "a list of {name}",
    Iterable: "a list of {name}",
}


def checks_arguments(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Makes a wrong type or value an InputError that names the argument. Quoted annotations are not checked."""
    parameters = inspect.signature(function).parameters

    @wraps(function)
    def checked(*positional: Parameters.args, **named: Parameters.kwargs) -> Result:
        for name, value in (*zip(parameters, positional, strict=False), *named.items()):
            if name in parameters and not _fits(value, annotation := parameters[name].annotation):
                raise InputError(f"{name} is {reprlib.repr(value)}; use {_wanted(name, annotation, value)}.")
        try:
            return function(*positional, **named)
        except InputError as error:
            # The checks of ranges are shared with the command line, so they speak of flags.
            flag = _ABOUT_A_FLAG.match(str(error))
            if not flag or (name := flag[1].replace("-", "_")) not in parameters:
                raise
            renamed = ArgumentError(f"{name}{str(error)[flag.end() :]} The command calls it {flag[0]}.")
            renamed.with_flag = str(error)
            raise renamed from None

    return checked


def _choices(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _kinds(annotation: Any) -> list[Any]:
    return [get_origin(choice) or choice for choice in _choices(annotation)]


def _fits(value: object, annotation: Any) -> bool:
    return any(_fits_one(value, choice) for choice in _choices(annotation))


def _fits_one(value: object, annotation: Any) -> bool:
    kind = get_origin(annotation) or annotation
    if kind is inspect.Parameter.empty or kind is Any or not isinstance(kind, type):
        return True
    if kind is bool:
        return hasattr(value, "__bool__") and not isinstance(value, Iterable)  # "no" would count as true
    if kind is int:
        return isinstance(value, Integral) or (hasattr(value, "__index__") and not getattr(value, "ndim", 0))
    if kind is float:
        return isinstance(value, SupportsFloat)
    if kind is Mapping:
        return hasattr(value, "items")
    if kind in (Sequence, Iterable):
        # Numbers and lines are checked where they are read, since a message there can say more.
        (item,) = get_args(annotation)
        if item is float:
            return True
        if not isinstance(value, Iterable) or isinstance(value, str | bytes):
            return False
        is_of_paths = os.PathLike in _kinds(item) and isinstance(value, Collection)
        return not is_of_paths or all(_fits(each, item) for each in value)
    if kind.__module__.startswith("topicbtg.") and not isinstance(value, type):
        return any(hasattr(value, name) for name in dir(kind) if not name.startswith("_"))
    return isinstance(value, kind)


def _wanted(name: str, annotation: Any, value: object) -> str:
    kinds = _kinds(annotation)
    if os.PathLike in kinds:
        return "a path or a list of paths" if Sequence in kinds else "a path"
    wordings = (_WORDING.get(kind) or f"a {getattr(kind, '__name__', kind)}" for kind in kinds)
    wanted = " or ".join(wordings).format(name=name)
    if isinstance(value, str) and (Sequence in kinds or Iterable in kinds):
        return f"{wanted}, not one string. Pass [text] or text.splitlines()"
    return f"{wanted}, not a list" if isinstance(value, list) else wanted
