"""Runs the built programs. RUNVOW_BUILD names their folder."""

import contextlib
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RUNVOW_BUILD", ROOT / "build")).resolve()
RUNVOW = BUILD / "bin" / "runvow"
SCENARIOS = BUILD / "bin" / "scenarios"
SANITIZER = os.environ.get("RUNVOW_SANITIZE", "")
TIMEOUT = 120


def spec(name):
    return ROOT / "properties" / f"{name}.qea"


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        cwd=ROOT,
        **options,
    )
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def runvow(*arguments, **options):
    return run(RUNVOW, *arguments, **options)


class Report:
    def __init__(self, text):
        self.records = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
        self.violations = self.of_type("violation")
        self.anomalies = self.of_type("anomaly")
        self.verdicts = [record["verdict"] for record in self.of_type("verdict")]
        (self.summary,) = self.of_type("summary")

    def of_type(self, kind):
        return [record for record in self.records if record["type"] == kind]


class TestCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.address = f"unix:{self.folder}/server.sock"

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, *arguments, **options):
        """Starts runvow, and ends it with the test at the latest."""
        command = list(map(str, [RUNVOW, *arguments]))
        process = self.enterContext(subprocess.Popen(command, text=True, cwd=ROOT, **options))
        self.addCleanup(process.kill)
        return process

    @contextlib.contextmanager
    def server(self, *arguments, **options):
        """Yields the process, and sets self.address."""
        arguments = ["serve", "--listen", self.address, *arguments]
        process = self.start(*arguments, stderr=subprocess.PIPE, **options)
        line = process.stderr.readline()
        self.assertIn("listening on", line)
        self.address = line.split()[-1]
        yield process
        process.terminate()
        rest = process.communicate(timeout=TIMEOUT)[1]
        self.assertEqual((process.returncode, rest), (0, ""))

    def server_report(self, *arguments):
        arguments = ["report", "--server", self.address, "--format", "jsonl", *arguments]
        return Report(runvow(*arguments).stdout)
