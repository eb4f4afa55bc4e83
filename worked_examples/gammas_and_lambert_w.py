# %% [markdown]
# # Gamma classes and Lambert's W
#
# The log ratio of two gamma densities is $ax + b \ln x + c$. No elementary function solves that,
# but Lambert's $W$, the inverse of $w e^w$, does (Corless, Gonnet, Hare, Jeffrey and Knuth, 1996).
#
# ## Two branches, two boundaries

# %%
import sympy

import symbolic_bayes as sb

problem = sb.Problem([sb.Gamma(2, 2), sb.Gamma(5, 1)])
print(problem.boundaries, sympy.N(problem.error))
sb.explain(problem)

# %%
axes = sb.plot(problem)

# %% [markdown]
# Each step holds SymPy objects. Take the log ratio from its step, and find where it turns: between
# the two roots, as it must.

# %%
logarithm = next(step for step in sb.explain(problem).steps if step.title == "Its logarithm")
h = logarithm.math[-1].rhs
sympy.solve(h.diff(problem.x))

# %% [markdown]
# ## One branch, or none
#
# If one class has both the greater shape and the greater scale, the argument of $W$ is positive,
# and only the principal branch is real.

# %%
sb.Problem([sb.Gamma(2, 1), sb.Gamma(5, 2)]).boundaries

# %% [markdown]
# A large enough prior takes the argument below $-1/e$. Then one class wins everywhere, and the
# error is the other's prior.

# %%
sb.Problem([sb.Gamma(2, 2), sb.Gamma(5, 1)], priors=[0.8, 0.2])

# %% [markdown]
# ## Exercises
#
# 1. At what prior do the two boundaries merge? Use the turning point above.
# 2. Why do two gammas of one shape need no $W$?
