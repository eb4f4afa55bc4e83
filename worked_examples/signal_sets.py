# %% [markdown]
# # Signal sets
#
# A transmitter sends one of $M$ equally likely signals, and the receiver sees it in noise. The
# Bayes error is then the symbol error rate. The sets in use are symmetric, and that leaves a short
# formula or one integral, however large $M$ is.
#
# ## Rectangular constellations
#
# The points of 16-QAM are all the pairs of four levels. Each axis is decided by itself, so the
# chances of being right multiply.

# %%
import numpy as np
import sympy

import symbolic_bayes as sb

A, sigma = sympy.symbols("A sigma", positive=True)
levels = [-3 * A, -A, A, 3 * A]
noise = sigma**2 * sympy.eye(2)
qam = sb.Problem([sb.MultivariateNormal([a, b], noise) for a in levels for b in levels])
qam.error

# %%
axes = sb.plot(qam.subs({A: 1, sigma: 0.5}))

# %% [markdown]
# ## Orthogonal signals
#
# Give each signal an axis of its own. The receiver names the largest output.

# %%
means = A * sympy.eye(4)
orthogonal = sb.Problem([sb.MultivariateNormal(means[k, :], sympy.eye(4)) for k in range(4)])
sb.explain(orthogonal)

# %% [markdown]
# Only the distances between the signals matter. The corners of a tetrahedron are as far apart as
# four orthogonal signals of height 2, but take three quarters of the energy.

# %%
corners = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
simplex = sb.Problem([sb.MultivariateNormal(corner, np.eye(3)) for corner in corners])
print(simplex.error_value(), orthogonal.subs({A: 2}).error_value())

# %% [markdown]
# Each signal carries $\log_2 M$ bits. At a fixed energy for each bit, the error falls as $M$ grows.

# %%
for bits in (2, 4, 6):
    axis = np.eye(2**bits)
    signals = [sb.MultivariateNormal(np.sqrt(8 * bits) * row, axis) for row in axis]
    print(2**bits, sb.Problem(signals).error_value(6))

# %% [markdown]
# ## When the phase is unknown
#
# The receiver then sees only the envelope at each frequency. It has a Rice law where the signal is,
# and a Rayleigh law elsewhere.


# %%
def one_of(count, signal, noise):
    rows = ([signal if i == j else noise for i in range(count)] for j in range(count))
    return sb.Problem([sb.Independent(row) for row in rows])


one_of(4, sb.Rice(A, sigma), sb.Rayleigh(sigma)).error

# %% [markdown]
# ## Counting photons
#
# A pulse of light falls in one of 16 slots. In the dark the only mistake is to count no photon, and
# then to guess wrongly. Background light costs much more.

# %%
print(one_of(16, sb.Poisson(A), sb.Poisson(0)).error)
for background in (0, 0.1, 1):
    pulses = one_of(16, sb.Poisson(20 + background), sb.Poisson(background))
    print(background, pulses.error_value(6))

# %% [markdown]
# ## Exercises
#
# 1. Add the negative of each orthogonal signal, which doubles $M$. How much does the error grow?
# 2. Under fading, the envelope of the signal is `sb.Rayleigh(A)`. Find the error in symbols.
