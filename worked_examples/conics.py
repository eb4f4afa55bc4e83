# %% [markdown]
# # Normal classes in the plane
#
# The difference of two normal discriminants has degree two, so the boundary is a conic.
#
# ## One covariance: a line
#
# The quadratic terms cancel, and leave Anderson's statistic
# $(\mu_1 - \mu_2)^T \Sigma^{-1} (x - (\mu_1 + \mu_2)/2)$. With equal priors the error is
# $\Phi(-\Delta/2)$.
#
# **Correction.** Võ Văn Tài and Tô Anh Dũng (2009) print $\mu_1 - \mu_2$ in the constant, where
# $\mu_1 + \mu_2$ belongs: the line passes through the midpoint of the means, here $(2, 1.5)$.

# %%
import matplotlib.pyplot as plt
import numpy as np

import symbolic_bayes as sb

normal, shared = sb.MultivariateNormal, [[2, 1], [1, 2]]
sb.explain(sb.Problem([normal([1, 1], shared), normal([3, 2], shared)]))

# %% [markdown]
# ## Two covariances: any conic
#
# **Correction.** The paper names the conic by the sign of $\det A$, where $A$ holds the quadratic
# terms. That fails for a degenerate conic: the last two here have $\det A = 0$ and $\det A < 0$,
# yet are neither a parabola nor a hyperbola.

# %%
rivals = [
    ([1, 1], [4, 3]),
    ([1, 1], [4, 0.25]),
    ([1, 2], [4, 1]),
    ([2, 1], [1, 1]),
    ([0, 0], [4, 1]),
]
rivals.append(([0, 0], [4, 0.25]))
figure, panels = plt.subplots(2, 3, figsize=(11, 7), layout="constrained")
for panel, (mean, variances) in zip(panels.flat, rivals):
    pair = sb.Problem([normal([0, 0], np.eye(2)), normal(mean, np.diag(variances))])
    kind = sb.quadric(pair.boundary_equation(0, 1), pair.variables).kind
    sb.plot(pair, panel, xlim=(-6, 6), ylim=(-6, 6)).get_legend().remove()
    panel.set_title(f"{kind}, error {float(pair.error):.4f}")
    print(panel.get_title())

# %% [markdown]
# It fails in space too, where this sphere has $\det A < 0$. The signs of the eigenvalues decide.

# %%
shells = sb.Problem([normal([0, 0, 0], np.eye(3)), normal([0, 0, 0], 4 * np.eye(3))])
sphere = sb.quadric(shells.boundary_equation(0, 1), shells.variables)
sphere.matrix.det(), sphere.kind

# %% [markdown]
# ## Three classes
#
# Only arcs of each conic separate regions. They end where three classes tie. The paper gives no
# error for unequal covariances; here it is one integral across the plane.

# %%
laws = [normal([0, 0], np.eye(2)), normal([3, 0], shared), normal([0, 3], np.diag([1, 0.25]))]
three = sb.Problem(laws)
axes = sb.plot(three)

# %%
sb.explain(three)

# %% [markdown]
# ## Exercises
#
# 1. Change the priors of the pair whose boundary is two crossing lines. What does it become?
# 2. Can the boundary be a circle? Can it be empty?
