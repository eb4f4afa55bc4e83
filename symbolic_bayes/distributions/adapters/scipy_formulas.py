"""The families of scipy.stats beyond ours: a density in shapes a, b, c, d, and its two ends.

A mass function on a finite range may leave out its constant factor.
"""

FORMULAS = {
    "alpha": "exp(-(a - 1/x)^2/2)/(sqrt(2*pi)*x^2*Phi(a)), 0, oo",
    "anglit": "cos(2*x), -pi/4, pi/4",
    "argus": (
        "2*(a^2/2)^(3/2)*x*sqrt(1-x^2)*exp(-a^2*(1-x^2)/2)/(gamma(3/2)*GammaP(3/2, a^2/2)), 0, 1"
    ),
    "betaprime": "x^(a-1)*(1+x)^(-a-b)/beta(a, b), 0, oo",
    "bradford": "a/((1+a*x)*log(1+a)), 0, 1",
    "burr": "a*b*x^(-a-1)*(1+x^(-a))^(-b-1), 0, oo",
    "burr12": "a*b*x^(a-1)*(1+x^a)^(-b-1), 0, oo",
    "cosine": "(1+cos(x))/(2*pi), -pi, pi",
    "crystalball": (
        "piecewise(x > -a, exp(-x^2/2), exp(-a^2/2)*(1 - a*(a+x)/b)^(-b))/(b*exp(-a^2/2)"
        "/(a*(b-1)) + sqrt(2*pi)*Phi(a)), -oo, oo"
    ),
    "dgamma": "abs(x)^(a-1)*exp(-abs(x))/(2*gamma(a)), -oo, oo",
    "dpareto_lognorm": (
        "c*d/(c+d)*(exp(c*a + (c*b)^2/2)*x^(-c-1)*Phi((log(x)-a)/b - c*b)"
        " + exp((d*b)^2/2 - d*a)*x^(d-1)*Phi((a-log(x))/b - d*b)), 0, oo"
    ),
    "dweibull": "a*abs(x)^(a-1)*exp(-abs(x)^a)/2, -oo, oo",
    "exponnorm": "exp(1/(2*a^2) - x/a)*Phi(x - 1/a)/a, -oo, oo",
    "exponpow": "a*x^(a-1)*exp(1 + x^a - exp(x^a)), 0, oo",
    "exponweib": "a*b*(1 - exp(-x^b))^(a-1)*exp(-x^b)*x^(b-1), 0, oo",
    "fatiguelife": "(x+1)*exp(-(x-1)^2/(2*x*a^2))/(2*a*sqrt(2*pi)*x^(3/2)), 0, oo",
    "fisk": "a*x^(a-1)/(1+x^a)^2, 0, oo",
    "foldcauchy": "(1/(1+(x-a)^2) + 1/(1+(x+a)^2))/pi, 0, oo",
    "foldnorm": "(exp(-(x-a)^2/2) + exp(-(x+a)^2/2))/sqrt(2*pi), 0, oo",
    "genexpon": "(a + b*(1 - exp(-c*x)))*exp(-(a+b)*x + b*(1 - exp(-c*x))/c), 0, oo",
    "genextreme": (
        "exp(-(1-a*x)^(1/a))*(1-a*x)^(1/a-1), piecewise(a<0, 1/a, -oo), piecewise(a<0, oo, 1/a)"
    ),
    "gengamma": "abs(b)*x^(a*b-1)*exp(-x^b)/gamma(a), 0, oo",
    "genhalflogistic": "2*(1-a*x)^(1/a-1)/(1 + (1-a*x)^(1/a))^2, 0, 1/a",
    "genhyperbolic": (
        "(b^2-c^2)^(a/2)*exp(c*x)*besselk(a - 1/2, b*sqrt(1+x^2))*(1+x^2)^(a/2 - 1/4)"
        "/(sqrt(2*pi)*b^(a - 1/2)*besselk(a, sqrt(b^2-c^2))), -oo, oo"
    ),
    "geninvgauss": "x^(a-1)*exp(-b*(x + 1/x)/2)/(2*besselk(a, b)), 0, oo",
    "genlogistic": "a*exp(-x)/(1+exp(-x))^(a+1), -oo, oo",
    "gennorm": "a*exp(-abs(x)^a)/(2*gamma(1/a)), -oo, oo",
    "genpareto": "(1+a*x)^(-1-1/a), 0, piecewise(a<0, -1/a, oo)",
    "gompertz": "a*exp(x - a*(exp(x) - 1)), 0, oo",
    "gumbel_l": "exp(x - exp(x)), -oo, oo",
    "halfcauchy": "2/(pi*(1+x^2)), 0, oo",
    "halfgennorm": "a*exp(-x^a)/gamma(1/a), 0, oo",
    "halflogistic": "2*exp(-x)/(1+exp(-x))^2, 0, oo",
    "hypsecant": "sech(x)/pi, -oo, oo",
    "invweibull": "a*x^(-a-1)*exp(-x^(-a)), 0, oo",
    "jf_skew_t": (
        "exp((a-b)*asinh(x/sqrt(a+b)))*(1 + x^2/(a+b))^(-(a+b+1)/2)/(2^(a+b-1)*beta(a"
        ", b)*sqrt(a+b)), -oo, oo"
    ),
    "johnsonsb": "b*exp(-(a + b*log(x/(1-x)))^2/2)/(sqrt(2*pi)*x*(1-x)), 0, 1",
    "johnsonsu": "b*exp(-(a + b*asinh(x))^2/2)/sqrt(2*pi*(1+x^2)), -oo, oo",
    "kappa3": "a*(a + x^a)^(-1-1/a), 0, oo",
    "laplace_asymmetric": "piecewise(x >= 0, exp(-a*x), exp(x/a))/(a + 1/a), -oo, oo",
    "levy_l": "exp(1/(2*x))/(sqrt(2*pi)*(-x)^(3/2)), -oo, 0",
    "loggamma": "exp(a*x - exp(x))/gamma(a), -oo, oo",
    "loglaplace": "a/2*piecewise(x < 1, x^(a-1), x^(-a-1)), 0, oo",
    "loguniform": "1/(x*log(b/a)), a, b",
    "lomax": "a*(1+x)^(-a-1), 0, oo",
    "mielke": "a*x^(a-1)*(1+x^b)^(-1-a/b), 0, oo",
    "moyal": "exp(-(x + exp(-x))/2)/sqrt(2*pi), -oo, oo",
    "norminvgauss": (
        "a*besselk(1, a*sqrt(1+x^2))*exp(sqrt(a^2-b^2) + b*x)/(pi*sqrt(1+x^2)), -oo, oo"
    ),
    "pearson3": (
        "abs(2/a)*(4/a^2 + 2*x/a)^(4/a^2 - 1)*exp(-4/a^2 - 2*x/a)/gamma(4/a^2)"
        ", piecewise(a<0, -oo, -2/a), piecewise(a<0, -2/a, oo)"
    ),
    "powerlognorm": "a*exp(-(log(x)/b)^2/2)*Phi(-log(x)/b)^(a-1)/(sqrt(2*pi)*b*x), 0, oo",
    "powernorm": "a*exp(-x^2/2)*Phi(-x)^(a-1)/sqrt(2*pi), -oo, oo",
    "rdist": "(1-x^2)^(a/2-1)/beta(1/2, a/2), -1, 1",
    "recipinvgauss": "exp(-(1-a*x)^2/(2*a^2*x))/sqrt(2*pi*x), 0, oo",
    "rel_breitwigner": (
        "2*sqrt(2)*a^2*sqrt(a^2+1)/(pi*sqrt(a^2 + a*sqrt(a^2+1))*((x^2-a^2)^2 + a^2)), 0, oo"
    ),
    "semicircular": "2*sqrt(1-x^2)/pi, -1, 1",
    "skewcauchy": "1/(pi*(1 + x^2/(1 + a*sign(x))^2)), -oo, oo",
    "skewnorm": "2*exp(-x^2/2)/sqrt(2*pi)*Phi(a*x), -oo, oo",
    "trapezoid": (
        "2*piecewise(x < a, x/piecewise(a = 0, 1, a), x <= b, 1, (1-x)/piecewise(b = 1"
        ", 1, 1-b))/(1+b-a), 0, 1"
    ),
    "truncpareto": "a*x^(-a-1)/(1 - b^(-a)), 1, b",
    "vonmises_line": "exp(a*cos(x))/(2*pi*besseli(0, a)), -pi, pi",
    "weibull_max": "a*(-x)^(a-1)*exp(-(-x)^a), -oo, 0",
    "wrapcauchy": "(1-a^2)/(2*pi*(1 + a^2 - 2*a*cos(x))), 0, 2*pi",
}
FORMULAS |= {"reciprocal": FORMULAS["loguniform"], "vonmises": FORMULAS["vonmises_line"]}
MASS_FUNCTIONS = {
    "betabinom": "binomial(a, x)*beta(x+b, a-x+c)/beta(b, c), 0, a",
    "betanbinom": "binomial(a+x-1, x)*beta(b+a, c+x)/beta(b, c), 0, oo",
    "boltzmann": "exp(-a*x), 0, b-1",
    "hypergeom": "binomial(b, x)*binomial(a-b, c-x)/binomial(a, c), max(0, c-a+b), min(b, c)",
    "logser": "-a^x/(x*log(1-a)), 1, oo",
    "nchypergeom_fisher": "binomial(b, x)*binomial(a-b, c-x)*d^x, max(0, c-a+b), min(b, c)",
    "nhypergeom": "binomial(x+c-1, x)*binomial(a-c-x, b-x), 0, b",
    "planck": "(1-exp(-a))*exp(-a*x), 0, oo",
    "randint": "1/(b-a), a, b-1",
    "yulesimon": "a*beta(x, a+1), 1, oo",
    "zipf": "x^(-a)/zeta(a), 1, oo",
    "zipfian": "x^(-a), 1, b",
}
