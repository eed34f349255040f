"""Kernels start and give right answers whatever state their cache is in."""

import os
import re
import shutil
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
from collections import namedtuple
import numpy as np
from minimax_nav.jit import kernel

OFFSET = {offset}
Pair = namedtuple("Pair", "{fields}")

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
print(answer(10), "loaded" if answer.stats.cache_hits else "compiled")
"""

TWINS = """
from minimax_nav.jit import kernel

def times(factor):
    return kernel("f8(f8)")(lambda x: factor * x)
"""


def install(folder, factor=2, offset=1, fields="a b", body="scaled(x) + OFFSET"):
    whole = "tiny_callee." in body
    imports = "import tiny_callee" if whole else "from tiny_callee import OFFSET, Pair, scaled"
    for name, text in (
        ("tiny_callee.py", CALLEE.format(factor=factor, offset=offset, fields=fields)),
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


def python(code, *words, **variables):
    """What a new process prints, with none of this one's cache settings."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    command = [sys.executable, "-B", "-c", code, *map(str, words)]
    done = subprocess.run(command, env=kept | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def was_cached(function):
    return bool(function.stats.cache_hits)


def test_a_kernel_is_compiled_at_import_and_loaded_from_the_cache_next_time(start):
    first, second = start(), start()
    assert len(first.signatures) == 1 and not was_cached(first)
    assert was_cached(second) and second(10) == 21
    with pytest.raises(TypeError):
        second(1j)
    assert len(second.signatures) == 1


@pytest.mark.parametrize("share", [0, 0.1, 0.9], ids=["empty", "a tenth", "most"])
def test_a_cache_file_cut_short_is_replaced(start, tmp_path, share):
    start()
    (file,) = tmp_path.rglob("*.nbc")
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
        ({"fields": "b a"}, "Pair(2 * x, x).a + 1", 11),
    ],
    ids=["callee", "constant", "module's callee", "module's constant", "order of fields"],
)
def test_an_edit_in_another_file_is_seen(start, edit, body, expected):
    assert start(body=body)(10) == 21
    assert start(body=body, **edit)(10) == expected


def test_an_edit_to_a_single_precision_constant_is_seen(start):
    assert start(offset="np.float32(1)", body="x + OFFSET")(10) == 11
    assert start(offset="np.float32(2)", body="x + OFFSET")(10) == 12


def test_an_edit_replaces_the_kernel_s_file(start, tmp_path):
    start()
    start(factor=3)
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_machine_code_with_a_flipped_bit_is_never_run(start, tmp_path):
    start()
    (file,) = tmp_path.rglob("*.nbc")
    data = bytearray(file.read_bytes())
    data[data.index(b"\x7fELF") + 64] ^= 1
    file.write_bytes(data)
    assert not was_cached(start())


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (numba, "__version__", "0.1"),
        (numba.config, "BOUNDSCHECK", 1),
        (numba.core.codegen.JITCPUCodegen, "magic_tuple", lambda self: ("another", "processor")),
    ],
    ids=["numba", "switch", "processor"],
)
def test_a_kernel_serves_only_what_it_was_compiled_for(start, monkeypatch, owner, name, value):
    start()
    with monkeypatch.context() as changed:
        changed.setattr(owner, name, value)
        assert not was_cached(start())
    assert was_cached(start())


def test_a_cache_folder_of_the_user_s_does_not_hide_the_install_s(start, tmp_path, monkeypatch):
    start()
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "own"))
    assert was_cached(start()) and not (tmp_path / "own").exists()
    start(factor=3)
    assert was_cached(start(factor=3)) and list((tmp_path / "own").rglob("*.nbc"))


def test_with_no_room_beside_the_source_a_kernel_is_kept_at_home(start, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    assert not was_cached(start()) and was_cached(start())


@pytest.mark.parametrize("kernel", ["loaded", "compiled"])
def test_another_user_with_no_home_runs_a_read_only_copy(start, tmp_path, kernel):
    if kernel == "loaded":
        start()
    install(tmp_path)
    with tempfile.TemporaryDirectory() as name:  # nobody may not look into `tmp_path`
        folder = Path(name)
        shutil.copytree(tmp_path, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        files = {folder, *folder.rglob("*")}
        for path in files:
            path.chmod(0o555)
        assert python(AS_A_USER, name, HOME=str(folder / "absent")) == f"21.0 {kernel}"
        assert {folder, *folder.rglob("*")} == files


def test_twins_that_two_processes_compiled_are_not_mistaken_for_each_other(tmp_path):
    (tmp_path / "twins.py").write_text(TWINS)
    both = "import sys; sys.path.append(sys.argv[1]); from twins import times; "
    assert python(both + "print(times(2)(1))", tmp_path) == "2.0"
    assert python(both + "print(times(2)(1), times(3)(1))", tmp_path) == "2.0 3.0"
    assert python(both + "print(times(2)(1), times(3)(1))", tmp_path) == "2.0 3.0"


def test_a_loaded_kernel_finds_symbols_that_only_the_compiler_s_modules_define(start, tmp_path):
    start(body="hash('7') % 1000")
    code = (
        "import sys; sys.path.append(sys.argv[1]); from tiny_caller import answer; "
        "print(bool(answer.stats.cache_hits), answer(7) == hash('7') % 1000)"
    )
    assert python(code, tmp_path) == "True True"


def test_a_warm_start_loads_every_kernel_of_a_flight_and_none_of_the_compiler():
    code = "import sys, minimax_nav.guidance.navigator; print(*sys.modules)"
    cache = {"NUMBA_CACHE_DIR": numba.config.CACHE_DIR}
    loaded = set(python(code, **cache).split())
    assert not loaded & {"numba.np.linalg", "scipy.linalg"}
    root = Path(minimax_nav.__file__).parent
    with_kernels = {
        ".".join((root.name, *file.relative_to(root).with_suffix("").parts))
        for file in root.rglob("*.py")
        if b"@kernel(" in file.read_bytes() and file.parent.name not in ("dp", "papers")
    }
    assert with_kernels and with_kernels <= loaded  # else an install would not compile them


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
