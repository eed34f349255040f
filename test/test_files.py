import resource
import subprocess
import sys

import pytest

from minimax_nav.files import write_whole

FULL_DISK = """
import resource, signal, sys
from minimax_nav.cli import main
import minimax_nav.guidance.navigator, minimax_nav.report.picture
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
commands = (line.split() for line in sys.argv[1:])
print("codes", *(main(words) for words in commands))
"""
MISSION = """
origin: {lat: 45, lon: 10}
area: {x: [0, 100], y: [0, 100]}
goal: {x: 90, y: 90, radius: 10}
speed: 5
"""


def test_a_link_is_followed_and_a_mode_is_kept(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert (link.is_symlink(), file.read_bytes(), file.stat().st_mode & 0o777) == (1, b"new", 0o600)
    assert sorted(tmp_path.iterdir()) == [file, link]


def test_a_failure_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError) as failure:
        write_whole(tmp_path / "nowhere/file", b"")
    assert failure.value.filename == str(tmp_path / "nowhere/file")


def test_a_full_disk_leaves_every_old_output_whole(tmp_path):
    """A limit on a file's size fails a write part of the way through, as a full disk does."""
    assert resource.getrlimit(resource.RLIMIT_FSIZE)[0] == resource.RLIM_INFINITY
    (tmp_path / "m.yaml").write_text(MISSION)
    fly, plan = "fly m.yaml --flights 1", "plan m.yaml --from 10 10"
    commands = {
        "a.html": f"{fly} --report",
        "a.png": f"{fly} --picture",
        "a.mcap": f"{fly} --record",
        "a.plan": f"{plan} --qgc",
        "a.json": f"{plan} --geojson",
    }
    old = b'{"generator": "minimax_nav"}'
    for name in commands:
        (tmp_path / name).write_bytes(old)
    words = [f"{command} {name}" for name, command in commands.items()]
    command = [sys.executable, "-B", "-c", FULL_DISK, *words]  # Python would keep a cut .pyc file
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "codes 2 2 2 2 2" in result.stdout, result.stderr
    assert result.stderr.count("File too large") == 5
    assert {file.read_bytes() for file in tmp_path.glob("a.*")} == {old}
    assert len(list(tmp_path.iterdir())) == 1 + len(commands)
