import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.conftest import ROOT

PROGRAM = """
import json
from wmtui.engine import models
from wmtui.engine.models import registry
models.__path__.append(".")
registry.NAMES += ("decay",)
registry.ALL_NAMES += ("decay",)  # as it would follow from that line

import wmtui
data = wmtui.load("trials.csv", unit="degrees", period=360)
fits = wmtui.fit(data, model="decay", bias=True, swaps=True, share="rate", intervals=True)["fits"]
twin = wmtui.simulate(data, model="decay")["trials"]
ranking = wmtui.compare(data, model=["mixture", "decay"], bias=True)["comparison"]
recovered = wmtui.recover(data, model="decay", repetitions=8)["recovery"]
left_out = wmtui.compare("demo-slots", model=["mixture", "decay"]).report.notes
print(json.dumps([
    fits.to_dict("list"), list(twin), list(ranking["model"]), recovered["r"].min(), left_out
]))
"""


def test_the_manuals_example_needs_one_file_and_one_registry_line(tmp_path):
    (source,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/models.md").read_text("utf-8"), re.S
    )
    (tmp_path / "decay.py").write_text(source, "utf-8")
    rng, n = np.random.default_rng(0), 4000
    delay, (target, other) = rng.uniform(0, 8, n), rng.uniform(0, 360, (2, n))
    noise = np.degrees(rng.vonmises(0, 30 / (1 + 0.5 * delay))) + 9
    response = (np.where(rng.random(n) < 0.1, other, target) + noise) % 360
    columns = {"delay": delay, "target": target, "non_target_1": other, "response": response}
    pd.DataFrame({"subject": 1, "set_size": 2, **columns}).to_csv(
        tmp_path / "trials.csv", index=False
    )
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path)
    fits, simulated, ranking, least_r, notes = json.loads(output)
    for name, truth in {"kappa": 30, "rate": 0.5, "bias": 9, "swap_rate": 0.1}.items():
        assert fits[name][0] == pytest.approx(truth, rel=0.25)
        assert fits[f"{name}_low"][0] < truth < fits[f"{name}_high"][0]
    assert "delay" in simulated
    assert ranking == ["decay", "mixture"]
    assert least_r > 0.8
    assert any("decay was left out: it needs a number for delay" in note for note in notes)
