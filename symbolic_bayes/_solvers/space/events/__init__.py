"""The probability of a given condition on a point, exactly.

``event`` says what a condition is, and ``probability`` chooses the way. It reduces the condition to
the line if it can, and otherwise to ``quadrics``, to the ``plane`` or to ``numerical`` work.
Call these at the base precision. With symbols, call them inside a case split.
"""
