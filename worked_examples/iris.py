# %% [markdown]
# # Fisher's irises: from samples to formulas
#
# `fit` estimates each class from its rows and returns a `Problem`. Start with one measurement and
# the two species that are hard to tell apart.

# %%
import sympy
from sklearn.datasets import load_iris
from sklearn.model_selection import LeaveOneOut, cross_val_score

import symbolic_bayes as sb
from symbolic_bayes.learning import BayesClassifier, expected_error, fit

iris = load_iris()
X = dict(zip(["sepal_length", "sepal_width", "length", "width"], iris.data.T))
species = iris.target_names[iris.target]
petal = fit({"length": X["length"][50:]}, species[50:])
petal

# %%
axes = sb.plot(petal)

# %% [markdown]
# Two normal curves of different widths cross twice, here once at a length that no petal has.
# The formulas print in short decimals, but nothing in them is rounded.

# %%
petal.g_max

# %%
sympy.N(petal.boundaries[1], 30)

# %% [markdown]
# Does the boundary depend on taking the classes as normal? Hardly.

# %%
for model in ("shared", sb.Gamma, "kde"):
    other = fit({"length": X["length"][50:]}, species[50:], model)
    (cut,) = (float(x) for x in other.boundaries if 3 < x < 7)
    print(f"{other.model:6}  boundary {cut:.3f}  error {other.error_value(3)}")

# %% [markdown]
# ## Three species in the plane
#
# With a covariance for each species, the boundaries are pieces of conics.

# %%
petals = fit({name: X[name] for name in ("length", "width")}, species)
petals.boundary_equation("versicolor", "virginica")

# %%
axes = sb.plot(petals)

# %% [markdown]
# ## How often will the rule be wrong?
#
# Use all four measurements and one pooled covariance, which gives Fisher's linear rule.

# %%
linear = fit({name: column[50:] for name, column in X.items()}, species[50:], "shared")
sb.explain(linear)

# %% [markdown]
# The model's own error takes the estimates for the truth. If the true means were as far apart as
# the fitted ones, rules trained on 50 flowers of each species would do a little worse. Leaving out
# one flower at a time needs no model, but with 100 flowers it is only good to about 0.02.

# %%
first, second = linear.classes
gap = first.mean - second.mean
distance = float((gap.T * first.covariance.inv() * gap)[0]) ** 0.5
scores = cross_val_score(BayesClassifier("shared"), iris.data[50:], species[50:], cv=LeaveOneOut())
print("the model's own error", linear.error_value(3))
print("mean error of training", sympy.N(expected_error(4, 50, 50, distance), 3))
print("leave one out", round(1 - scores.mean(), 3))
