"""Times `runvow check`, from a CSV file to the verdict, with any peers in the same run.

Usage: check_bench.py BUILD_FOLDER [PEER]...

A peer is a command that is called with a workload's kind and its file, and exits with 0 if the
property holds. Write KIND,KIND=COMMAND to give it only some workloads.
"""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROPERTIES = Path(__file__).resolve().parents[1] / "properties"
KINDS = ["hasnext", "openclose", "auction", "unsafeiter", "unsafemap"]
EVENTS = 5_000_000
LIVE = 1000
ROUNDS = 7


def measure(command: list[str]) -> tuple[float, float]:
    """Returns seconds of wall time, and megabytes at the peak."""
    start = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(
        os.posix_spawnp(command[0], command, os.environ, file_actions=quiet), 0
    )
    if status != 0:
        sys.exit(f"{shlex.join(command)} did not find the property satisfied")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def write_trace(build: Path, arguments: list[str], path: str) -> str:
    with open(path, "w") as trace:
        subprocess.run([str(build / "bin/workload"), *arguments], stdout=trace, check=True)
    return path


def check_command(build: Path, kind: str, trace: str) -> list[str]:
    return [str(build / "bin/runvow"), "check", "--spec", str(PROPERTIES / f"{kind}.qea"), trace]


def compare(build: Path, kind: str, peers: list[str], folder: str) -> None:
    arguments = [kind, str(EVENTS), str(LIVE), "0", "1"]
    trace = write_trace(build, arguments, f"{folder}/int.csv")
    hex_trace = write_trace(build, [*arguments, "hex"], f"{folder}/hex.csv")
    commands = {
        "runvow": check_command(build, kind, trace),
        "runvow, hex ids": check_command(build, kind, hex_trace),
    }
    for peer in peers:
        kinds, _, command = peer.rpartition("=")
        if not kinds or kind in kinds.split(","):
            words = shlex.split(command)
            commands[Path(words[0]).name] = [*words, kind, trace]
    runs = {name: [measure(words) for _ in range(ROUNDS)] for name, words in commands.items()}
    ours = statistics.median(seconds for seconds, _ in runs["runvow"])
    for name, results in runs.items():
        seconds = statistics.median(result[0] for result in results)
        megabytes = statistics.median(result[1] for result in results)
        figures = f"{seconds * 1000:7.0f} ms {megabytes:6.0f} MB {seconds / ours:6.1f}x"
        print(f"{kind:11} {name:16} {figures}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        for workload in KINDS:
            compare(Path(sys.argv[1]), workload, sys.argv[2:], scratch)
