# %% [markdown]
# # Two normal classes
#
# This lesson derives the results of Võ Văn Tài and Tô Anh Dũng (2009) for two normal classes with
# equal priors, and corrects three of them.
#
# ## One deviation
#
# The boundary is the midpoint of the means.

# %%
import sympy

import symbolic_bayes as sb

mu, mu1, mu2 = sympy.symbols("mu mu1 mu2", real=True)
sigma, sigma1, sigma2 = sympy.symbols("sigma sigma1 sigma2", positive=True)
shared = sb.Problem({1: sb.Normal(mu1, sigma), 2: sb.Normal(mu2, sigma)})
sb.explain(shared)

# %% [markdown]
# **Correction.** What the paper calls the error, in its (2) and (8), is the overlap
# $\int \min(f_1, f_2)$. With equal priors that is twice the error.
#
# **Correction.** Its formula in $\varphi$ has every sign reversed. For $N(0, 1)$ and $N(2, 1)$ it
# gives 1.6827, which is no probability; the overlap is 0.3173.

# %%
example = shared.subs({mu1: 0, mu2: 2, sigma: 1})
print("overlap", sympy.N(example.overlap, 6), " error", sympy.N(example.error, 6))

# %% [markdown]
# ## Two deviations
#
# Now the log ratio is a quadratic, and the narrower class wins between its roots.
#
# **Correction.** The paper's $f_{\max}$ puts class 1 between the roots, which holds only if
# $\sigma_1 < \sigma_2$. Each case below has its own order of winners.

# %%
sb.Problem({1: sb.Normal(mu1, sigma1), 2: sb.Normal(mu2, sigma2)})

# %% [markdown]
# With one mean the roots are $\mu \pm \sigma_1 \sigma_2 \sqrt{E}$, where
# $E = 2 \ln(\sigma_2/\sigma_1)/(\sigma_2^2 - \sigma_1^2)$ is always positive.

# %%
centred = sb.Problem({1: sb.Normal(mu, sigma1), 2: sb.Normal(mu, sigma2)})
centred.boundaries

# %%
axes = sb.plot(centred.subs({mu: 0, sigma1: 1, sigma2: 2}))

# %% [markdown]
# ## The error against the distance

# %%
distances = [k / 10 for k in range(61)]
axes = sb.plot(
    sb.Problem([sb.Normal(0, 1), sb.Normal(mu, sigma)]), over={mu: distances, sigma: [1, 2, 4]}
)

# %% [markdown]
# ## Exercises
#
# 1. At $\mu = 0$ a larger $\sigma$ lowers the error, and at $\mu = 6$ it raises it. Why?
# 2. Give $N(0, 1)$ and $N(0, 2)$ priors for which there is no boundary at all.
