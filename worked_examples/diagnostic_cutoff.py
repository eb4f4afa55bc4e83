# %% [markdown]
# # Judging the cut-off of a diagnostic test
#
# A laboratory flags a marker above 4. The marker is skewed, and a tenth of those tested are ill. A
# missed illness costs as much as five false alarms. The numbers are made up.
#
# ## The rule in use

# %%
import sympy

import symbolic_bayes as sb

marker = {"well": sb.LogNormal(0.4, 0.5), "ill": sb.LogNormal(1.5, 0.7)}
loss = [[0, 1], [5, 0]]
clinic = sb.Problem(marker, [0.9, 0.1], variables="marker", loss=loss)
in_use = clinic.evaluate("marker > 4")
in_use

# %%
axes = sb.plot(in_use)

# %% [markdown]
# ## The best single cut-off
#
# The Bayes rule also flags the very lowest values, as the ill vary more. Nobody would use that, and
# one cut-off loses next to nothing by leaving it out.

# %%
best = clinic.best_linear()
print(f"cut at {float(best.rule.rhs):.2f}: finds {float(best.sensitivity):.0%} of the ill")
print(f"it loses {float(best.excess):.0e}, and the rule in use {float(in_use.excess):.3f}")

# %% [markdown]
# ## The same test in screening
#
# Sensitivity and specificity belong to the test. What a flag means depends on the prevalence $q$.

# %%
q = sympy.Symbol("q")
ppv = sb.Problem(marker, [1 - q, q], variables="marker").evaluate("marker > 4").ppv
for prevalence in (0.1, 0.01, 0.001):
    print(f"prevalence {prevalence}: {float(ppv.subs(q, prevalence)):.0%} of the flagged are ill")

# %% [markdown]
# ## A grey zone
#
# Values from 2.5 to 5 go on to a sure test, which costs 0.3 of a false alarm.

# %%
careful = sb.Problem(marker, [0.9, 0.1], variables="marker", loss=loss, reject=0.3)
careful.evaluate({"well": "marker < 2.5", sb.REJECT: "2.5 <= marker <= 5", "ill": "marker > 5"})

# %% [markdown]
# ## A second marker
#
# Take the logarithms $a$ and $b$ of two correlated markers. To flag either one that is high is
# simple, but a weighted sum does better.

# %%
logs = {
    "well": sb.MultivariateNormal([0.4, 0], [[0.25, 0.1], [0.1, 1]]),
    "ill": sb.MultivariateNormal([1.5, 1.5], [[0.49, 0.2], [0.2, 1]]),
}
panel = sb.Problem(logs, [0.9, 0.1], variables="a b", loss=loss)
rules = {
    "a alone": panel.marginal("a").best_linear(),
    "either high": panel.evaluate("a > 1.3 or b > 2"),
    "weighted sum": panel.best_linear(),
}
for name, found in rules.items():
    print(f"{name}: risk {float(found.risk):.4f}")

# %%
axes = sb.plot(rules["either high"])

# %% [markdown]
# ## The working

# %%
sb.explain(in_use)
