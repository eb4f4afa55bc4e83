"""Read what a user gives as a rule. A higher layer registers its own kinds with ``read_rule``."""

import re
from collections.abc import Callable, Hashable, Mapping, Set
from functools import partial, singledispatch

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from .._exact.containers import ByCase
from .._exact.forms import without_floats
from .._inputs.foreign import is_instance
from .._inputs.numbers import exact
from .._inputs.symbols import in_symbols, read_condition
from .._numerics.doubles import Doubles
from .._solvers.conditions import as_condition
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import domain_of
from ..errors import InvalidInput
from .rules import GivenRule, certain

COORDINATE_NAME = re.compile(r"[xyzXYZ]|x[0-9]+")  # a slip for a variable, and so no new parameter
MAX_STEPS = 500  # of a Range with gaps; each point is a condition, and a hundred take seconds


@singledispatch
def read_rule(given: object, spec: ProblemSpec) -> GivenRule:
    """Return any kind of rule as one for the points and the labels of a problem."""
    if is_instance(given, "sklearn.base", "BaseEstimator"):
        from .scikit import read_model

        return read_model(given, spec)
    if isinstance(given, Mapping):
        decisions = [spec.decision_index(label) for label in given]
        conditions = [_users_condition(region, spec) for region in given.values()]
        return GivenRule(certain(decisions), conditions, needs_check=True)
    if isinstance(given, str | bool | Set | sympy.Set | Boolean | ByCase):
        if len(spec.labels) != 2:
            raise InvalidInput(
                f"one condition tells two classes apart, not {len(spec.labels)}; give a mapping "
                "from each label to its condition"
            )
        condition = _users_condition(given, spec)
        return GivenRule(
            certain([0, 1]), [~condition, condition], needs_check=bool(domain_of(condition))
        )
    if callable(given) and not isinstance(given, type | sympy.Basic):
        locate = partial(_decisions_of, given, spec)
        return GivenRule(certain(range(len(spec.decisions))), locate=locate)
    raise InvalidInput(
        "a rule is a condition such as 'x > 1.5', a mapping from label to condition, a Problem, a "
        f"fitted classifier or a function of an array of points, not {given!r:.80}"
    )


def _users_condition(given: object, spec: ProblemSpec) -> Boolean:
    """Read a condition or a set, and refuse a name that can only be a slip for a variable."""
    known = {*spec.variables, *spec.all_symbols}
    if isinstance(given, Set):
        given = sympy.FiniteSet(*(exact(value, "a member of a set") for value in given))
    if isinstance(given, sympy.Set | ByCase):
        _check_steps(given)
        return in_symbols(as_condition(without_floats(given), spec.variables, spec), known)
    if spec.is_vector_form:  # the name of the vector also labels its entries
        return read_condition(given, spec.all_symbols, "a rule")
    for axis, x in enumerate(spec.variables):
        if isinstance(given, str) and not x.name.isidentifier() and x.name in given:
            raise InvalidInput(
                f"the name {x.name!r} cannot stand in text; write the rule in SymPy, as in "
                f"problem.variables[{axis}] > 0"
            )
    condition = read_condition(given, known, "a rule")
    for relation in condition.atoms(Relational):
        new = sorted(symbol.name for symbol in relation.free_symbols - known)
        slips = list(filter(COORDINATE_NAME.fullmatch, new))
        if slips or (new and not relation.has(*spec.variables)):
            raise InvalidInput(
                f"the rule speaks of {', '.join(slips or new)}, but the variables of this problem "
                f"are {[x.name for x in spec.variables]!r:.200}; use those"
            )
    return condition


def _check_steps(region: sympy.Basic) -> None:
    for run in region.atoms(sympy.Range):
        if abs(run.step) != 1 and not run.free_symbols and run.size > MAX_STEPS:
            raise InvalidInput(
                f"the set {run} has more than {MAX_STEPS} separate points; end it sooner, or give "
                "the rule as a function of an array of points"
            )


def _decisions_of(
    function: Callable[[Doubles], object], spec: ProblemSpec, columns: Doubles
) -> NDArray[np.intp]:
    """Call a user's function on rows like those of ``sample``, and read the labels it returns."""
    rows = columns.T.astype(np.int64 if spec.classes[0].discrete else float, order="C")
    try:
        answers = np.asarray(function(rows))
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as failure:
        raise InvalidInput(
            f"the rule failed on an array of shape {rows.shape} ({failure}); it must take a row "
            "for each point, and return a label for each"
        ) from failure
    if answers.shape not in ((len(rows),), (len(rows), 1)):
        raise InvalidInput(
            f"the rule returned shape {answers.shape} for points of shape {rows.shape}; it must "
            "return one label for each row"
        )
    are_truths = answers.dtype == bool and len(spec.labels) == 2
    if are_truths and not all(isinstance(label, bool | np.bool_) for label in spec.labels):
        return answers.ravel().astype(np.intp)
    return indices_of(answers, spec.decision_index)


def indices_of(labels: np.ndarray, index_of: Callable[[Hashable], int]) -> NDArray[np.intp]:
    """Return the index of each label in an array."""
    listed = labels.ravel().tolist()
    indices = {label: index_of(label) for label in dict.fromkeys(listed)}
    return np.fromiter(map(indices.__getitem__, listed), np.intp, len(listed))
