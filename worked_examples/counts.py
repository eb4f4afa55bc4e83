# %% [markdown]
# # Discrete classes
#
# With counts, sums take the place of integrals. The log ratio is solved as if the count were real,
# and the winner changes at the next whole number. The numbers are made up.
#
# ## Which machine made this batch?
#
# A sound machine spoils 10% of its parts, and a worn one 40%. One machine in five is worn. We look
# at ten parts, and count the spoilt ones.

# %%
import sympy

import symbolic_bayes as sb


def batch(size):
    return sb.Problem({"sound": sb.Binomial(size, 0.1), "worn": sb.Binomial(size, 0.4)}, [0.8, 0.2])


sb.explain(batch(10))

# %%
axes = sb.plot(batch(10))

# %% [markdown]
# The error falls about geometrically as the sample grows.

# %%
for size in (5, 10, 20, 40, 80):
    (cut,), error = batch(size).boundaries, batch(size).error_value(3)
    print(f"{size} parts: worn from {cut} spoilt, error {error}")

# %% [markdown]
# ## A count with no upper limit
#
# For two Poisson classes the root is the logarithmic mean of the rates.

# %%
rate = sympy.Symbol("lambda", positive=True)
sb.Problem([sb.Poisson(1), sb.Poisson(rate)])

# %% [markdown]
# ## Exercises
#
# 1. With one part, which counts lead to "worn"? What is the error?
# 2. Find the least sample whose error is below 1%.
