"""In CI nothing may be skipped: a missing ROS or browser must not pass for a green run."""

import os

import pytest

pytest.register_assert_rewrite("support.contract")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, which fails CI.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
