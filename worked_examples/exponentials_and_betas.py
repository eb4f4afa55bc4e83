# %% [markdown]
# # Exponential and beta classes
#
# Two more results of Võ Văn Tài and Tô Anh Dũng (2009), each with a correction.
#
# ## Exponentials
#
# The log ratio is linear, so the one boundary is $\ln(b_1/b_2)/(b_1 - b_2)$.
#
# **Correction.** The class with the greater rate wins *below* the boundary. The paper's inequality
# is reversed, and picks the smaller density.

# %%
import sympy

import symbolic_bayes as sb

b1, b2 = sympy.symbols("b1 b2", positive=True)
waiting = sb.Problem({1: sb.Exponential(b1), 2: sb.Exponential(b2)})
sb.explain(waiting)

# %%
example = waiting.subs({b1: 2, b2: 1})
print("boundary", example.boundaries[0], " winners", example.winners, " error", example.error)
axes = sb.plot(example)

# %% [markdown]
# ## Betas
#
# Put $\alpha = \alpha_1 - \alpha_2$, $\beta = \beta_1 - \beta_2$ and
# $A = B(\alpha_1, \beta_1)/B(\alpha_2, \beta_2)$. Class 1 wins where
# $x^\alpha (1 - x)^\beta \ge A$. For symmetric classes $\alpha = \beta$, so the boundaries solve
# $x(1 - x) = m$ with $m = A^{1/\beta}$: they are $(1 \pm \sqrt{1 - 4m})/2$.

# %%
symmetric = sb.Problem({1: sb.Beta(2, 2), 2: sb.Beta(5, 5)})
sb.explain(symmetric)

# %%
axes = sb.plot(symmetric)

# %% [markdown]
# **Correction.** Taking the root of order $\beta$ reverses the inequality when $\beta < 0$. So the
# paper's general rule holds only for $\beta > 0$, and its symmetric one only for
# $\alpha_1 < \alpha_2$. In either order, the class with the larger parameter wins in the middle.

# %%
print(symmetric.winners, sb.Problem({1: sb.Beta(5, 5), 2: sb.Beta(2, 2)}).winners)

# %% [markdown]
# ## Exercises
#
# 1. Show that the error for two exponentials depends only on $b_1/b_2$.
# 2. Solve `Beta(2, 5)` against `Beta(4, 2)`. What is the degree of the equation?
