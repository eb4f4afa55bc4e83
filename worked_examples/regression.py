# %% [markdown]
# # Regression
#
# ## A line, exactly
#
# Least squares for a model that is linear in its parameters is a system of linear equations, so
# decimal data give fractions. The data in this lesson are made up.

# %%
import numpy as np

import symbolic_bayes as sb
from symbolic_bayes import regression

spring = {"load": [1, 2, 3, 4, 5], "length": [12.1, 13.9, 16.2, 17.8, 20.1]}
line = regression.fit("length = a + b*load", spring)
sb.explain(line)

# %%
print(line)

# %% [markdown]
# The interval for one new measurement is wider than that for the mean, since it holds the noise
# too.

# %%
at = {"load": 6}
print(f"length at load 6: {line.predict(at):.2f}")
print("one measurement: {:.2f} to {:.2f}".format(*line.interval(at)))
print("the mean:        {:.2f} to {:.2f}".format(*line.interval(at, kind="mean")))

# %% [markdown]
# The genetic search finds the same line, with more work and fewer digits.

# %%
print(regression.fit("length = a + b*load", spring, solver="genetic").parameters)

# %% [markdown]
# ## Why exactness matters
#
# These data lie on $(t - 2000)^5$, so the coefficient of $t^5$ is 1. Powers of calendar years are
# so nearly collinear that doubles lose it.

# %%
years = np.arange(1990, 2011)
values = (years - 2000) ** 5
quintic = " + ".join(f"b{k}*t^{k}" for k in range(6))
print("fractions:", regression.fit(quintic, {"t": years, "y": values}).parameters["b5"])
print("doubles:  ", np.linalg.lstsq(np.vander(years.astype(float), 6), values)[0][0])

# %% [markdown]
# ## A nonlinear model, with no starting values
#
# A damped wave has a valley for almost every frequency. The search solves for `a`, which enters
# linearly, and looks for the other three.

# %%
t = np.linspace(0, 6, 120)
y = 3 * np.exp(-0.5 * t) * np.cos(7 * t + 1) + np.random.default_rng(0).normal(0, 0.15, 120)
wave = regression.fit("a*exp(-k*t)*cos(w*t + p)", {"t": t, "y": y})
print(wave)

# %% [markdown]
# The residuals show no pattern, as they should if the model is right.

# %%
axes = sb.plot(wave)

# %% [markdown]
# ## Exercises
#
# 1. Add `c*load^2` to the spring's model. $R^2$ rises; does the t test support the new term?
# 2. Fit `a*cos(w*t + p)` to the wave, and read the residuals.
# 3. Why is `a*b*load` refused?
