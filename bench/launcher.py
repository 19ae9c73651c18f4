"""`launcher.py SECONDS COMMAND...` prints a command's best time in seconds, and its peak memory in megabytes.

A process inherits the peak of the one that starts it, so this one imports next to nothing.
"""

import os
import sys
import time

#: As in timing.py.
_RUNS = 30


def main() -> None:
    """Repeat the command until the seconds are spent."""
    allowed, command = float(sys.argv[1]), sys.argv[2:]
    times: list[float] = []
    while len(times) < _RUNS and sum(times) < allowed:
        start = time.perf_counter()
        silenced = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=silenced), 0)
        times.append(time.perf_counter() - start)
        if status:
            sys.exit(1)
    print(min(times), usage.ru_maxrss * 1024 / 1e6)


if __name__ == "__main__":
    main()
