# %% [markdown]
# # How many samples do I need?
#
# Two normal classes share a covariance, and their means are a Mahalanobis distance $d$ apart. With
# the parameters known, the error is $\Phi(-d/2)$. With estimates in their place it is larger, and
# its mean over all training sets depends only on $d$, the dimension, and the two sample sizes.

# %%
import numpy as np
import sympy

import symbolic_bayes as sb
from symbolic_bayes.learning import expected_error, fit, learning_curve, sample_size, true_error

n, d = sympy.symbols("n d", positive=True)
expected_error(1, n, n, d)

# %% [markdown]
# That is the closed form on the line. In five dimensions, with ten samples a class, it is an
# integral.

# %%
error = expected_error(5, 10, 10, 2)
print("mean error", sympy.N(error, 30), " Bayes error", sympy.N(sb.Phi(-1), 5))

# %%
sb.explain(error)

# %% [markdown]
# ## Try it
#
# Train a hundred rules, and judge each against the truth. They scatter round the exact mean.

# %%
rng, shift = np.random.default_rng(0), np.array([2, 0, 0, 0, 0])
truth = sb.Problem([sb.MultivariateNormal(k * shift, np.eye(5)) for k in (0, 1)])
labels = np.repeat([0, 1], 10)
rules = [
    fit(rng.normal(size=(20, 5)) + np.outer(labels, shift), labels, "shared") for _ in range(100)
]
real = np.array([float(true_error(rule, truth)) for rule in rules])
print(f"true error {real.mean():.3f} ± {real.std() / 10:.3f}")
print(f"what the fitted models claim {np.mean([float(rule.error_value(5)) for rule in rules]):.3f}")

# %% [markdown]
# ## The learning curve

# %%
axes = sb.plot(learning_curve(10, 2))

# %% [markdown]
# To come within one point of the Bayes error takes about ten samples a class for each dimension, at
# this distance. Knowing the covariance saves about half of them.

# %%
for dimension in (2, 10, 50):
    sizes = sample_size(dimension, 2, 0.01), sample_size(dimension, 2, 0.01, "known")
    print(
        f"{dimension:2} dimensions: {sizes[0]:3} a class, "
        f"or {sizes[1]:3} if the covariance is known"
    )

# %% [markdown]
# ## More features can do harm
#
# Let feature $j$ add $2/j$ to $d^2$. Each one lowers the Bayes error. With 15 samples a class, each
# also has to be estimated, and soon that costs more than the feature brings.

# %%
for dimension in (1, 2, 4, 8, 16, 24):
    distance = sympy.sqrt(2 * sympy.harmonic(dimension))
    errors = sb.Phi(-distance / 2), expected_error(dimension, 15, 15, distance)
    print(
        f"{dimension:2} features: Bayes error {float(errors[0]):.3f}, "
        f"trained rule {float(errors[1]):.3f}"
    )
