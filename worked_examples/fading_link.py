# %% [markdown]
# # A link through fading
#
# A bit is sent as $\pm\sqrt{2g}$ in unit noise, where $g$ is the signal-to-noise ratio $E_b/N_0$.
# How much power keeps the error at $10^{-4}$?

# %%
import sympy

import symbolic_bayes as sb

g, mean = sympy.symbols("g gamma", positive=True)
link = sb.Problem([sb.Normal(-sympy.sqrt(2 * g), 1), sb.Normal(sympy.sqrt(2 * g), 1)])
TARGET = 1e-4


def decibels(ratio):
    return f"{float(10 * sympy.log(ratio, 10)):.2f} dB"


print("no fading:", link.error, "needs", decibels(sb.solve_for(link, g, error=TARGET)))

# %% [markdown]
# ## Rayleigh fading
#
# With many echoes and no direct path, $g$ is exponential with mean $\gamma$. The receiver knows
# each $g$, so the error is the mean of the Bayes error. It falls only as $1/(4\gamma)$: nearly all
# mistakes are made in the rare deep fades.

# %%
rayleigh = link.average({g: sb.Exponential(1 / mean)})
print("Rayleigh:", rayleigh, "needs", decibels(sb.solve_for(rayleigh, mean, error=TARGET)))

# %% [markdown]
# ## Several antennas
#
# Combining $L$ independent branches at their best weights adds their ratios, which gives a gamma
# law. All of them must fade at once, so the error falls as $\gamma^{-L}$.

# %%
L = sympy.Symbol("L", positive=True, integer=True)
combined = link.average({g: sb.Gamma(L, mean)})
for count in (2, 4):
    power = sb.solve_for(combined.subs(L, count), mean, error=TARGET)
    print(f"{count} antennas need", decibels(power), "each")
print("antennas at 10 dB:", sb.solve_for(combined.subs(mean, 10), L, error=TARGET))
powers = [10 ** (level / 10) for level in range(31)]
axes = sb.plot(combined, over={mean: powers, L: [1, 2, 4]})
axes.set_xscale("log")

# %% [markdown]
# ## A direct path
#
# If a direct path carries $K$ times the power of the echoes, $g$ is a noncentral chi-square. The
# mean has no closed form, but it still has digits, and can be solved for.

# %%
K = 10
rician = link.average({g: sb.NoncentralChiSquared(2, 2 * K) * mean / (2 * K + 2)})
print("a direct path needs", decibels(sb.solve_for(rician, mean, error=TARGET)))

# %% [markdown]
# ## Exercises
#
# 1. Find the limit of $\gamma^2$ times the error with two antennas.
# 2. Shadowing makes $\gamma$ itself lognormal. Draw both $g$ and $\gamma$ in one call of `average`.
#    What does a spread of 6 dB cost?
