"""Small experiments with known effects, drawn with NumPy alone."""

import numpy as np
import pandas as pd


def experiment(cells, trials=150, seed=0):
    """Tidy trials from cells that each give their labels, `sd` in degrees and `p_target`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame([{"set_size": 4, "sd": 15.0, "p_target": 0.8, **cell} for cell in cells])
    frame = frame.loc[frame.index.repeat(trials)].reset_index(drop=True)
    errors = np.degrees(rng.vonmises(0, np.radians(frame.pop("sd")) ** -2 + 0.5))
    guessed = rng.random(len(frame)) > frame.pop("p_target")
    return frame.assign(error=np.where(guessed, rng.uniform(-180, 180, len(frame)), errors))


def two_conditions(subjects=10, effect=4.0, set_sizes=(4,), **options):
    return experiment(
        [
            {"subject": f"s{subject}", "cue": cue, "set_size": size, "sd": 12 + subject % 5 + shift}
            for subject in range(subjects)
            for cue, shift in (("neutral", effect), ("valid", 0))
            for size in set_sizes
        ],
        **options,
    )


def people(subjects, trials, spread=1.0, seed=0, session=0):
    """One cell each. With a `spread` of 1, SD is 18° ± 3° and P(target) is 0.7 ± 0.12."""
    rng = np.random.default_rng([seed, 1])
    sds = rng.normal(18, 3 * spread, subjects).clip(5)
    shares = rng.normal(0.7, 0.12 * spread, subjects).clip(0.05, 0.99)
    cells = [{"subject": s, "sd": sds[s], "p_target": shares[s]} for s in range(subjects)]
    return experiment(cells, trials, [seed, 2, session])
