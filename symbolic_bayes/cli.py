"""The ``symbolic-bayes`` command."""

import argparse
import io
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import sympy

import symbolic_bayes as sb

EXAMPLE = 'symbolic-bayes "Normal(0,1)" "Normal(2,1.5)" --priors 0.3 0.7'
LANGUAGES = "python, c, octave, r, maple, mathematica or latex"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        late = "CLASS" in message or "--explain: invalid" in message
        self.fail(2, f"{message}; write the classes first, as in {EXAMPLE}" if late else message)

    def fail(self, status: int, message: str) -> NoReturn:
        """Exit with one line, which names no cure that only Python has."""
        line = " ".join(message.split()).replace("normalize=True", "--normalize")
        self.exit(
            status, f"{self.prog}: {re.sub(r'(; give them)? with Problem.subs.*', '', line)}\n"
        )


def _parser() -> _Parser:
    parser = _Parser(
        prog="symbolic-bayes",
        description="Find the Bayes decision boundaries of some classes, and the Bayes error.",
        epilog=f"example: {EXAMPLE}",
    )
    add = parser.add_argument
    add(
        "classes",
        nargs="+",
        metavar="CLASS",
        help='a family such as "Gamma(2,1)", or a density in x',
    )
    add(
        "--priors",
        nargs="+",
        metavar="Q",
        help="one a class, such as 0.3, 1/3 or q; equal by default",
    )
    add("--labels", nargs="+", metavar="NAME", help="one a class; 0, 1, ... by default")
    add(
        "--loss",
        nargs="+",
        metavar="ROW",
        help="for each true class, the cost of each decision: 0,1 5,0",
    )
    add("--reject", metavar="COST", help="the cost of naming no class")
    add(
        "--normalize",
        action="store_true",
        help="rescale priors and formulas that do not add up to 1",
    )
    add("--digits", type=int, metavar="N", help="give the boundaries and the error to N digits")
    add(
        "--plot",
        type=Path,
        metavar="FILE",
        help="also draw the problem in a .png, .pdf or .svg file",
    )
    instead = parser.add_mutually_exclusive_group().add_argument
    forms = ["text", "markdown", "latex"]
    instead("--explain", nargs="?", const="text", choices=forms, help="print the derivation")
    instead("--export", metavar="LANGUAGE", help=f"print the rule in {LANGUAGES}")
    instead("--json", action="store_true", help="print the results as JSON")
    return parser


def _items(words: Sequence[str]) -> list[str]:
    """Split words at the commas, semicolons and spaces between numbers, so that "0.3,0.7" is two."""
    text = re.sub(r"[\[\]]", "", ",".join(words))
    return [item for item in re.split(r"[,;](?![^(]*\))|(?<=\d) +(?=[\d.])", text) if item.strip()]


def _problem(options: argparse.Namespace) -> sb.Problem:
    count = len(options.classes)
    given = options.labels and (
        options.labels if len(options.labels) == count else _items(options.labels)
    )
    labels = [label.strip() for label in given] if given else range(count)
    if len(labels) != count or len(set(labels)) != count:
        raise sb.InvalidInput(f"--labels needs {count} different names, one for each class")
    costs = _items(options.loss or [])
    return sb.Problem(
        dict(zip(labels, options.classes)),
        options.priors and _items(options.priors),
        loss=[costs[start : start + count] for start in range(0, len(costs), count)] or None,
        reject=options.reject,
        normalize=options.normalize,
    )


def _number(exact: sympy.Expr, digits: int) -> dict[str, str]:
    """A decimal is text too, since a JSON number would lose its digits and its smallest exponents."""
    return {"exact": str(exact)} | (
        {} if exact.free_symbols else {"decimal": str(sympy.N(exact, digits))}
    )


def _error(problem: sb.Problem, digits: int) -> dict[str, str]:
    """Return the error's digits or, in several dimensions where none can be promised, its estimate."""
    try:
        return {"decimal": str(problem.error_value(digits))}
    except sb.Undecided:
        if len(problem.variables) == 1:
            raise
        return dict(
            zip(("estimate", "standard_error"), map("{:.4g}".format, problem.error_estimate(1e-3)))
        )


def _results(problem: sb.Problem, digits: int) -> dict[str, Any]:
    def cells(case: Any) -> dict[str, Any]:
        return {
            "boundaries": [_number(point, digits) for point in case.boundaries],
            "winners": case.winners,
        }

    found: dict[str, Any] = {
        name: getattr(problem, name) for name in ("labels", "priors", "variables")
    }
    if problem.parameters:
        found["error"] = _number(problem.error, digits)
    else:
        found["error"] = _error(problem, digits)
        if "decimal" in found["error"]:
            found["error"] = {"exact": str(problem.error)} | found["error"]
    if "exact" in found["error"] and (problem.spec.loss or problem.spec.reject is not None):
        found["risk"] = _number(problem.risk, digits)
    if len(problem.variables) > 1:
        return found | {
            "regions": {str(label): region for label, region in problem.regions.items()}
        }
    if not problem.parameters:
        return found | cells(problem) | {"proved": problem.proved}
    cases = [
        {"condition": c.condition, **cells(c), "error": _number(c.error, digits)}
        for c in problem.cases
    ]
    return found | {"parameters": problem.parameters, "cases": cases}


def _decimals(problem: sb.Problem, digits: int) -> str:
    lines = [f"error = {problem.error_value(digits)!s}"]
    if len(problem.variables) == 1:
        lines[:0] = (
            f"boundary {k} = {sympy.N(x, digits)!s}" for k, x in enumerate(problem.boundaries, 1)
        )
    if problem.spec.loss or problem.spec.reject is not None:
        lines.append(f"risk = {sympy.N(problem.risk, digits)!s}")
    return "\n".join([f"To {digits} digits:", *lines])


def _output(problem: sb.Problem, options: argparse.Namespace) -> str:
    if options.export:
        return sb.export(problem, options.export)
    if options.explain:
        lesson = sb.explain(problem)
        return str(lesson) if options.explain == "text" else getattr(lesson, options.explain)()
    if options.json:
        results = _results(problem, 15 if options.digits is None else options.digits)
        return json.dumps(results, default=str, indent=2, ensure_ascii=False)
    if (
        len(problem.variables) == 1
    ):  # the table would only mention a failure, which needs an exit status
        _ = problem.cases if problem.parameters else problem.error_value()
    return repr(problem) + (
        "" if options.digits is None else f"\n\n{_decimals(problem, options.digits)}"
    )


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command. Bad input ends it with status 2, and a problem that cannot be solved with 1.

    >>> main(["Exponential(2)", "Exponential(1)", "--digits", "20"])
    class ...
    boundary 1 = 0.69314718055994530942
    error = 0.37500000000000000000
    """
    parser = _parser()
    words = sys.argv[1:] if arguments is None else arguments
    # With a space in front, "-x + 1" or "-1,0" is no option to argparse.
    options = parser.parse_args([re.sub(r"^-(?!-|h$)", " -", word) for word in words])
    if options.digits is not None and (options.export or options.explain):
        parser.error("--digits is for the table and for --json; leave it out")
    try:
        problem = _problem(options)
        text = _output(problem, options)
        if options.plot:
            from matplotlib.figure import Figure

            figure = Figure((8, 4.5), layout="constrained")
            sb.plot(problem, figure.subplots())
            figure.savefig(options.plot, dpi=200)
    except (ValueError, OSError) as error:
        parser.fail(2, str(error))
    except (sb.NoClosedForm, sb.Undecided) as error:
        parser.fail(1, str(error))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8"
        )  # a redirected Windows console has no ≤ or Vietnamese
    sys.stdout.write(text.rstrip("\n") + "\n")
