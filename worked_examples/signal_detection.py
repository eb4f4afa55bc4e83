# %% [markdown]
# # Signal detection
#
# A receiver sees noise alone, or a signal in noise. Often nobody knows the priors, so the rule is
# chosen by its two conditional errors.
#
# ## A limit on false alarms

# %%
import sympy

import symbolic_bayes as sb
from symbolic_bayes import detection

problem = sb.Problem({"noise": sb.Normal(0, 1), "signal": sb.Normal(2, 1)})
test = detection.neyman_pearson(problem, 0.05)
sb.explain(test)

# %%
axes = sb.plot(test)

# %% [markdown]
# ## Every limit at once
#
# The ROC gives the chance of detection for each chance of a false alarm. For normal classes with
# one deviation it depends only on their distance $d'$, and its area is $\Phi(d'/\sqrt{2})$.

# %%
print("d' =", detection.d_prime(problem), " area =", detection.auc(problem))
axes = None
for distance in (0.5, 1, 2, 3):
    curve = detection.roc(sb.Problem([sb.Normal(0, 1), sb.Normal(distance, 1)]))
    axes = sb.plot(curve, axes, label=f"d' = {distance}")

# %% [markdown]
# ## Counting photons
#
# A count takes whole values, so no cut has exactly 5% of false alarms. The best test tosses a coin
# at one count, and the ROC is a chain of straight lines.

# %%
photons = sb.Problem({"dark": sb.Poisson(3), "lit": sb.Poisson(7)})
counting = detection.neyman_pearson(photons, 0.05)
axes = sb.plot(counting)
counting

# %% [markdown]
# ## Guarding against the worst priors
#
# The minimax test makes the two errors equal. Its error is the top of the Bayes error as a function
# of the prior.

# %%
fading = [sb.Rayleigh(1), sb.Rayleigh(3)]
sb.explain(detection.minimax(sb.Problem(fading)))

# %%
q = sympy.Symbol("q")
axes = sb.plot(sb.Problem(fading, [q, 1 - q]), over={q: [k / 100 for k in range(1, 100)]})

# %% [markdown]
# ## Exercises
#
# 1. How large must $d'$ be to detect 90% of signals with one false alarm in a million?
# 2. Compare `detection.chernoff_bound(photons)` with `photons.error`.
