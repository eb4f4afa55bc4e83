"""The ``symbolic-bayes`` command."""

import argparse
import io
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import sympy
from sympy import Expr

import symbolic_bayes as sb

from ._numerics import bits_for
from ._numerics.status import Status
from ._solvers.line.solution import Case
from ._solvers.reporting import reported_error
from ._solvers.solution import DEFAULT_DIGITS

EXAMPLE = 'symbolic-bayes "Normal(0,1)" "Normal(2,1.5)" --priors 0.3 0.7'
CLASSES_FIRST = f"write the classes first, as in {EXAMPLE}"
LANGUAGES = "python, c, octave, r, maple, mathematica or latex"
HANDOUTS = "text", "markdown", "latex"
NOT_FOR_A_RULE = {"export", "json", "digits"}
BAD_INPUT, UNSOLVED = 2, 1  # exit statuses
Json = dict[str, object]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.fail(BAD_INPUT, message)

    def fail(self, status: int, message: str) -> NoReturn:
        """Exit with one line."""
        self.exit(status, f"{self.prog}: {' '.join(message.split())}\n")


def _handout(word: str) -> str:
    if word not in HANDOUTS:
        raise argparse.ArgumentTypeError(f"choose one of {', '.join(HANDOUTS)}; {CLASSES_FIRST}")
    return word


def _parser() -> _Parser:
    parser = _Parser(
        prog="symbolic-bayes",
        description="Find the Bayes decision boundaries of some classes, and the Bayes error.",
        epilog=f"example: {EXAMPLE}",
    )
    add = parser.add_argument
    add("classes", nargs="*", metavar="CLASS", help='such as "Gamma(2,1)", or a density in x')
    add("--priors", nargs="+", metavar="Q", help="such as 0.3, 1/3 or q; equal by default")
    add("--labels", nargs="+", metavar="NAME", help="one a class; 0, 1, ... by default")
    add("--loss", nargs="+", metavar="ROW", help="a row for each true class, such as 0,1 5,0")
    add("--reject", metavar="COST", help="the cost of naming no class")
    add("--assume", nargs="+", metavar="RELATION", help='what holds of the symbols: "a < b"')
    add("--subs", nargs="+", metavar="NAME=VALUE", help="values for symbols")
    add("--normalize", action="store_true", help="rescale what does not add up to 1")
    add("--digits", type=int, metavar="N", help="give the boundaries and the error to N digits")
    add("--plot", type=Path, metavar="FILE", help="also draw it, as .png, .pdf or .svg")
    rule = parser.add_mutually_exclusive_group().add_argument
    rule("--rule", metavar="CONDITION", help='judge the rule that names the second class: "x > 1"')
    rule("--best-linear", action="store_true", help="judge the best cut-off or hyperplane")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead(
        "--explain",
        nargs="?",
        const="text",
        type=_handout,
        metavar="|".join(HANDOUTS),
        help="print the derivation",
    )
    instead("--export", metavar="LANGUAGE", help=f"print the rule in {LANGUAGES}")
    instead("--json", action="store_true", help="print the results as JSON")
    instead("--maple", metavar="FILE", help="run a Maple worksheet; - is the standard input")
    return parser


def _items(words: Sequence[str]) -> list[str]:
    """Split words at commas, semicolons and spaces between numbers, so that "0.3,0.7" is two."""
    text = re.sub(r"[\[\]]", "", ",".join(words))
    return [item for item in re.split(r"[,;](?![^(]*\))|(?<=\d) +(?=[\d.])", text) if item.strip()]


def _labels(words: Sequence[str] | None, count: int) -> Sequence[str | int]:
    if words is None:
        return range(count)
    labels = [label.strip() for label in (words if len(words) == count else _items(words))]
    if len(labels) != count or len(set(labels)) != count:
        raise sb.InvalidInput(f"--labels needs {count} different names, one for each class")
    return labels


def _values(words: Sequence[str]) -> list[tuple[str, str]]:
    pairs = [item.partition("=") for item in _items(words)]
    if not all(sign for _, sign, _ in pairs):
        raise sb.InvalidInput("--subs takes names with their values, such as m=2 s=1.5")
    return [(name.strip(), value) for name, _, value in pairs]


def _problem(options: argparse.Namespace, normalize: bool) -> sb.Problem:
    count, costs = len(options.classes), _items(options.loss or [])
    problem = sb.Problem(
        dict(zip(_labels(options.labels, count), options.classes)),
        options.priors and _items(options.priors),
        loss=[costs[start : start + count] for start in range(0, len(costs), count)] or None,
        reject=options.reject,
        assume=options.assume,
        normalize=normalize,
    )
    return problem.subs(_values(options.subs)) if options.subs else problem


def _read_problem(options: argparse.Namespace) -> sb.Problem:
    """Build the problem. If rescaling would mend a refusal, name the option that does it."""
    try:
        return _problem(options, options.normalize)
    except sb.InvalidInput as refusal:
        try:
            _problem(options, normalize=True)
        except (sb.InvalidInput, sb.NoClosedForm, sb.Undecided):
            raise refusal from None
        raise sb.InvalidInput(f"{refusal} (here that is --normalize)") from None


def _number(exact: Expr, digits: int) -> Json:
    """A decimal is text too, as a JSON number would lose its digits and its smallest exponents."""
    if exact.free_symbols:
        return {"exact": str(exact)}
    return {"exact": str(exact), "decimal": str(sympy.N(exact, digits))}


def _error(problem: sb.Problem, digits: int | None) -> Json:
    """Return the error to the digits asked for. If none are, it may be an estimate."""
    if problem.parameters:
        return {"exact": str(problem.error)}
    if digits is not None:
        value = problem.error_value(digits)
    else:
        reported = reported_error(problem.solution)
        value = reported.value
        if reported.is_estimate:
            return {
                "estimate": f"{float(value):.4g}",
                "standard_error": f"{reported.standard_error:.4g}",
            }
    return {"exact": str(problem.error), "decimal": str(value)}


def _cells(case: Case | sb.Problem, digits: int) -> Json:
    boundaries = [_number(point, digits) for point in case.boundaries]
    return {"boundaries": boundaries, "winners": case.winners}


def _results(problem: sb.Problem, digits: int | None) -> Json:
    error = _error(problem, digits)
    digits = digits or DEFAULT_DIGITS
    found: Json = {
        "labels": problem.labels,
        "priors": problem.priors,
        "variables": problem.variables,
        "error": error,
        "status": problem.status if "exact" in error else Status.ESTIMATED,
        "method": problem.method if "exact" in error else "simulation",
    }
    if "exact" in error and not problem.spec.costs.is_plain:
        found["risk"] = _number(problem.risk, digits)
    if problem.parameters:
        found["parameters"] = problem.parameters
    line = problem.solution.line
    if line is None:
        found["regions"] = {str(label): region for label, region in problem.regions.items()}
    elif problem.parameters:
        found["cases"] = [
            {
                "condition": case.condition,
                **_cells(case, digits),
                "error": _number(case.error, digits),
            }
            for case in line.cases
        ]
    else:
        found |= _cells(problem, digits) | {"proved": problem.proved}
    return found


def _decimals(problem: sb.Problem, digits: int) -> str:
    error = problem.error_value(digits)
    line = problem.solution.line
    points = () if line is None else line.boundaries
    lines = [f"boundary {k} = {sympy.N(point, digits)!s}" for k, point in enumerate(points, 1)]
    lines.append(f"error = {error!s}")
    if not problem.spec.costs.is_plain:
        lines.append(f"risk = {sympy.N(problem.risk, digits)!s}")
    return "\n".join([f"To {digits} digits:", *lines])


def _table(problem: sb.Problem, digits: int | None) -> str:
    line = problem.solution.line
    if line is not None:
        # The table would only mention a failure, which needs an exit status.
        _ = line.cases if problem.parameters else problem.error_value()
    parts = [repr(problem)]
    if not problem.parameters and problem.solution.is_quick and problem.status is not Status.PROVED:
        parts.append(f"status: {problem.status}; method: {problem.method}")
    if digits is not None:
        parts.append(_decimals(problem, digits))
    return "\n\n".join(parts)


def _subject(problem: sb.Problem, options: argparse.Namespace) -> "sb.Problem | sb.Evaluation":
    """Return what is to be shown: the problem, or a rule's record on it."""
    if options.best_linear:
        return problem.best_linear()
    return problem if options.rule is None else problem.evaluate(options.rule)


def _solve(options: argparse.Namespace) -> str:
    if options.digits is not None:
        bits_for(options.digits)  # it refuses a bad count, also for a problem with symbols
    problem = _read_problem(options)
    if options.plot and problem.parameters:
        names = ", ".join(map(str, problem.parameters))
        raise sb.InvalidInput(f"--plot needs numbers for {names}; give them with --subs NAME=VALUE")
    subject = _subject(problem, options)
    if options.export:
        text = sb.export(problem, options.export)
    elif options.explain:
        lesson = sb.explain(subject)
        writers = {"text": lesson.__str__, "markdown": lesson.markdown, "latex": lesson.latex}
        text = writers[options.explain]()
    elif options.json:
        results = _results(problem, options.digits)
        text = json.dumps(results, default=str, indent=2, ensure_ascii=False)
    else:
        text = _table(problem, options.digits) if subject is problem else repr(subject)
    if options.plot:
        from matplotlib.figure import Figure

        figure = Figure((8, 4.5), layout="constrained")
        sb.plot(subject, figure.subplots())
        figure.savefig(options.plot, dpi=200)
    return text


def _worksheet(name: str) -> str:
    """Return the text of a file. Bytes that are not UTF-8 do no harm in a comment."""
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    text = data.decode("utf-8-sig", errors="replace")
    if text.lstrip().startswith("<?xml") or "\0" in text:
        raise sb.InvalidInput(f"{name} is not plain text; save it as Maple Input (.mpl), in UTF-8")
    return text


def _maple_output(value: object) -> str:
    """Write a value as Maple would, with = for an equation."""
    return f"{value.lhs} = {value.rhs}" if isinstance(value, sympy.Eq) else str(value)


def _check(options: argparse.Namespace, parser: _Parser) -> None:
    given = {name for name, value in vars(options).items() if value not in (None, False, [])}
    if options.maple is not None:
        if given != {"maple"}:
            parser.error("--maple takes a file and nothing else; set Digits in the worksheet")
    elif not options.classes:
        parser.error(f"no CLASS is given; {CLASSES_FIRST}")
    elif (options.rule or options.best_linear) and (unsuited := given & NOT_FOR_A_RULE):
        parser.error(f"--{min(unsuited)} is for the Bayes rule, not for a given one; leave it out")
    elif options.digits is not None and (options.export or options.explain):
        parser.error("--digits is for the table and for --json; leave it out")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command. Bad input ends it with status 2, and a problem that cannot be solved with 1.

    >>> main(["Exponential(2)", "Exponential(1)", "--digits", "20"])
    class ...
    boundary 1 = 0.69314718055994530942
    error = 0.37500000000000000000
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a redirected Windows stream has no ≤
    parser = _parser()
    words = sys.argv[1:] if arguments is None else arguments
    # With a space in front, "-x + 1" or "-1,0" is no option to argparse.
    options = parser.parse_args([re.sub(r"^-(?!-|h$|$)", " -", word) for word in words])
    _check(options, parser)
    try:
        if options.maple is None:
            text = _solve(options)
        else:
            text = "\n".join(map(_maple_output, sb.run_maple(_worksheet(options.maple))))
    except (ValueError, OSError) as error:
        parser.fail(BAD_INPUT, str(error))
    except sb.NoClosedForm as error:
        hint = " (here values are given with --subs NAME=VALUE)" if options.maple is None else ""
        parser.fail(UNSOLVED, f"{error}{hint}")
    except sb.Undecided as error:
        parser.fail(UNSOLVED, str(error))
    if text:
        print(text.rstrip("\n"))
