"""Change detection experiments, drawn with NumPy alone."""

import numpy as np
import pandas as pd


def detection(subjects=6, set_sizes=(2, 4, 8), n=80, rates=(0.5,), whole=False, seed=0, **means):
    """Slots, with a `capacity`, `attention` and `guess` that vary a little between subjects."""
    rng = np.random.default_rng(seed)
    grid = np.meshgrid(range(subjects), rates, set_sizes, range(n), indexing="ij")
    subject, rate, size, _ = (each.ravel() for each in grid)
    capacity = means.get("capacity", 3.0) * rng.uniform(0.8, 1.2, subjects)[subject]
    guess = means.get("guess", 0.5) + rng.uniform(-0.1, 0.1, subjects)[subject] + rate - 0.5
    change = rng.random(len(size)) < rate
    knows = rng.random(len(size)) < means.get("attention", 0.9) * capacity.clip(max=size) / size
    guesses = rng.random(len(size)) < guess
    answer = np.where(knows & (change | (not whole)), change, guesses)
    columns = {"subject": subject + 1, "set_size": size, "change": change, "answer": answer}
    frame = pd.DataFrame(columns).astype(int)
    return frame.assign(odds=rate) if len(rates) > 1 else frame
