"""Run the tests that scikit-learn and hdbscan ship, from where they are installed, against tepui.

It succeeds if the tests that fail are exactly those that docs/migration.md explains. It needs
``pip install hdbscan`` beside the test dependencies. Give a suite's name to run one, and after it any
arguments for pytest.
"""

import re
import subprocess
import sys
import tempfile
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

import tepui

MIGRATION = Path(__file__).parents[1] / "docs" / "migration.md"
#: Each is a package and one of its test files. The migration page has a heading of the same name.
SUITES = [
    *(f"sklearn/test_{name}" for name in ("hdbscan", "dbscan", "optics")),
    *(f"hdbscan/test_{name}" for name in ("hdbscan", "flat", "rsl", "branches")),
]


class Failures:
    """A pytest plugin that collects the names of the failed tests."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Note a failure, without its parameters."""
        if report.failed:
            self.names.add(report.nodeid.partition("::")[2].partition("[")[0])


def replace_classes(package: str) -> Path:
    """Put tepui in the place of a package's estimators, and return the folder of its tests."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        sys.exit(f"{package} is not installed; run: pip install {package}")
    if package == "sklearn":
        for name in ("HDBSCAN", "DBSCAN", "OPTICS"):
            setattr(import_module("sklearn.cluster"), name, getattr(tepui, name))
        # The function `dbscan` looks its class up here.
        vars(import_module("sklearn.cluster._dbscan"))["DBSCAN"] = tepui.DBSCAN
        return Path(spec.origin).parent / "cluster/tests"
    tepui.compat.hdbscan.install()
    # These tests import one another.
    folder = Path(spec.origin).parent / "tests"
    if tests := spec_from_file_location("hdbscan.tests", folder / "__init__.py"):
        sys.modules[tests.name] = module_from_spec(tests)
    return folder


def run(suite: str, pytest_arguments: list[str]) -> bool:
    """Run one suite, and compare its failures with the page."""
    package, test_file = suite.split("/")
    folder, failures = replace_classes(package), Failures()
    with tempfile.NamedTemporaryFile(suffix=".ini") as no_settings:
        options = ["-c", no_settings.name, "-p", "no:cacheprovider", "--import-mode=importlib", "-q"]
        arguments = [*options, "--tb=no", *pytest_arguments, str(folder / f"{test_file}.py")]
        status = pytest.main(arguments, [failures])
    section = MIGRATION.read_text().partition(f"### {suite}\n")[2].partition("\n#")[0]
    explained = set(re.findall(r"`(test_\w+)`", section))
    for name in sorted(failures.names ^ explained):
        print(f"{name} {'is listed but passes' if name in explained else 'fails and is not listed'}")
    return status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and failures.names == explained


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(not run(sys.argv[1], sys.argv[2:]))
    # The replacements last for the whole process, so each suite gets its own.
    sys.exit(max(subprocess.call([sys.executable, __file__, suite]) for suite in SUITES))
