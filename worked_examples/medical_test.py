# %% [markdown]
# # A medical test, with costs
#
# A marker is higher in the ill, who are 2% of those tested. The numbers are made up.
#
# ## The fewest mistakes

# %%
import sympy

import symbolic_bayes as sb

classes, priors = {"healthy": sb.Normal(100, 15), "ill": sb.Normal(140, 15)}, [0.98, 0.02]
plain = sb.Problem(classes, priors)
plain

# %% [markdown]
# That error looks small, but calling everyone healthy would give 2%. The rule misses over half of
# the ill.

# %%
plain.confusion.evalf(3)

# %% [markdown]
# ## The least cost
#
# Let a missed illness cost as much as 50 false alarms. Row $i$ of the loss is the truth, and column
# $j$ the decision.

# %%
costly = sb.Problem(classes, priors, loss=[[0, 1], [50, 0]])
sb.explain(costly)

# %%
axes = sb.plot(costly)

# %% [markdown]
# The cut lies where the healthy curve meets 50 times the ill one. The rule now makes more mistakes,
# and cheaper ones. Most of those it flags are healthy.

# %%
for name, rule in (("fewest mistakes", plain), ("least cost", costly)):
    false_alarm, sensitivity = (float(chance) for chance in rule.confusion[:, 1])
    ill = priors[1] * sensitivity / (priors[1] * sensitivity + priors[0] * false_alarm)
    cut = float(rule.boundaries[0])
    print(
        f"{name}: cut at {cut:.1f}, finds {sensitivity:.0%} of the ill; "
        f"{ill:.0%} of the flagged are ill"
    )

# %% [markdown]
# The cut moves only with the logarithm of the cost, so a rough cost will do.

# %%
c = sympy.Symbol("c", positive=True)
sb.Problem(classes, priors, loss=[[0, 1], [c, 0]]).boundaries

# %% [markdown]
# ## A third choice
#
# A second, sure test costs 0.3 of a false alarm. It is worth ordering in a band around the cut.

# %%
careful = sb.Problem(classes, priors, loss=[[0, 1], [50, 0]], reject=0.3)
axes = sb.plot(careful)
careful

# %% [markdown]
# ## Exercises
#
# The sheet below has the questions of the derivation above. Its `.latex()` is a handout.

# %%
sb.explain(costly, answers=False)
