"""Slow, plain versions of the context model, which share no code with the engine."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats
from scipy.special import betaln, gammaln, logsumexp

MU0 = np.array([0.04334575, 0.02048786])
KAPPA0, NU0, LAMBDA0 = 0.0255664, 2.7844579, 0.00523967


def predictive(points, mu0=MU0, kappa0=KAPPA0, nu0=NU0, lambda0=LAMBDA0):
    """The centre, scale matrix and df after some points, by the textbook's batch formulas."""
    n = len(points)
    mean = points.mean(axis=0) if n else mu0
    kappa, df = kappa0 + n, nu0 + n - 1
    scatter = (points - mean).T @ (points - mean)
    scale = lambda0 * np.eye(2) + scatter + kappa0 * n / kappa * np.outer(mean - mu0, mean - mu0)
    return (kappa0 * mu0 + n * mean) / kappa, scale * (kappa + 1) / (kappa * df), df


def recalled(point, members, sigma, **prior):
    centre, scale, _ = predictive(members, **prior)
    precision = np.linalg.inv(scale)
    return np.linalg.solve(precision + np.eye(2) / sigma**2, precision @ centre + point / sigma**2)


def log_marginal(points, **prior):
    return sum(
        stats.multivariate_t(*predictive(points[:index], **prior)).logpdf(point)
        for index, point in enumerate(points)
    )


def paths(length):
    """Every path of moves, as each point's cluster and whether it stuck."""
    found = [((0,), (False,))]
    for _ in range(length - 1):
        found = [
            ((*clusters, cluster), (*stuck, sticks))
            for clusters, stuck in found
            for cluster, sticks in [
                (clusters[-1], True),
                *((other, False) for other in range(max(clusters) + 2)),
            ]
        ]
    return found


def log_restaurant(sizes, alpha):
    """The Chinese restaurant process's probability of a partition (Ewens's formula)."""
    opened = len(sizes) * np.log(alpha) + gammaln(sizes).sum()
    return opened + gammaln(alpha) - gammaln(alpha + sum(sizes))


def log_sticky_prior(clusters, stuck, alpha, rho):
    """`alpha` may be a grid of equally likely values, and `rho` None for a uniform prior."""
    sticks, leaves = sum(stuck), len(stuck) - 1 - sum(stuck)
    entries = np.bincount(np.array(clusters)[~np.array(stuck)])
    seating = logsumexp(log_restaurant(entries, np.atleast_1d(alpha))) - np.log(np.size(alpha))
    if rho is None:
        return seating + betaln(sticks + 1, leaves + 1)
    with np.errstate(divide="ignore"):
        return seating + np.log(rho**sticks * (1 - rho) ** leaves)


def log_printed_prior(clusters, stuck, alpha, rho):
    if any(stuck):
        return -np.inf
    total = 0.0
    for trial in range(1, len(clusters)):
        masses = np.append(np.bincount(clusters[:trial]), alpha)
        masses[clusters[trial - 1]] *= rho / (1 - rho)
        total += np.log(masses[clusters[trial]] / masses.sum())
    return total


@dataclass
class Exact:
    log_evidence: float
    similarity: np.ndarray
    n_clusters: float
    change: float
    recalled: np.ndarray
    rho: float
    scale_belief: np.ndarray


def enumerate_posterior(points, alpha, rho, log_prior=log_sticky_prior, priors=({},), sigma=0.1):
    """The posterior after the last point. `priors` are equally likely priors on the clusters."""
    marginals, recalls = {}, {}
    logs, together, summaries, memories = [], [], [], []
    for clusters, stuck in paths(len(points)):
        labels = np.array(clusters)
        groups = [tuple(np.flatnonzero(labels == label)) for label in range(labels.max() + 1)]
        for group in set(groups) - set(marginals):
            members = points[list(group)]
            marginals[group] = np.array([log_marginal(members, **prior) for prior in priors])
            recalls[group] = [recalled(points[-1], members, sigma, **prior) for prior in priors]
        logs.append(log_prior(clusters, stuck, alpha, rho) + sum(map(marginals.get, groups)))
        together.append(labels[:, None] == labels)
        changed = len(labels) > 1 and labels[-1] != labels[-2]
        summaries.append((len(groups), changed, (sum(stuck) + 1) / (len(points) + 1)))
        memories.append(recalls[groups[labels[-1]]])
    joint = np.exp(logs - logsumexp(logs))
    weights = joint.sum(axis=1)
    n_clusters, change, mean_rho = weights @ np.array(summaries)
    return Exact(
        logsumexp(logs) - np.log(len(priors)),
        np.tensordot(weights, together, 1),
        n_clusters,
        change,
        np.tensordot(joint, memories, 2),
        mean_rho,
        joint.sum(axis=0),
    )


def _student(n, sums, squares):
    """The predictive of every cluster of every particle, from its sums about μ0."""
    kappa, df = KAPPA0 + n, NU0 + n - 1
    dx, dy = sums[0] / kappa, sums[1] / kappa
    factor = (kappa + 1) / (kappa * df)
    xx = (LAMBDA0 + squares[0] - kappa * dx * dx) * factor
    xy = (squares[1] - kappa * dx * dy) * factor
    yy = (LAMBDA0 + squares[2] - kappa * dy * dy) * factor
    return dx, dy, xx, xy, yy, df


def numpy_filter(points, alpha, rho, particles, rng, sigma=0.1):
    """Chen and Liu's filter, vectorised over particles. Returns recalled points and evidence."""
    rows = np.arange(particles)
    # For each particle and cluster: N, n, two sums and three sums of products.
    state = np.zeros((7, particles, 1))
    sizes, last = np.zeros((2, particles), int)
    weights = np.full(particles, 1 / particles)
    memories, log_evidence = np.empty_like(points), 0.0
    for trial, (x, y) in enumerate(points - MU0):
        if sizes.max() == state.shape[2]:
            state = np.concatenate([state, np.zeros((7, particles, 1))], axis=2)
        mx, my, xx, xy, yy, df = _student(state[1], state[2:4], state[4:])
        determinant = xx * yy - xy * xy
        form = (
            yy * (x - mx) ** 2 - 2 * xy * (x - mx) * (y - my) + xx * (y - my) ** 2
        ) / determinant
        density = (1 + form / df) ** (-df / 2 - 1) / (2 * np.pi * np.sqrt(determinant))

        seats = state[0].copy()
        seats[rows, sizes] = alpha
        stay = rho if trial else 0.0
        joins = (1 - stay) * seats / seats.sum(axis=1, keepdims=True) * density
        cumulative = np.column_stack([stay * density[rows, last], joins]).cumsum(axis=1)
        total = cumulative[:, -1]
        move = (cumulative < (rng.random(particles) * total)[:, None]).sum(axis=1)
        last = np.where(move == 0, last, move - 1)
        sizes = np.maximum(sizes, last + 1)
        state[0, rows, last] += move > 0
        state[1:, rows, last] += np.array([1, x, y, x * x, x * y, y * y])[:, None]

        weights = weights * total
        log_evidence += np.log(weights.sum())
        weights /= weights.sum()
        if weights.std() > 0.5 * weights.mean():
            kept = rng.choice(particles, particles, p=weights)
            state, sizes, last = state[:, kept], sizes[kept], last[kept]
            weights = np.full(particles, 1 / particles)

        own = state[:, rows, last]
        mx, my, xx, xy, yy, _ = _student(own[1], own[2:4], own[4:])
        precision = np.linalg.inv(np.array([[xx, xy], [xy, yy]]).transpose(2, 0, 1))
        evidence = precision @ np.column_stack([mx, my])[..., None] + [
            [x / sigma**2],
            [y / sigma**2],
        ]
        memories[trial] = (
            weights @ np.linalg.solve(precision + np.eye(2) / sigma**2, evidence)[..., 0]
        )
    return memories + MU0, log_evidence


def sticky_stream(length, alpha, rho, spread, rng):
    """Points and their clusters from the model's own prior, with round clusters of SD `spread`."""
    clusters, entries, opened = np.zeros(length, dtype=np.int64), [0], 1
    for trial in range(1, length):
        if rng.random() < rho:
            clusters[trial] = clusters[trial - 1]
            continue
        entry = int(rng.random() * (len(entries) + alpha))
        clusters[trial] = entries[entry] if entry < len(entries) else opened
        opened += entry >= len(entries)
        entries.append(int(clusters[trial]))
    radius, angle = np.sqrt(rng.random(opened)), 2 * np.pi * rng.random(opened)
    centres = 0.9 * np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return centres[clusters] + rng.normal(0, spread, (length, 2)), clusters


def scipy_regression(errors, pulls):
    """The log-likelihood and weights of errors that are weighted pulls plus Student t noise."""

    def cost(values):
        residuals = errors - np.tensordot(values[1:], pulls, 1)
        return -stats.multivariate_t.logpdf(residuals, [0, 0], np.exp(values[0]), df=4).sum()

    best = optimize.minimize(cost, [-5, *np.zeros(len(pulls))])
    return -best.fun, best.x[1:]
