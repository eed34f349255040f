"""Kernels start and give right answers whatever state their cache is in."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import BuiltinFunctionType

import numba
import numpy as np
import pytest

import minimax_nav
from minimax_nav import Navigator
from minimax_nav.jit import CHECKED, quick_exp
from minimax_nav.mapping import layers
from minimax_nav.sim.flights import fly
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.vehicle import Vehicle

CALLEE = """
from minimax_nav.jit import kernel

OFFSET = {offset}

@kernel()
def scaled(x):
    return {factor} * x
"""
CALLER = """
{imports}
from minimax_nav.jit import kernel

@kernel("f8(f8)")
def answer(x):
    return {body}
"""
# Root may write anywhere, so it becomes nobody once Python's own files have been read.
AS_A_USER = """
import os, sys
from minimax_nav.jit import kernel
kernel("f8(f8)")(lambda x: 2 * x + 1)
if os.getuid() == 0:
    os.setgid(65534)
    os.setuid(65534)
sys.path.insert(0, sys.argv[1])
assert not os.access(sys.argv[1], os.W_OK)
from tiny_caller import answer
print(answer(10))
"""


def install(folder, factor=2, offset=1, body="scaled(x) + OFFSET"):
    whole = "tiny_callee." in body
    imports = "import tiny_callee" if whole else "from tiny_callee import OFFSET, scaled"
    for name, text in (
        ("tiny_callee.py", CALLEE.format(factor=factor, offset=offset)),
        ("tiny_caller.py", CALLER.format(imports=imports, body=body)),
    ):
        path = folder / name
        if not path.exists() or path.read_text() != text:
            path.write_text(text)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports the tiny kernel afresh, as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def start(**source):
        install(tmp_path, **source)
        try:
            return import_module("tiny_caller").answer
        finally:
            for name in ("tiny_caller", "tiny_callee"):
                sys.modules.pop(name, None)

    return start


def was_cached(function):
    return bool(function.stats.cache_hits)


def test_a_kernel_is_compiled_at_import_and_loaded_from_the_cache_next_time(start):
    first, second = start(), start()
    assert len(first.signatures) == 1 and not was_cached(first)
    assert was_cached(second) and second(10) == 21
    with pytest.raises(TypeError):
        second(1j)
    assert len(second.signatures) == 1


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("share", [0, 0.1, 0.9], ids=["empty", "a tenth", "most"])
def test_a_cache_file_cut_short_is_replaced(start, tmp_path, files, share):
    start()
    (file,) = tmp_path.rglob(files)
    os.truncate(file, int(share * file.stat().st_size))
    assert start()(10) == 21
    assert was_cached(start())


@pytest.mark.parametrize(
    "edit, body, expected",
    [
        ({"factor": 3}, "scaled(x) + OFFSET", 31),
        ({"offset": 2}, "2 * x + OFFSET", 22),
        ({"factor": 3}, "tiny_callee.scaled(x) + 1", 31),
        ({"offset": 2}, "2 * x + tiny_callee.OFFSET", 22),
    ],
    ids=["callee", "constant", "callee through its module", "constant through its module"],
)
def test_an_edit_in_another_file_is_seen(start, edit, body, expected):
    assert start(body=body)(10) == 21
    assert start(body=body, **edit)(10) == expected


def test_a_read_only_install_with_no_home_compiles_at_each_start():
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    with tempfile.TemporaryDirectory() as name:  # nobody may not look into `tmp_path`
        folder = Path(name)
        install(folder)
        for path in (*folder.iterdir(), folder):
            path.chmod(0o555)
        command = [sys.executable, "-B", "-c", AS_A_USER, name]
        done = subprocess.run(
            command, env=kept | {"HOME": str(folder / "absent")}, capture_output=True, text=True
        )
        assert (done.stdout, done.stderr) == ("21.0\n", "")
        assert len(list(folder.iterdir())) == 2


def test_no_kernel_uses_numbas_own_cache_which_fails_on_a_read_only_install():
    files = list(Path(minimax_nav.__file__).parent.rglob("*.py"))
    own_cache = re.compile(rb"\bcache=|enable_caching")
    assert files and not [file for file in files if own_cache.search(file.read_bytes())]


def test_quick_exp_is_near_the_exponential_and_keeps_its_order_everywhere():
    near = np.linspace(-7, 7, 141, dtype=np.float32)
    np.testing.assert_allclose([quick_exp(x) for x in near], np.exp(near), rtol=0.1)
    values = [quick_exp(np.float32(x)) for x in (-np.inf, -1e9, *range(-40, 41), 1e9, np.inf)]
    assert quick_exp(np.float32(0)) == 1
    assert 0 < values[0] < 1e-17 and 1e15 < values[-1] < np.inf
    assert values == sorted(values) and len(set(values)) == 81


@pytest.mark.parametrize(
    ("name", "preset"), [("paper", "ideal"), ("field", "multirotor"), ("emitters", "fixed_wing")]
)
def test_direct_kernels_are_given_the_types_of_their_signatures(name, preset, monkeypatch):
    modules = [module for key, module in sys.modules.items() if key.startswith("minimax_nav.")]
    for module in modules:
        for key, value in list(vars(module).items()):
            if isinstance(value, BuiltinFunctionType) and value in CHECKED:
                monkeypatch.setattr(module, key, CHECKED[value])
    assert layers.combine in CHECKED.values()
    scenario = Scenario.load(name)
    scenario = replace(scenario, world=replace(scenario.world, vehicle=Vehicle(preset=preset)))
    assert all(flight.arrived for flight in fly(Navigator(scenario.mission), scenario, 2).flights)
