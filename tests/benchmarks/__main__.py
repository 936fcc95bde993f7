"""`python -m tests.benchmarks [AREA...]` prints the table, and exits 1 on a missed target."""

import functools
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.measure import SHARED, WMTUI, best_of, table_line

HEADINGS = ("Operation", "Time", "Against", "Its time", "Ratio", "Peak", "Target")


def duration(seconds):
    if seconds is None:
        return ""
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            return f"{seconds / size:.3g} {unit}"
    return ""


@functools.cache
def slowness():
    """Targets in seconds are for a machine that draws 10⁸ von Mises values in 6 s."""
    return best_of(lambda: np.random.default_rng(0).vonmises(0, 8, 10**7), repeats=2) / 0.6


def targets(row, ratio):
    """Each target in words, and whether it is met."""
    if row.speedup_target is not None:
        yield f"≥ {row.speedup_target:.3g}×", ratio >= row.speedup_target
    if row.seconds_target is not None:
        allowed = row.seconds_target * slowness()
        yield f"≤ {duration(row.seconds_target)}", row.seconds <= allowed
    if row.megabytes_target is not None:
        yield f"≤ {row.megabytes_target:.0f} MB", row.megabytes <= row.megabytes_target


def print_row(row):
    if isinstance(row, str):
        print(row, flush=True)
        return True
    ratio = row.baseline_seconds and row.baseline_seconds / row.seconds
    judged = list(targets(row, ratio))
    cells = (
        row.name,
        duration(row.seconds),
        row.baseline,
        duration(row.baseline_seconds),
        (f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×") if ratio else "",
        f"{row.megabytes:.0f} MB" if row.megabytes else "",
        ", ".join(words if met else f"{words} MISSED" for words, met in judged),
    )
    print(table_line(*cells), flush=True)
    return all(met for _, met in judged)


def main(areas):
    known = [path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")]
    published = SHARED / "data" / "published"
    for name in ("bays2018", "oberauer2017", "pascucci2019", "robbins2014", "rouder2008"):
        source = ["--from", published] if published.is_dir() else []
        subprocess.run([WMTUI, "datasets", "fetch", name, *source], check=True, stdout=sys.stderr)
    all_met = True
    print(f"Targets in seconds are multiplied by {slowness():.2f} on this machine.")
    for area in areas or sorted(known):
        print(f"\n### {area.title()}\n{table_line(*HEADINGS, heading=True)}")
        for row in importlib.import_module(f"tests.benchmarks.bench_{area}").rows():
            all_met &= print_row(row)
    return 0 if all_met else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(WMTUI_HOME=home, OPENBLAS_NUM_THREADS="1")
        os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[2] / ".kernel_cache"))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        sys.exit(main(sys.argv[1:]))
