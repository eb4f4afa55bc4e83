# %% [markdown]
# # Linear discriminants by least squares
#
# Give one class the target +1 and the other -1, fit $g(x) = w_0 + w^T x$ to the targets, and decide
# by the sign of $g$. No densities are needed. Six points are few enough to do by hand.

# %%
from sklearn.datasets import load_iris

import symbolic_bayes as sb
from symbolic_bayes.learning import linear_discriminant

points = {"u": [0, 1, 1, 3, 4, 3], "v": [1, 0, 2, 3, 2, 4]}
rule = linear_discriminant(points, ["near"] * 3 + ["far"] * 3)
sb.explain(rule)

# %%
axes = sb.plot(rule)

# %% [markdown]
# A new point gets a class, and $g/\lVert w \rVert$ says how far it is from the line.

# %%
rule.classify({"u": 2, "v": 3}), rule.signed_distance({"u": 2, "v": 3})

# %% [markdown]
# ## Three classes
#
# With Fisher's irises there are two ways to go on: a function for each pair of species, with a
# vote, or a function for each species against the rest, where the largest wins.

# %%
iris = load_iris(as_frame=True)
X, species = iris.data, iris.target_names[iris.target]
pairwise = linear_discriminant(X, species)
print(pairwise)

# %%
linear_discriminant(X, species, scheme="one-vs-rest")

# %% [markdown]
# The second is much worse. Versicolor lies between the other two, and no linear function is high in
# the middle and low on both sides: the class is *masked*. The petals alone show it.

# %%
axes = sb.plot(linear_discriminant(X.iloc[:, 2:], species, scheme="one-vs-rest"))

# %% [markdown]
# ## The same weights by genetic search
#
# The sum of squares has one minimum, so a search can at best agree with the normal equations.

# %%
searched = linear_discriminant(X, species, solver="genetic")
pair = "versicolor", "virginica"
gaps = (abs(a - b) for a, b in zip(searched.weights[pair], pairwise.weights[pair]))
print(f"the weights differ by at most {float(max(gaps)):.0e}")

# %% [markdown]
# ## Taking the rule away

# %%
print(sb.export(pairwise, "python"))

# %% [markdown]
# ## Exercises
#
# 1. Add the point (40, 40) to the class `far`. It is on the right side; why does the line move?
# 2. The counts above are on the training rows. Fit on the even rows, and count on the odd ones.
