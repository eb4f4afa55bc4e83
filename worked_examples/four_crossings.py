# %% [markdown]
# # How often can two densities cross?
#
# Võ Văn Tài and Tô Anh Dũng (2009) take it that two densities with one peak each cross at most
# twice. A normal and a Laplace density cross four times.

# %%
import sympy

import symbolic_bayes as sb

problem = sb.Problem({"normal": sb.Normal(0, 1), "Laplace": sb.Laplace(0, 1)})
print(sympy.N(problem.boundaries, 6))
axes = sb.plot(problem)

# %% [markdown]
# The Laplace density has one formula on each side of 0, and each gives a quadratic. A root counts
# only on the side where its formula holds.

# %%
sb.explain(problem)

# %% [markdown]
# ## With no closed form
#
# A normal and a Cauchy density meet where $x^2$ balances $\ln(1 + (x - 3)^2)$. No formula solves
# that, but interval arithmetic proves how many roots there are, and each can be had to any
# precision.

# %%
heavy = sb.Problem({"normal": sb.Normal(0, 1), "Cauchy": sb.Cauchy(3, 1)})
print("all boundaries proved found:", heavy.proved)
sympy.N(heavy.boundaries, 40)

# %%
axes = sb.plot(heavy)

# %% [markdown]
# ## Exercises
#
# 1. Widen the Laplace class until only two crossings are left. At what scale does that happen?
# 2. Move the Cauchy class to 0. Why does a closed form appear?
