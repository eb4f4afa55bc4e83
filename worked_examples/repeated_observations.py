# %% [markdown]
# # Repeated observations
#
# A constant level $A$ is either present in noise or not, and we may look $n$ times. The mean of the
# observations is a sufficient statistic, so the problem is again one on the line.

# %%
import sympy

import symbolic_bayes as sb

A, sigma = sympy.symbols("A sigma", positive=True)
n = sympy.Symbol("n", positive=True, integer=True)
level = sb.Problem([sb.Normal(0, sigma), sb.Normal(A, sigma)]).repeated(n)
print("error", level.error)
sb.explain(level)

# %% [markdown]
# The distance between the classes grows as $\sqrt{n}$: to halve the level that can be detected,
# look four times as often.

# %%
for count in (1, 4, 16, 64):
    print(f"error for n = {count}:", sympy.N(level.error.subs({A: 1, sigma: 2, n: count}), 4))

# %% [markdown]
# ## Waiting times
#
# The sum of $n$ exponential times has a gamma law. The book assumes $a < b$, and so has one case.

# %%
a, b = sympy.symbols("a b", positive=True)
waits = sb.Problem([sb.Exponential(1 / a), sb.Exponential(1 / b)], assume=a < b).repeated(n)
waits

# %%
ten = waits.subs({a: 1, b: 2, n: 10})
print("ten waiting times:", ten.error_value(6))
axes = sb.plot(ten)

# %% [markdown]
# ## Exercises
#
# 1. How many observations bring the error below 1% when $A = \sigma$?
# 2. Repeat two Poisson counts. Why is the boundary a whole number, and what does that do to the
#    error as $n$ grows?
