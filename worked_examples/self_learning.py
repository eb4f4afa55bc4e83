# %% [markdown]
# # Learning without labels
#
# Two normal classes are equally likely and equally wide, and nobody says which value came from
# which. The best cut lies midway between the means, and the mean of all the values estimates that
# point.

# %%
import numpy as np
import sympy

import symbolic_bayes as sb
from symbolic_bayes.learning import (
    NoSeparation,
    expected_error,
    fit_unlabelled,
    self_learning_approximation,
    self_learning_error,
    true_error,
)

rng = np.random.default_rng(0)
values = rng.normal(size=200) + rng.choice([0, 3], 200)
rule = fit_unlabelled(values, sd=1)
rule

# %%
axes = sb.plot(rule)

# %% [markdown]
# ## What do the missing labels cost?
#
# Given how many values came from each class, the cut is normal. That gives the exact mean error.

# %%
self_learning_error(*sympy.symbols("n d"))

# %%
print("values  without labels  with labels")
for n in (4, 10, 100, 1000):
    errors = self_learning_error(n, 3), expected_error(1, n // 2, n // 2, 3)
    print(f"{n:6}  {float(errors[0]):14.4f}  {float(errors[1]):11.4f}")

# %% [markdown]
# Both tend to $\Phi(-3/2) = 0.0668$.
#
# ## Many dimensions
#
# The cloud of all the rows is longest along the line of the means, so cut across its main axis.

# %%
half = np.array([1, 1, 0.5, 0, 0])
rows = rng.normal(size=(300, 5)) + np.outer(rng.choice([-1, 1], 300), half)
rule = fit_unlabelled(rows, sd=1)
sb.explain(rule)

# %%
axes = sb.plot(rule)

# %%
truth = sb.Problem([sb.MultivariateNormal(side * half, np.eye(5)) for side in (-1, 1)])
print("this rule", sympy.N(true_error(rule, truth), 3))
print("such rules on average, about", sympy.N(self_learning_approximation(5, 300, 3), 3))
print("the Bayes rule", truth.error_value(3))

# %% [markdown]
# ## When there is nothing to find
#
# Noise has a longest axis too. A rule is returned only if the axis is longer than chance would make
# it.

# %%
try:
    fit_unlabelled(rng.normal(size=(300, 5)), sd=1)
except NoSeparation as reason:
    print(reason)
