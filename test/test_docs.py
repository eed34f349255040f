import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from minimax_nav.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_tutorial_does_what_it_says_up_to_sitl(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8").partition("## 4.")[0]
    printed = []
    for before, kind, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "yaml":
            Path(re.findall(r"`(\S+\.yaml)`", before)[-1]).write_text(block)
            continue
        for program, *words in map(shlex.split, block.splitlines()):
            if program == "minimax-nav":
                assert main(words) == 0
                printed.append(capsys.readouterr().out)
            elif program == "cd":
                monkeypatch.chdir(*words)
            else:
                program = sys.executable if program == "python" else program
                subprocess.run([program, *words], check=True)
    replayed, listed, _, *flown = printed
    assert " 10.00 " in replayed and "origin {lat: 47.0, lon: 8.0}" in replayed
    assert "site.mem: 1 zone" in listed
    without, with_memory = (re.findall(r"yes +\S+ +(\S+)", table) for table in flown)
    assert float(without[0]) > 0
    assert with_memory == ["0.00"] * 2
