"""The ``tepui`` command."""

import signal
import sys

from ._native import run_command


def main() -> int:
    """Run the command line, and return its exit status."""
    # Python's handler would only act once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["tepui", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
