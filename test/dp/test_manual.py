import re
from pathlib import Path

import minimax_nav.dp

PAGE = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")


def test_the_manuals_examples_run_and_hold():
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert examples
    exec("\n".join(examples), {"__name__": "manual"})


def test_the_manual_names_everything_that_is_exported():
    assert [name for name in minimax_nav.dp.__all__ if name not in PAGE] == []
