# %% [markdown]
# # Two normal classes in matrices
#
# With one covariance matrix the boundary is a hyperplane in any dimension $d$, and the error
# depends only on the Mahalanobis distance $\Delta$ between the means: it is $\Phi(-\Delta/2)$.

# %%
import sympy

import symbolic_bayes as sb


def shared_covariance(size):
    means = sympy.MatrixSymbol("mu1", size, 1), sympy.MatrixSymbol("mu2", size, 1)
    covariance = sympy.MatrixSymbol("Sigma", size, size)
    problem = sb.Problem({k: sb.MultivariateNormal(m, covariance) for k, m in enumerate(means, 1)})
    return problem, (*means, covariance)


d = sympy.Symbol("d", positive=True, integer=True)
general, _ = shared_covariance(d)
sb.explain(general)

# %% [markdown]
# ## Putting in matrices
#
# In the plane, the formula agrees with the problem that is given in numbers from the start.

# %%
plane, symbols = shared_covariance(2)
values = [sympy.ImmutableMatrix(rows) for rows in ([0, 0], [2, 2], [[2, 1], [1, 2]])]
print("from the formula:", sympy.N(plane.error.subs(dict(zip(symbols, values))).doit(), 10))
numbers = sb.Problem([sb.MultivariateNormal(mean, values[2]) for mean in values[:2]])
print("from the numbers:", numbers.error_value(10))
axes = sb.plot(numbers)

# %% [markdown]
# ## One mean, and spheres of two sizes
#
# Now only the distance from the mean tells the classes apart. In many dimensions each class lies in
# a thin shell, so the error falls although the means are equal.

# %%
origin, unit = sympy.ZeroMatrix(d, 1), sympy.Identity(d)
shells = sb.Problem([sb.MultivariateNormal(origin, unit), sb.MultivariateNormal(origin, 4 * unit)])
for size in (1, 10, 100):
    print(f"error for d = {size}:", sympy.N(shells.error.subs(d, size), 4))

# %% [markdown]
# ## Exercises
#
# 1. Give the classes the priors $q$ and $1 - q$. Which way does the hyperplane move, and does it
#    turn?
# 2. When is the hyperplane at right angles to the line between the means?
