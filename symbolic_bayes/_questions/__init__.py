"""Questions that come after the Bayes error. Each is a thin layer on the solvers."""
