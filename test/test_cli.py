"""What all subcommands share: a quick start, and errors without tracebacks."""

import subprocess
import sys

import pytest

from minimax_nav.cli import COMMANDS, fly, main

HELP = """
import sys
from minimax_nav.cli import main
try:
    main(sys.argv[1:])
finally:
    print(*sorted({"numba", "numpy"} & set(sys.modules)), end="", file=sys.stderr)
"""


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def test_help_lists_every_command_and_imports_neither_numba_nor_numpy():
    done = python("-c", HELP, "--help")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(name in done.stdout for name in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_help_does_not_wait_for_numba(command):
    done = python("-c", HELP, command, "--help")
    assert done.returncode == 0 and f"minimax-nav {command}" in done.stdout
    assert "numba" not in done.stderr


@pytest.mark.parametrize("words", [[], ["land"], ["fly", "--wings"], ["fly", "--flights", "x"]])
def test_wrong_usage_is_refused_with_the_usage(words, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(words)
    assert stopped.value.code == 2 and "usage: minimax-nav" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["fly", "plan --from 0 0", "campaign"])
@pytest.mark.parametrize("content", [None, b"", b"area: [", b"speed: 5", b"\xff\xfe\x00\x01"])
def test_a_bad_mission_file_is_named_in_the_error(command, content, tmp_path, capsys):
    path = tmp_path / "wrong.yaml"
    if content is not None:
        path.write_bytes(content)
    assert main([*command.split(), str(path)]) == 2
    assert capsys.readouterr().err.startswith(f"minimax-nav: {path}")


def test_the_process_exits_non_zero_with_no_traceback(tmp_path):
    done = python("-m", "minimax_nav", "fly", str(tmp_path / "absent.yaml"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "absent.yaml" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "error, code, message",
    [
        (KeyboardInterrupt(), 130, ""),
        (BrokenPipeError(), 141, ""),
        (OSError(28, "No space left", "out.html"), 2, "out.html: No space left"),
        (ModuleNotFoundError(name="shapely.ops"), 2, "pip install '.[zones]'"),
    ],
)
def test_troubles_outside_the_program_have_their_own_exit_code_and_message(
    error, code, message, monkeypatch, capsys
):
    def run(args):
        raise error

    monkeypatch.setattr(fly, "run", run)
    assert main(["fly"]) == code
    printed = capsys.readouterr().err
    assert message in printed and bool(message) == bool(printed)
