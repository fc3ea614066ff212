"""Runs a command, and then prints its seconds and its peak memory in MiB as a last line.

A process inherits its parent's peak memory as a floor for its own. So the benchmark, which is large,
starts each command through this script, which is smaller than any of them.
"""

import os
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"\nmetered {time.perf_counter() - started} {mib}")
    sys.exit(os.waitstatus_to_exitcode(status))
