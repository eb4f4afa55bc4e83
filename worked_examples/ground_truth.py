# %% [markdown]
# # Ground truth for a benchmark
#
# A test error says little until you know how low it could be. For real data nobody knows. But fit
# normal classes to the data and draw new samples from them, and the least possible error is a
# number that can be computed. Start with Fisher's irises, in four dimensions.

# %%
import numpy as np
import sympy
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from symbolic_bayes.learning import BayesClassifier, fit

iris = fit(*load_iris(return_X_y=True))
iris.error_value()

# %% [markdown]
# Nearly all of it is between the second species and the third. The rare mistakes have their digits
# too, though no simulation would ever meet one.

# %%
sympy.N(iris.confusion, 3)

# %% [markdown]
# The wines have 13 measurements. The work depends on the number of classes, and hardly on that of
# the dimensions. A simulation agrees, to the few digits that it has.

# %%
wine = fit(*load_wine(return_X_y=True))
print("computed ", wine.error_value(12))
print("simulated {:.6f} with standard error {:.6f}".format(*wine.error_estimate()))

# %% [markdown]
# ## How near do classifiers come?
#
# Train each on samples of the wine model. To score it, average the true posterior probability that
# its answer is wrong, less that of the best answer. This excess is never negative, and is far less
# noisy than a count of mistakes.

# %%
learners = {
    "quadratic": BayesClassifier(),
    "linear": LinearDiscriminantAnalysis(),
    "naive Bayes": GaussianNB(),
    "5 neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier()),
}
points, _ = wine.sample(20_000, seed=0)
posterior, least = wine.posterior(points), float(wine.error_value())
print(f"{'rows':14}{100:8}{1000:8}")
for name, learner in learners.items():
    ratios = []
    for size in (100, 1000):
        answers = learner.fit(*wine.sample(size, seed=size)).predict(points)
        excess = posterior.max(axis=1) - posterior[np.arange(len(points)), answers]
        ratios.append(1 + excess.mean() / least)
    print(f"{name:14}{ratios[0]:8.1f}{ratios[1]:8.1f}")

# %% [markdown]
# Each entry is the error as a multiple of the least possible. The quadratic rule is of the right
# form, so with enough rows it comes near 1. With few, it has too much to estimate, and the
# linear rule is better.
