# %% [markdown]
# # First steps for a Maple user
#
# Võ Văn Tài and Tô Anh Dũng (2009) gave two Maple procedures, `Nhandang` and `saiso`. Both are here
# under those names. Put a formula between quotes, and you can type it as in Maple: `^`, `Pi`,
# `piecewise`.

# %%
import sympy

import symbolic_bayes as sb

g1 = "1/2 * exp(-x^2/2)/sqrt(2*Pi)"
g2 = "1/2 * exp(-(x-2)^2/2)/sqrt(2*Pi)"
print(sb.saiso([g1, g2]))

# %% [markdown]
# Each function is a prior times a density. `saiso` gives $1 - \int g_{\max}$, and `g_max` the
# maximum.

# %%
sb.g_max([g1, g2])

# %% [markdown]
# `Nhandang` takes functions of $x$ and $y$ and then a point, and names the largest. It counts from
# 1.

# %%
sb.Nhandang(["exp(-x^2-y^2)/Pi", "exp(-(x-3)^2-y^2)/Pi", 2, 0])

# %% [markdown]
# ## The same, as a problem
#
# A `Problem` keeps the boundaries and the formula too. Python counts from 0, and so do its classes.
#
# | Maple | Python |
# |---|---|
# | `a := 1;` | `a = 1` |
# | `x^2`, `Pi` | `x**2`, `sympy.pi` |
# | `evalf(e, 30)` | `sympy.N(e, 30)` |
# | `subs(m = 2, e)` | `e.subs(m, 2)` |
# | `diff(e, m)` | `e.diff(m)` |

# %%
problem = sb.Problem.from_weighted([g1, g2])
problem

# %%
sympy.N(problem.error, 30)

# %%
axes = sb.plot(problem)

# %% [markdown]
# Any other letter is a parameter, and the answer is a formula in it.

# %%
sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]).error

# %% [markdown]
# The result can go back to Maple.

# %%
print(sb.export(problem, "maple"))

# %% [markdown]
# ## Exercises
#
# 1. Change the priors to 1/3 and 2/3. Which way does the boundary move?
# 2. Leave out the factors 1/2, and read what `saiso` says.
