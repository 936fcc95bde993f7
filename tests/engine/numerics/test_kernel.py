import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wmtui.engine

CALLEE = "from wmtui.engine.numerics.kernel import kernel\n@kernel\ndef value(): return {}\n"
CALLER = """\
from wmtui.engine.callee import value
from wmtui.engine.numerics.kernel import kernel
@kernel
def twice(): return 2 * value()
"""
PROGRAM = "from wmtui.engine.caller import twice; print(twice(), len(twice.stats.cache_hits))"
COMPILED, LOADED = ["2", "0"], ["2", "1"]


@pytest.fixture
def run(tmp_path):
    """Calls a kernel in a new process, and gives its value and whether it came from the cache."""
    engine = tmp_path / "wmtui" / "engine"
    (engine / "numerics").mkdir(parents=True)
    (engine.parent / "__init__.py").touch()
    for name in ("__init__.py", "numerics/kernel.py", "home.py"):
        shutil.copy(Path(wmtui.engine.__file__).parent / name, engine / name)
    (engine / "caller.py").write_text(CALLER)

    def run(value=1, **variables):
        (engine / "callee.py").write_text(CALLEE.format(value))
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache"), **variables}
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return run


def test_the_cache_is_used_until_an_imported_kernel_changes(run, tmp_path):
    assert [run(), run(), run(5)] == [COMPILED, LOADED, ["10", "0"]]
    assert run(NUMBA_CACHE_DIR=str(tmp_path / "wmtui" / "__init__.py" / "impossible")) == COMPILED


def test_a_damaged_file_costs_one_compilation(run, tmp_path):
    def zero_a_block(stored):
        return stored[:200] + bytes(512) + stored[712:]

    run()
    for damage in (zero_a_block, lambda stored: stored[:100]):
        for path in tmp_path.rglob("*.nbc"):
            path.write_bytes(damage(path.read_bytes()))
        assert run() == COMPILED
    assert run() == LOADED


def test_no_cpu_loads_the_kernels_of_another(run, tmp_path):
    other_cpu = {"NUMBA_CPU_NAME": "generic"}
    assert [run(), run(**other_cpu)] == [COMPILED, COMPILED]
    for folder in {path.parent for path in tmp_path.rglob("*.nbc")}:
        first, second = folder.glob("*.nbc")
        stored = first.read_bytes()
        first.write_bytes(second.read_bytes())
        second.write_bytes(stored)
    assert [run(), run(**other_cpu), run()] == [COMPILED, COMPILED, LOADED]
