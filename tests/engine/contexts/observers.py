"""Simulated observers, with and without clusters. They share no code with the accounts."""

from dataclasses import replace

import numpy as np


def length(vectors):
    return np.hypot(vectors[:, :1], vectors[:, 1:])


def recency(points, decay):
    """Towards the mean of the earlier dots, each weighing `decay` of the next."""
    pull = np.zeros_like(points)
    for trial in range(1, len(points)):
        weights = float(decay) ** np.arange(trial)[::-1]
        pull[trial] = weights @ points[:trial] / weights.sum() - points[trial]
    return pull


def nearby(points, reach, back=1):
    """Serial dependence: towards each of the last dots, by a derivative of a Gaussian."""
    pull = np.zeros_like(points)
    for lag in range(1, back + 1):
        step = points[:-lag] - points[lag:]
        pull[lag:] += 0.6 ** (lag - 1) * step * np.exp(-(length(step) ** 2) / (2 * reach**2))
    return pull


def ring(points):
    """Towards a radius of 0.6."""
    return points * (0.6 / np.maximum(length(points), 1e-9) - 1)


def quadrants(points):
    """Towards a prototype in the middle of the dot's quadrant."""
    return 0.45 * np.sign(points) - points


def noise(count, rng, heavy):
    """About the size of that in robbins2014, with a scale that differs between subjects."""
    normal = rng.normal(0, 0.07 * rng.lognormal(0, 0.3), (count, 2))
    return normal / np.sqrt(rng.chisquare(3, (count, 1)) / 3) if heavy else normal * 1.3


def answering(stream, pull, rng, heavy=True):
    """One subject, with a strength of this pull and a radial bias of their own."""
    points = stream.points
    bias = rng.normal(0.04, 0.04) * -points + rng.normal(0.03, 0.03) * ring(points)
    errors = bias + rng.normal(1, 0.4) * pull + noise(len(points), rng, heavy)
    return replace(stream, responses=points + errors)


def with_responses(trials, streams):
    x, y = np.concatenate([stream.responses for stream in streams]).T
    return replace(trials, frame=trials.frame.assign(x_response=x, y_response=y))
