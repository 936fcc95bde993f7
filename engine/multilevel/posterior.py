"""The log posterior and its gradient, in coordinates in which it is nearly a standard normal.

A position is (w, t, y, z), and stands for

    β = β̂ + R·w                          from the Laplace approximation's mean and root
    σ = σ̂·exp(t − (ln²(1 + e^−2t) − ln²2)/2)
    Σ = F·Fᵀ,  F_ij = σ_i·y_ij/|y_i|     with y_ii = 1, and y_ij = 0 unless i and j are correlated
    u_i = T_iᵀ·(T_i·(b_i − C_i·β) + z_i)  where T_iᵀ·T_i = (H_i + Σ⁻¹)⁻¹ and T_i is lower triangular

An SD that may be near zero has a long tail in ln σ, which t draws in. z_i is u_i less its
approximate conditional mean, in units of its conditional spread. That is the non-centred form where
a subject's trials say little, and the centred one where they say much. The density has the
Jacobians, so it is exact however rough the approximation is. LKJ(η) on a block of n effects is
Π|y_i|^−(n + 2η − 1).
"""

import math
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.multilevel.laplace import Laplace
from wmtui.engine.multilevel.likelihood import Likelihood, log_likelihoods
from wmtui.engine.multilevel.matrices import inverse_root, product, times, times_transposed
from wmtui.engine.multilevel.model import Multilevel
from wmtui.engine.multilevel.priors import log_prior
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import INNER, kernel


class Coordinates(NamedTuple):
    laplace: Laplace
    pairs: Ints

    @property
    def population(self) -> int:
        """How many come before z."""
        return len(self.laplace.mean) + len(self.laplace.sds) + len(self.pairs)

    def approximate_draws(self, count: int, rng: np.random.Generator) -> Floats:
        """Positions from the Laplace approximation, which holds Σ at its mode."""
        first, last = len(self.laplace.mean), self.population
        positions = rng.normal(size=(count, last + self.laplace.slopes.size))
        positions[:, first:last] = 0
        return positions


class Posterior(NamedTuple):
    coordinates: Coordinates
    likelihood: Likelihood
    design: Floats
    parameter_of: Ints
    people: Ints
    priors: Floats
    lkj_powers: Floats
    """n + 2η − 1, for each element of u."""
    has_kinks: bool

    @classmethod
    def of(cls, multilevel: Multilevel, likelihood: Likelihood, laplace: Laplace) -> Self:
        others = np.bincount(multilevel.pairs.ravel(), minlength=len(laplace.sds))
        return cls(
            Coordinates(laplace, multilevel.pairs),
            likelihood,
            np.ascontiguousarray(multilevel.design(multilevel.rows)),
            multilevel.parameter_of,
            multilevel.rows.people,
            np.array(multilevel.priors, np.float64),
            others.astype(np.float64) + 2 * multilevel.prior(0, "cor").shape,
            multilevel.has_kinks,
        )


class Effects(NamedTuple):
    """What one position stands for."""

    fixed: Floats
    """β."""
    root: Floats
    """F."""
    subjects: Floats
    """u, (subjects, effects)."""
    whitening: Floats
    """F⁻¹."""
    spreads: Floats
    """Each T."""
    means: Floats
    """Each u where z is zero."""


@kernel(**INNER)
def _sd_at(mode: float, t: float) -> tuple[float, float, float]:
    """σ, and the first two derivatives of ln σ in t."""
    bend, share = math.log1p(math.exp(-2 * t)), 1 / (1 + math.exp(2 * t))
    sd = mode * math.exp(t - (bend**2 - math.log(2) ** 2) / 2)
    return sd, 1 + 2 * bend * share, -4 * share * (share + bend * (1 - share))


@kernel(no_cfunc_wrapper=True)
def effects_at(coordinates: Coordinates, position: Floats) -> Effects:
    laplace, pairs = coordinates
    people, size, count = laplace.coupling.shape
    fixed, root = np.empty(count), np.zeros((size, size))
    times(laplace.root, position, fixed)
    for k in range(count):
        fixed[k] += laplace.mean[k]
    for pair in range(len(pairs)):
        root[pairs[pair, 0], pairs[pair, 1]] = position[count + size + pair]
    for i in range(size):
        root[i, i], length = 1.0, 0.0
        for j in range(i + 1):
            length += root[i, j] ** 2
        scale = _sd_at(laplace.sds[i], position[count + i])[0] / math.sqrt(length)
        for j in range(i + 1):
            root[i, j] *= scale
    whitening = product(root, root, False, True)
    inverse_root(whitening)
    precision = product(whitening, whitening, True, False)

    subjects, means = np.empty((people, size)), np.empty((people, size))
    spreads, pull, white = np.empty((people, size, size)), np.empty(size), np.empty(size)
    z = position[count + size + len(pairs) :]
    for s in range(people):
        spread = spreads[s]
        times(laplace.coupling[s], fixed, pull)
        for i in range(size):
            pull[i] = laplace.slopes[s, i] - pull[i]
            for j in range(i + 1):
                spread[i, j] = laplace.information[s, i, j] + precision[i, j]
        inverse_root(spread)
        times(spread, pull, white)
        times_transposed(spread, white, means[s])
        times_transposed(spread, z[s * size :], pull)
        for i in range(size):
            subjects[s, i] = means[s, i] + pull[i]
    return Effects(fixed, root, subjects, whitening, spreads, means)


@kernel(no_cfunc_wrapper=True)
def log_posterior(posterior: Posterior, position: Floats, gradient: Floats) -> float:
    """Up to a constant. It writes the slopes to `gradient`."""
    effects, laplace = effects_at(posterior.coordinates, position), posterior.coordinates.laplace
    count, first_z = len(effects.fixed), len(position) - effects.subjects.size
    in_fixed, in_subjects = np.zeros(count), np.zeros(effects.subjects.shape)
    in_precision = np.zeros(effects.root.shape)
    total = _of_trials(posterior, effects, in_fixed, in_subjects)
    total += _of_subjects(
        posterior.coordinates,
        effects,
        position[first_z:],
        in_subjects,
        (in_fixed, in_precision, gradient[first_z:]),
    )
    total += _of_spreads(posterior, effects, position[count:], in_precision, gradient[count:])
    for k in range(count):
        prior = posterior.priors[k]
        density, slope = log_prior(prior[0], prior[1], prior[2], prior[3], effects.fixed[k])
        total, in_fixed[k] = total + density, in_fixed[k] + slope
    times_transposed(laplace.root, in_fixed, gradient)
    return total


@kernel(**INNER)
def predictors_at(posterior: Posterior, fixed: Floats, subjects: Floats) -> Floats:
    """x·β + z·u, (rows, parameters)."""
    design, predictors = posterior.design, np.zeros(posterior.likelihood.estimated.shape)
    for row in range(len(design)):
        for k in range(design.shape[1]):
            own = fixed[k] if k < len(fixed) else subjects[posterior.people[row], k - len(fixed)]
            predictors[row, posterior.parameter_of[k]] += design[row, k] * own
    return predictors


@kernel(**INNER)
def _of_trials(
    posterior: Posterior, effects: Effects, in_fixed: Floats, in_subjects: Floats
) -> float:
    """The log-likelihood. Its slopes in β and u are added to the last two."""
    design, parameter_of, people = posterior.design, posterior.parameter_of, posterior.people
    predictors = predictors_at(posterior, effects.fixed, effects.subjects)
    count, slopes, total = len(in_fixed), np.zeros(predictors.shape), 0.0
    totals = log_likelihoods(posterior.likelihood, predictors, slopes)
    for row in range(len(design)):
        total += totals[row]
        for k in range(count):
            in_fixed[k] += design[row, k] * slopes[row, parameter_of[k]]
        for k in range(count, design.shape[1]):
            in_subjects[people[row], k - count] += design[row, k] * slopes[row, parameter_of[k]]
    return total


@kernel(**INNER)
def _of_subjects(
    coordinates: Coordinates,
    effects: Effects,
    all_z: Floats,
    in_subjects: Floats,
    out: tuple[Floats, Floats, Floats],
) -> float:
    """Σ (ln|T| − u·Σ⁻¹·u/2) over subjects. It carries the slopes g in u on to β, Σ⁻¹ and z.

    With w = T·g, v = Tᵀ·w and the conditional mean m, those are

        in z:    w
        in β:    −Cᵀ·v
        in Σ⁻¹:  −Tᵀ·(Φ(z·wᵀ) + I/2)·T − v·mᵀ − u·uᵀ/2

    where Φ keeps the lower triangle and halves the diagonal.
    """
    (in_fixed, in_precision, in_z), (laplace, pairs) = out, coordinates
    size, total = in_subjects.shape[1], 0.0
    white, v, through = np.empty(size), np.empty(size), np.empty(len(in_fixed))
    for s in range(len(in_subjects)):
        u, g, spread = effects.subjects[s], in_subjects[s], effects.spreads[s]
        z, w = all_z[s * size :], in_z[s * size :]
        times(effects.whitening, u, white)
        times_transposed(effects.whitening, white, v)
        for i in range(size):
            total += math.log(spread[i, i]) - white[i] ** 2 / 2
            g[i] -= v[i]
        times(spread, g, w)
        times_transposed(spread, w, v)
        times_transposed(laplace.coupling[s], v, through)
        for k in range(len(in_fixed)):
            in_fixed[k] -= through[k]
        # Only the diagonal and the correlated pairs, both ways round, depend on the position.
        for entry in range(-size, 2 * len(pairs)):
            j = k = entry + size
            if entry >= 0:
                j, k = pairs[entry // 2, entry % 2], pairs[entry // 2, 1 - entry % 2]
            slope, above = v[j] * effects.means[s, k] + u[j] * u[k] / 2, 0.0
            for i in range(k, size):
                slope += spread[i, j] * (z[i] * above + (z[i] * w[i] + 1) * spread[i, k] / 2)
                above += w[i] * spread[i, k]
            in_precision[j, k] -= slope / 2
            in_precision[k, j] -= slope / 2
    return total


@kernel(**INNER)
def _of_spreads(
    posterior: Posterior, effects: Effects, position: Floats, in_precision: Floats, gradient: Floats
) -> float:
    """The priors of Σ, less ln|F| a subject. The arrays of coordinates begin at t.

    The slopes G in Σ⁻¹ become −2·Σ⁻¹·G·F⁻ᵀ in F.
    """
    root, whitening, pairs = effects.root, effects.whitening, posterior.coordinates.pairs
    size, people, total = len(root), len(effects.subjects), 0.0
    whitened = product(product(whitening, in_precision, False, False), whitening, False, True)
    in_root, in_scale = product(whitening, whitened, True, False), np.empty(size)
    shortening = np.empty(size)  # 1/|y_i|
    for i in range(size):
        sd, rate, curvature = _sd_at(posterior.coordinates.laplace.sds[i], position[i])
        prior, shortening[i] = posterior.priors[len(effects.fixed) + i], root[i, i] / sd
        density, slope = log_prior(prior[0], prior[1], prior[2], prior[3], sd)
        total += density + math.log(sd * rate) + posterior.lkj_powers[i] * math.log(shortening[i])
        total -= people * math.log(root[i, i])
        in_scale[i] = -people
        for j in range(i + 1):
            in_scale[i] -= 2 * in_root[i, j] * root[i, j]
        gradient[i] = (in_scale[i] + sd * slope + 1) * rate + curvature / rate
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        shrink = position[size + pair] * shortening[i] ** 2
        through_length = shrink * (in_scale[i] + posterior.lkj_powers[i])
        gradient[size + pair] = -2 * in_root[i, j] * root[i, i] - through_length
    return total
