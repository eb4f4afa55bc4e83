"""Exact values and their signs, the SymPy nodes that results are made of, and case splits.

A node of ours is a constant, a special function, a stand-in or a container:

- A *constant* is a number with no short formula, such as a ``Root``, and is one atom to SymPy.
- A *special function*, such as ``Phi``, keeps the tails that SymPy's own would cancel.
- A *stand-in* prints as a function of SymPy's, and differs only when its symbols get values:
  ``Power`` and ``Exp`` do not hang, ``Floor`` is exact, and ``CancellationSafe`` keeps the digits
  of a sum. ``unguarded`` turns them back.
- A *container* is the outermost node of a result: one formula, a ``Piecewise``, a tuple of points,
  or tuples and sets by cases. It reads floats as decimals, and knows the problem that it is from.

They share their behaviour through mixins: ``Certified`` (``N`` by balls), ``Expandable`` (series
and limits), ``PrintsAs`` (printing), ``PrintsAsCode`` (``lambdify``) and ``ReadsDecimals``.
"""

from . import functions  # noqa: F401  (fills the table that every evaluator reads)
