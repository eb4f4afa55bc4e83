"""Check the inversion for several normals, and for two Student classes: FIRST_SEED COUNT.

Random hard cases of normals in the plane are solved by inversion, and by sections, which share no
code with it. The digits that the inversion claims must be right. Otherwise it is checked against
itself, to more digits, with the classes and the coordinates in the other order.
"""

import collections
import resource
import sys

import numpy as np

import symbolic_bayes as sb
from symbolic_bayes._numerics import bits_for, precision
from symbolic_bayes._solvers.space.methods.method import settled_digits
from symbolic_bayes._solvers.space.methods.several_normals import SeveralNormals

KINDS = "plain", "near", "far", "nested", "thin", "touching", "singular"


def draw(rng, kind, count, size):
    """Return means, shapes and weights."""
    turns = np.linalg.qr(rng.normal(size=(count, size, size)))[0]
    decades = 3 if kind == "thin" else 0.4
    shapes = turns * 10 ** rng.uniform(-decades, decades, (count, 1, size)) @ turns.mT
    means, weights = 2 * rng.normal(size=(count, size)) / size**0.5, rng.uniform(0.3, 1, count)
    if kind == "near":
        small = 10 ** rng.uniform(-7, -1)
        means, shapes, weights = small * means, shapes[0] + small * shapes, weights**small
    elif kind == "far":
        means *= 10 ** rng.uniform(0.5, 1.5)
    elif kind == "nested":
        shapes *= 100.0 ** np.arange(count)[:, None, None]
    elif kind == "touching":  # the last class nearly ties with the best at its own mean
        shapes[-1] /= 20
        laws = map(sb.MultivariateNormal, means, (shapes + shapes.mT) / 2)
        heights = [law.pdf(means[-1:])[0] for law in laws]
        nearly = 1 + rng.choice([-1, 1]) * 10 ** rng.uniform(-8, -2)
        weights[-1] = nearly * max(weights[:-1] * heights[:-1]) / heights[-1]
    elif kind == "singular":  # one more coordinate, a copy of the first
        axes = [*range(size), 0]
        means, shapes = means[:, axes], shapes[:, axes][:, :, axes]
    return means, (shapes + shapes.mT) / 2, weights


def group_of(family, means, shapes, weights):
    problem = sb.Problem(list(map(family, means, shapes)), list(weights), normalize=True)
    return problem.solution.groups[0]


def check(seed):
    """Return a name for the problem, the digits claimed, and whether they are right."""
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    count, size = rng.choice([2, 2, 3, 3, 3, 3, 3, 4]), rng.choice([2, 2, 2, 5, 20])
    dof = rng.choice([0.5, 3, 40])
    family = sb.MultivariateNormal if count > 2 else lambda *row: sb.MultivariateT(*row, dof)
    means, shapes, weights = draw(rng, kind, count, size)
    group = group_of(family, means, shapes, weights)
    mirror = group_of(family, means[::-1, ::-1], shapes[::-1, ::-1, ::-1], weights[::-1])
    wanted = group.rule.risks if seed % 2 else group.rule.single(*rng.integers(count, size=2))
    method = SeveralNormals(group.classes, group.rule) if count > 2 else group.method
    bits = {2: bits_for(13), 3: bits_for(10), 4: bits_for(6)}[count]
    with precision(128):
        found = method.enclose_quickly(wanted, bits)
        truth = mirror.method.enclose_quickly(wanted[::-1, ::-1], bits + (24 if count == 2 else 6))
        name = "2 Student" if count == 2 else f"{count} normal"
        name += ", error" if seed % 2 else ", entry"
        return (
            name,
            kind,
            15 if found.is_zero() else settled_digits(found, 15),
            found.overlaps(truth),
        )


def main(first, count):
    digits, wrong = collections.defaultdict(list), 0
    for seed in range(first, first + count):
        try:
            name, kind, claimed, is_right = check(seed)
        except sb.Undecided as refusal:
            print(f"{seed}: {refusal}", flush=True)
            continue
        digits[name].append(claimed)
        wrong += not is_right
        if not is_right or claimed < (6 if name.startswith("4") else 10):
            print(f"{seed} ({name}, {kind}): {claimed} digits, right: {is_right}", flush=True)
    for name, found in sorted(digits.items()):
        print(f"{name}: {len(found)} cases, least digits {min(found)}, median {np.median(found)}")
    print(f"wrong: {wrong}; {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB at most")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
