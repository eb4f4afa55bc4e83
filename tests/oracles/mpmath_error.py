"""The Bayes error on the line by mpmath's quadrature of the densities, cut at the boundaries."""

import mpmath
import sympy

DIGITS = 36
MAX_CLASSES = 4  # more would take many seconds


def error_by_mpmath(problem):
    """Return the error to 27 digits; None for counts, or if mpmath doubts its own result."""
    if problem.classes[0].discrete or len(problem.classes) > MAX_CLASSES:
        return None
    x = sympy.Symbol("x", real=True)
    densities = [law.density(x) * prior for law, prior in zip(problem.classes, problem.priors)]
    if any(call.exp.has(sympy.exp) for f in densities for call in f.atoms(sympy.exp)):
        return None  # mpmath runs out of memory in the light tail of a Gumbel law
    switches = {side for f in densities for test in f.atoms(sympy.Rel) for side in test.args}
    ends = [end for law in problem.classes for end in law.support.boundary]
    cuts = [*problem.boundaries, *ends, *(side for side in switches if side.is_number)]
    cuts += [
        corner for f in densities for z in f.atoms(sympy.Abs) for corner in sympy.solve(*z.args)
    ]
    heights = sympy.lambdify(x, densities, "mpmath")
    with mpmath.workdps(DIGITS):
        points = {mpmath.mpf(sympy.N(cut, DIGITS)) for cut in cuts}
        points |= {mpmath.mpf(law.typical_value()) for law in problem.classes}

        def losers(t):
            return 0 if t in points else mpmath.fsum(sorted(map(mpmath.re, heights(t)))[:-1])

        edges = [-mpmath.inf, *sorted(points), mpmath.inf]
        value, doubt = mpmath.quad(losers, edges, error=True, maxdegree=6)
        return sympy.Float(value, DIGITS) if doubt < value * 1e-29 else None
