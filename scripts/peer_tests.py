"""Run the HDBSCAN tests that scikit-learn and hdbscan ship, from where they are installed, against tepui.

It succeeds if the tests that fail are exactly those that docs/migration.md explains. It needs
``pip install hdbscan`` beside the test dependencies.
"""

import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest
import sklearn.cluster

import tepui

MIGRATION = Path(__file__).parents[1] / "docs" / "migration.md"
#: Each package's test file, and the heading of its failures on the migration page.
SUITES = {
    "sklearn": ("cluster/tests/test_hdbscan.py", "### scikit-learn's tests"),
    "hdbscan": ("tests/test_hdbscan.py", "### hdbscan's tests"),
}


class Failures:
    """A pytest plugin that collects the names of the failed tests."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Note a failure, without its parameters."""
        if report.failed:
            self.names.add(report.nodeid.partition("::")[2].partition("[")[0])


def run(package: str, pytest_arguments: list[str]) -> bool:
    """Run one package's tests with its classes replaced by ours, and compare with the page."""
    (test_file, heading), spec = SUITES[package], find_spec(package)
    if spec is None or spec.origin is None:
        sys.exit(f"{package} is not installed; run: pip install {package}")
    if package == "sklearn":
        sklearn.cluster.HDBSCAN = tepui.HDBSCAN
    else:
        tepui.compat.hdbscan.install()

    failures = Failures()
    with tempfile.NamedTemporaryFile(suffix=".ini") as no_settings:
        options = [
            "-c",
            no_settings.name,
            "-p",
            "no:cacheprovider",
            "--import-mode=importlib",
            "-q",
            "--tb=no",
        ]
        status = pytest.main(
            [*options, *pytest_arguments, str(Path(spec.origin).parent / test_file)], [failures]
        )
    section = MIGRATION.read_text().partition(heading)[2].partition("\n#")[0]
    explained = set(re.findall(r"`(test_\w+)`", section))
    for name in sorted(failures.names ^ explained):
        print(f"{name} {'is listed but passes' if name in explained else 'fails and is not listed'}")
    return status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and failures.names == explained


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(not run(sys.argv[1], sys.argv[2:]))
    # The replacements last for the whole process, so each package gets its own.
    sys.exit(max(subprocess.call([sys.executable, __file__, package]) for package in SUITES))
