# %% [markdown]
# # Fukunaga's three data sets
#
# Fukunaga (*Introduction to Statistical Pattern Recognition*, 1990) tries his methods on three
# pairs of normal classes in eight dimensions, with equal priors. The first class is always standard
# normal. He gives their Bayes errors as 10%, 9% and 1.9%.

# %%
import numpy as np

import symbolic_bayes as sb
from symbolic_bayes import detection

means = [3.86, 3.10, 0.84, 0.84, 1.64, 1.08, 0.26, 0.01]
variances = [8.41, 12.06, 0.12, 0.22, 1.49, 1.77, 0.35, 2.73]
rivals = {
    "I-I": sb.MultivariateNormal([2.56, *[0] * 7], np.eye(8)),
    "I-4I": sb.MultivariateNormal([0] * 8, 4 * np.eye(8)),
    "I-Lambda": sb.MultivariateNormal(means, np.diag(variances)),
}
standard = sb.MultivariateNormal([0] * 8, np.eye(8))
problems = {name: sb.Problem([standard, rival]) for name, rival in rivals.items()}
for name, problem in problems.items():
    bound = float(detection.bhattacharyya_bound(problem))
    print(f"{name:9} error {problem.error_value(12)}   Bhattacharyya bound {bound:.4f}")

# %% [markdown]
# The first two agree with the book. The third is 1.80%, not 1.9%.
#
# ## I-I: only the means differ
#
# One direction holds all the information, and the error is $\Phi(-\Delta/2)$.

# %%
problems["I-I"].error

# %% [markdown]
# ## I-4I: only the spreads differ
#
# The distance from the origin holds it all. Its square has a gamma law, so the error is a sum of
# two incomplete gamma functions.

# %%
problems["I-4I"].error

# %% [markdown]
# ## I-Lambda: both differ
#
# The log likelihood ratio is a generalised chi-square. The simulation at the end is independent of
# that route, and is many standard errors away from 1.9%.

# %%
sb.explain(problems["I-Lambda"])

# %% [markdown]
# No plane holds all the information: the projection below has twice the error.

# %%
axes = sb.plot(problems["I-Lambda"])

# %% [markdown]
# ## Exercises
#
# 1. Drop the last coordinate of I-Lambda, whose means are nearly equal. Why does the error rise?
# 2. Find the error of I-4I in 2, 4, 16 and 32 dimensions.
