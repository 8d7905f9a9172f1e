"""Dataclasses that are cheap to define and to make, for the modules that `translate` imports.

`@dataclass(frozen=True)` compiles six methods for each class, which came to a seventh of the start-up, and its
instances take three times as long to make. A public class should still use it, since only mypy stops a change to a
record.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: Class) -> Class:
    """Makes a dataclass that is never changed, and that compares, hashes and prints by its fields."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # `dataclass` is slow to write one
    compared = [each.name for each in fields(dataclass(cls, repr=False, eq=False)) if each.compare]
    values = attrgetter(*compared)

    def equals(instance: Any, other: Any) -> Any:
        return values(instance) == values(other) if type(other) is type(instance) else NotImplemented

    for name, method in (
        ("__eq__", equals),
        ("__hash__", lambda each: hash(values(each))),
        ("__repr__", _repr),
    ):
        if name not in vars(cls):
            setattr(cls, name, method)
    return cls


def _repr(instance: Any) -> str:
    shown = (f"{each.name}={getattr(instance, each.name)!r}" for each in fields(instance) if each.repr)
    return f"{type(instance).__qualname__}({', '.join(shown)})"
