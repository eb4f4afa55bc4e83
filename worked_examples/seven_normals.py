# %% [markdown]
# # Seven normal classes
#
# With priors $q_i$ and densities $f_i$, the best rule gives $x$ to the class whose $g_i = q_i f_i$
# is largest there. Its error is $1 - \int g_{\max}$. Here are seven equally likely classes.

# %%
import sympy

import symbolic_bayes as sb

means = [0.3, 4, 9.1, 1.9, 5.3, 8, 4.8]
deviations = [1, 1.3, 1.4, 1.6, 2, 1.9, 2.3]
problem = sb.Problem({k: sb.Normal(m, s) for k, (m, s) in enumerate(zip(means, deviations), 1)})
print(problem)

# %% [markdown]
# Every boundary is exact, so the error comes to any number of digits.

# %%
print(sympy.N(problem.error, 50))

# %% [markdown]
# Class 7 wins nowhere in the middle. It is the widest, so it wins both far tails: those two
# boundaries lie beyond the picture, and are named at its corners.

# %%
axes = sb.plot(problem)

# %% [markdown]
# The derivation works one pair in full, and lists the rest.

# %%
sb.explain(problem)

# %% [markdown]
# ## Exercises
#
# 1. Leave out class 7. Which classes now win the tails, and why?
# 2. How large must the prior of class 7 be before it wins at $x = 4.8$?
