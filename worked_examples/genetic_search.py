# %% [markdown]
# # Genetic search
#
# A descent stops in the first valley it meets. A genetic search keeps a population, lets the fitter
# points breed, and so can leave a valley. We try it on Rastrigin's function, shifted so that its
# minimum, 0, lies at (1, -2) among a hundred others.

# %%
import numpy as np
from scipy import optimize
from sympy import cos, lambdify, pi, symbols

import symbolic_bayes as sb
from symbolic_bayes import genetic

u, v = symbols("u v")
f = sum(t**2 + 10 * (1 - cos(2 * pi * t)) for t in (u - 1, v + 2))
box = {u: (-5, 5), v: (-5, 5)}

# %% [markdown]
# From (4, 4), a descent hardly moves.

# %%
print("the descent ends at", optimize.minimize(lambdify([(u, v)], f), [4, 4]).x)

# %% [markdown]
# ## The classic algorithm
#
# To hold six decimals of a range of length 10, a variable needs
# $m = \lceil \log_2(10 \cdot 10^6 + 1) \rceil = 24$ bits. A chromosome is the 48 bits of both. In
# each generation, a roulette picks parents in proportion to their fitness, pairs swap the bits
# beyond a random cut, and each bit flips with chance 1/48. When that stops helping, the best few
# climb.

# %%
classic = genetic.minimize(f, box, method="classic")
print(classic)

# %%
axes = sb.plot(classic)

# %% [markdown]
# ## Ten variables
#
# Now there are $10^{10}$ valleys. The classic search ends in a good one. The default hybrid, which
# restarts, sweeps each axis and follows the symbolic gradient, ends in the best.

# %%
many = symbols("t:10")
wide = sum((t - 1) ** 2 + 10 * (1 - cos(2 * pi * (t - 1))) for t in many)
for method in ("classic", "hybrid"):
    print(method, round(genetic.minimize(wide, dict.fromkeys(many, (-5, 5)), method).value, 6))

# %% [markdown]
# ## No bounds, and no formula
#
# An unbounded range is coded by a signed logarithm, so that 30,000 and -0.002 are both in reach.

# %%
genetic.maximize(lambda p: 7 - (p[0] - 3e4) ** 2 - (p[1] + 2e-3) ** 2, [(-np.inf, np.inf)] * 2)

# %% [markdown]
# ## Exercises
#
# 1. Run the classic search in ten variables with five seeds. How much do the values differ?
# 2. Does `cuts=4` or `population=1000` help more?
# 3. What should `genetic.minimize("log(x)", {"x": (0, 1)})` return? Try it.
