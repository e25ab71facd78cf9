"""Times `runvow check` with 1 to 16 shards, in millions of events a second.

Usage: shard_bench.py BUILD_FOLDER
"""

import statistics
import sys
import tempfile
from pathlib import Path

from check_bench import KINDS, check_command, measure, write_trace

EVENTS = 30_000_000
LIVE = 100_000
SHARDS = [1, 2, 4, 8, 16]
ROUNDS = 3


def rate(command: list[str]) -> float:
    return EVENTS / 1e6 / statistics.median(measure(command)[0] for _ in range(ROUNDS))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1])
    print(f"{'shards':11}", *(f"{shards:6}" for shards in SHARDS))
    with tempfile.TemporaryDirectory() as scratch:
        for kind in KINDS:
            trace = write_trace(build, [kind, str(EVENTS), str(LIVE), "0"], f"{scratch}/trace.csv")
            check = check_command(build, kind, trace)
            rates = [rate([*check, "--shards", str(shards)]) for shards in SHARDS]
            print(f"{kind:11}", *(f"{value:6.0f}" for value in rates), flush=True)
