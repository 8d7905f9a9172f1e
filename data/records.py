"""Dataclasses that are cheap to define and to make, for the modules that `translate` imports.

`@dataclass(frozen=True)` compiles six methods for each class, which came to a seventh of the start-up, and its
instances take three times as long to make. A public class should still use it, since only mypy stops a change to a
record.
"""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: Class) -> Class:
    """Makes a dataclass that is never changed, and that compares, hashes and prints by its fields."""
    for name, method in (("__eq__", _equals), ("__hash__", _hash), ("__repr__", _repr)):
        if name not in vars(cls):
            setattr(cls, name, method)
    cls.__doc__ = cls.__doc__ or cls.__name__  # `dataclass` is slow to write one
    dataclass(cls, repr=False, eq=False)
    return cls


def _values(instance: Any) -> tuple[Any, ...]:
    return tuple(getattr(instance, each.name) for each in fields(instance) if each.compare)


def _equals(instance: Any, other: Any) -> Any:
    return _values(instance) == _values(other) if type(other) is type(instance) else NotImplemented


def _hash(instance: Any) -> int:
    return hash(_values(instance))


def _repr(instance: Any) -> str:
    shown = (f"{each.name}={getattr(instance, each.name)!r}" for each in fields(instance) if each.repr)
    return f"{type(instance).__qualname__}({', '.join(shown)})"
