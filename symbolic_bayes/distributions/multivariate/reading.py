"""Moved."""

from typing import Any

from .. import reading
from .recognition import recognised

CONSTRUCTORS = reading.constructors()


def read_class(item: Any, variables: Any) -> Any:
    from importlib import import_module

    find = import_module("symbolic_bayes._solvers.space.formula_mass").formula_mass
    return recognised(reading.read_class(item), variables or (), find)
