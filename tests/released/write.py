"""Writes `files/`: simulated data, what wmtui 0.1.0 stores of them, and the results it gives.

Run it with that release (commit 88f0ee6) on the path: `PYTHONPATH=RELEASE/src python write.py`.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import wmtui
from wmtui.datasets import library
from wmtui.tui.explorer.app import Explorer
from wmtui.tui.explorer.session import Launch

FOLDER = Path(__file__).absolute().with_name("files")
# Each data set's options, and its analysis with the table to keep and the settings.
IMPORTS = {
    "colours": (
        "--period 360 --where phase=test",
        "fit",
        "fits",
        {"model": "swap", "by": "cue"},
    ),
    "unsigned": ("--period 360 --unit degrees --unsigned", "fit", "fits", {}),
    "bars": ("--period 180 --set-size 2 --subject 1 --target 3 --response 4", "fit", "fits", {}),
    "dots": (
        "--center 400,300 --radius 200 --probes probes.csv",
        *("contexts", "subjects", {"particles": 20, "runs": 1}),
    ),
}


def angles(rng, period, trials=160):
    sizes = np.resize([1, 3], trials)
    items = rng.integers(0, period, (3, trials))
    recalled = np.where((rng.random(trials) < 0.15) & (sizes > 1), items[1], items[0])
    noisy = np.rint(recalled + rng.normal(0, period / 24, trials)).astype(int)
    response = np.where(rng.random(trials) < 0.1, rng.integers(0, period, trials), noisy) % period
    frame = pd.DataFrame({"subject": np.repeat([2, 10], trials // 2), "set_size": sizes})
    others = {
        f"non_target_{n}": pd.Series(items[n], dtype="Int64").where(sizes > 1) for n in (1, 2)
    }
    return frame.assign(target=items[0], response=response, **others)


def write_data(rng):
    colours = angles(rng, 360).assign(cue=np.resize(["in", "in", "out", "out"], 160))
    colours["rt"] = rng.integers(300, 2000, 160)
    colours["phase"] = np.where(np.arange(160) % 80 < 4, "warm", "test")
    colours.to_csv("colours.csv", index=False)
    frame = angles(rng, 360)
    error = ((frame["response"] - frame["target"] + 180) % 360 - 180).abs()
    frame[["subject", "set_size"]].assign(error=error).to_csv("unsigned.csv", index=False)
    angles(rng, 180).iloc[:, :4].to_csv("bars.csv", index=False, header=False)

    trial = np.tile(np.arange(40), 2)
    studied = rng.uniform(-100, 100, (8, 2)).repeat(10, axis=0) + rng.normal(0, 15, (80, 2))
    positions = np.hstack([studied, studied + rng.normal(0, 12, (80, 2))]) + [400, 300] * 2
    dots = pd.DataFrame(positions.astype(int), columns=["x", "y", "x_response", "y_response"])
    dots = dots.assign(subject=np.repeat(["a", "b"], 40), trial=trial + 1, block=trial // 10)
    dots.to_csv("dots.csv", index=False)
    probes = dots[["subject", "trial", "x_response", "y_response"]][9::10].assign(horizon=1)
    probes.to_csv("probes.csv", index=False)


async def explore():
    """Excludes the second subject of `colours`, and chooses a model."""
    app = Explorer(Launch(("colours",)))
    async with app.run_test() as pilot:
        while not app.main.workspace:
            await pilot.pause(0.1)
        workspace = app.main.workspace
        workspace.change_settings(workspace.analyses["fit"].settings(model="swap"))
        await pilot.press("]", "x")
        await pilot.pause(1)


def main():
    assert library.FORMAT == 1, "This is not the first release."
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    os.chdir(FOLDER)
    os.environ["WMTUI_HOME"] = str(FOLDER / "home")
    write_data(np.random.default_rng(1))
    results = {}
    for name, (options, analysis, table, settings) in IMPORTS.items():
        command = Path(sys.executable).with_name("wmtui")
        subprocess.run(
            [command, "import", f"{name}.csv", "--name", name, *options.split()], check=True
        )
        rows = getattr(wmtui, analysis)(name, **settings)[table].to_json(
            orient="split", index=False
        )
        results[name] = {"analysis": analysis, "settings": settings, "table": table, "rows": rows}
    Path("results.json").write_text(json.dumps(results, indent=1) + "\n")
    asyncio.run(explore())
    shutil.rmtree("home/cache", ignore_errors=True)
    for lock in FOLDER.rglob(".lock"):
        lock.unlink()


if __name__ == "__main__":
    main()
