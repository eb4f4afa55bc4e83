"""A decision rule as source text: code that stands alone, or exact formulas."""

from typing import Any

from ..errors import InvalidInput
from ..problem import Problem
from .algebra import SYSTEMS
from .doubles import Doubles
from .languages import PROGRAMMING
from .names import legal_names, quoted
from .problems import BayesRule
from .rule import Rule

__all__ = ["export"]
LANGUAGES = (*PROGRAMMING, *SYSTEMS, "latex")
ALIASES = {"matlab": "octave", "py": "python", "wolfram": "mathematica", "tex": "latex"}


def export(result: Any, language: str) -> str:
    """Return source text in "python", "c", "octave" (or "matlab"), "r", "maple", "mathematica" or "latex".

    Code defines ``classify``, which gives the position of the class from 0. Symbolic parameters follow
    the point as arguments, sorted by name, and ``boundaries`` gives their closed forms.

    >>> import symbolic_bayes as sb
    >>> code = {}
    >>> exec(sb.export(sb.Problem(["Normal(0, 1)", "Normal(mu, 1)"]), "python"), code)
    >>> code["classify"](1.2, mu=2), code["boundaries"](mu=2)
    (1, [1.0])
    """
    name = str(language).strip().lower()
    if (name := ALIASES.get(name, name)) not in LANGUAGES:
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
    source = "\n".join(rule.program(Doubles(names, rule.variables)))
    return PROGRAMMING[name](source).text(rule.notes() + _coordinates(rule) + _renamed(names))


def _rule_of(result: Any) -> Rule:
    if isinstance(result, Problem):
        if getattr(result, "model", None) != "kde":
            return BayesRule(result)
        from .kernels import KernelRule

        return KernelRule(result)
    from .discriminants import Largest, LinearDiscriminant, Voting

    if not isinstance(result, LinearDiscriminant):
        raise InvalidInput(
            f"export takes a Problem or a LinearDiscriminant, but got {type(result).__name__}"
        )
    return Voting(result) if result.scheme == "pairwise" else Largest(result)


def _coordinates(rule: Rule) -> list[str]:
    if len(rule.variables) == 1:
        return []
    return [
        "The coordinates of x, in order:",
        *(f"  {quoted(symbol.name)}" for symbol in rule.variables),
    ]


def _renamed(names: dict[Any, str]) -> list[str]:
    return [
        f"{name} stands for {quoted(symbol.name)}."
        for symbol, name in names.items()
        if name != symbol.name
    ]
