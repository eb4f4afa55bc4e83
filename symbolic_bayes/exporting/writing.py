"""Choose the form of a result and the writer of a language."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from sympy import Symbol

from ..errors import InvalidInput
from ..problem import Problem
from .languages import C, Python
from .names import legal_names, quoted
from .printer import CodePrinter
from .problems import rule_of_problem
from .scores import ScoreRule
from .systems import SYSTEMS
from .translation import Language
from .vectorised import Octave, R

if TYPE_CHECKING:
    from ..learning.discriminants import LinearDiscriminant

PROGRAMMING: dict[str, type[Language]] = {"python": Python, "c": C, "octave": Octave, "r": R}
LANGUAGES = (*PROGRAMMING, *SYSTEMS, "latex")
ALIASES = {"matlab": "octave", "py": "python", "wolfram": "mathematica", "tex": "latex"}


def export(result: "Problem | LinearDiscriminant", language: str) -> str:
    """Return a decision rule as source text that needs no library.

    Parameters
    ----------
    result : Problem or LinearDiscriminant
        The rule. A problem in whole vectors is exported in its sufficient statistic.
    language : str
        "python", "c", "octave" (or "matlab"), "r", "maple", "mathematica" or "latex".

    Returns
    -------
    str
        Code defines ``classify``, which gives the position of the class from 0, or -1 for none.
        Symbolic parameters follow the point as arguments, sorted by name, and on the line
        ``boundaries`` gives their closed forms.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> code = {}
    >>> exec(sb.export(sb.Problem(["Normal(0, 1)", "Normal(mu, 1)"]), "python"), code)
    >>> code["classify"](1.2, mu=2), code["boundaries"](mu=2)
    (1, [1.0])
    """
    name = str(language).strip().lower()
    name = ALIASES.get(name, name)
    if name not in LANGUAGES:
        raise InvalidInput(
            f"cannot export to {language!r:.40}; choose one of {', '.join(LANGUAGES)}"
        )
    rule = _rule_of(result)
    if name == "latex":
        lines = " \\\\\n".join(rule.equations())
        body = ["{\\allowdisplaybreaks", "\\begin{align*}", lines, "\\end{align*}}"]
        return "\n".join([f"% {rule.title}. Needs the package amsmath.", *body, ""])
    if name in SYSTEMS:
        names = legal_names([*rule.variables, *rule.parameters], SYSTEMS[name].is_free)
        return SYSTEMS[name](names).text(rule.definitions(), rule.notes() + _renamed(names))
    names = legal_names(rule.parameters, PROGRAMMING[name].is_free)
    program = rule.program(CodePrinter(names, rule.variables))
    return PROGRAMMING[name](program).text(rule.notes() + _coordinates(rule) + _renamed(names))


def _rule_of(result: object) -> ScoreRule:
    if isinstance(result, Problem):
        return rule_of_problem(result)
    from ..learning.discriminants import LinearDiscriminant
    from .discriminants import OneVsRestRule, PairwiseRule

    if not isinstance(result, LinearDiscriminant):
        raise InvalidInput(
            f"export takes a Problem or a LinearDiscriminant, but got {type(result).__name__}"
        )
    return PairwiseRule(result) if result.scheme == "pairwise" else OneVsRestRule(result)


def _coordinates(rule: ScoreRule) -> list[str]:
    if len(rule.variables) == 1:
        return []
    return ["The coordinates of x, in order:", *(f"  {quoted(x.name)}" for x in rule.variables)]


def _renamed(names: Mapping[Symbol, str]) -> list[str]:
    return [
        f"{name} stands for {quoted(symbol.name)}."
        for symbol, name in names.items()
        if name != symbol.name
    ]
