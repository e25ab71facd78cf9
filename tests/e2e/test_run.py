"""`runvow run`, on the programs of tests/programs/scenarios.c."""

import os
import random
import signal
import struct
import subprocess
import unittest

from support import ROOT, SANITIZER, SCENARIOS, TIMEOUT, Report, TestCase, run, runvow, spec

MANY = 200000
WATCH = ["run", "--spec", spec("openclose"), "--format", "jsonl", "--invariants"]
# A sanitizer's own bookkeeping does not survive a thread or fork that goes behind its back.
bypasses_libc = unittest.skipIf(SANITIZER, "makes raw system calls")


def anomalies_of(values):
    """DIDUCE on every value, with no filter."""
    first, fixed, found = values[0], 2**64 - 1, []
    for count, value in enumerate(values, start=1):
        relaxed = fixed & ~(value ^ first)
        drop = count / 2 ** (64 - fixed.bit_count()) - count / 2 ** (64 - relaxed.bit_count())
        if drop > 1:
            found.append((value, count, drop))
        fixed = relaxed
    return found


class RunTest(TestCase):
    def watch(self, *scenario, **options):
        """Also holds the recording to the same report."""
        recording = self.folder / "run.rec"
        done = runvow(*WATCH, "--record", recording, "--", SCENARIOS, *scenario, **options)
        report = Report(done.stderr)
        replayed = runvow("check", "--format", "jsonl", "--shards", 3, recording)
        self.assertEqual(Report(replayed.stdout).records, report.records)
        return done, report

    def expect(self, scenario, status, verdict, events, ends, lost=0):
        done, report = self.watch(*scenario.split())
        summary = report.summary
        self.assertEqual(report.violations, [])
        self.assertEqual(
            (done.returncode, report.verdicts, summary["events"], summary["lost"]),
            (status, [verdict], events, lost),
        )
        self.assertCountEqual([stream["end"] for stream in summary["streams"]], ends)
        return report

    def test_threads_keep_their_order_and_their_counts(self):
        report = self.expect("threads", 0, "satisfied", 4 * MANY, ["exit"])
        self.assertEqual(report.summary["samples"], MANY)

    def test_fork(self):
        self.expect("forks", 0, "satisfied", MANY + 8, ["exit", "broken"])

    @bypasses_libc
    def test_fork_without_handlers(self):
        self.expect("raw_fork", 0, "satisfied", MANY + 8, ["exit", "broken"])

    def test_a_forked_child_is_judged(self):
        done, report = self.watch("faulty_child")
        (violation,) = report.violations
        self.assertEqual((done.returncode, violation["event"]), (1, MANY + 5))
        self.assertEqual(violation["file"], "tests/programs/scenarios.c")
        line = (ROOT / violation["file"]).read_text().splitlines()[violation["line"] - 1]
        self.assertEqual(line.strip(), violation["source"])
        self.assertIn('RUNVOW_EMIT("write"', line)

    def test_a_child_that_outlives_the_program(self):
        self.expect("orphan", 0, "satisfied", 4, ["exit", "exit"])

    def test_a_background_job_is_awaited_or_listed(self):
        late = f"(sleep 0.2; {SCENARIOS} faulty_child) &"
        self.assertEqual(runvow(*WATCH, "--", "sh", "-c", late).returncode, 1)

        daemon = f"{SCENARIOS} clean; sleep 60 >/dev/null 2>&1 & echo $!"
        done = runvow(*WATCH, "--", "sh", "-c", daemon)
        os.kill(int(done.stdout), signal.SIGKILL)
        report = Report(done.stderr)
        self.assertEqual((done.returncode, report.verdicts), (3, ["inconclusive"]))
        self.assertEqual(report.summary["streams"][-1]["name"], "what the program left running")

    def test_an_interrupt_reaches_the_shell(self):
        self.assertEqual(self.watch("dies", int(signal.SIGINT))[0].returncode, -signal.SIGINT)

    def test_exec(self):
        self.expect("execs", 3, "inconclusive", 2 * MANY, ["exec", "exit"])

    def test_crash_and_sigkill(self):
        for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGKILL):
            self.expect(f"dies {number}", 128 + number, "inconclusive", MANY, ["signal"])

    def test_sigkill_while_threads_emit(self):
        for _ in range(5):
            counter = self.write("counter", bytes(8))
            _, report = self.watch("killed_under_load", counter)
            (emitted,) = struct.unpack("q", counter.read_bytes())
            self.assertEqual((report.violations, report.summary["lost"]), ([], 0))
            self.assertIn(report.summary["events"] - 1 - emitted, range(5))

    @bypasses_libc
    def test_a_writer_that_dies_halfway(self):
        self.expect("writer_dies", 3, "inconclusive", MANY, ["exit"], lost=1)

    def test_a_writer_that_is_only_slow(self):
        self.expect("writer_lingers", 0, "satisfied", MANY + 1, ["exit"])

    def test_events_behind_a_writer_that_was_killed(self):
        self.expect("killed_behind_a_writer", 137, "satisfied", 1000, ["signal"])

    def expect_loss(self, scenario, total):
        done, report = self.watch(scenario)
        summary = report.summary
        self.assertEqual((done.returncode, report.verdicts), (3, ["inconclusive"]))
        self.assertEqual(summary["events"] + summary["lost"], total)
        self.assertGreater(summary["lost"], 0)
        return done

    def test_a_signal_handler_does_not_wait_for_its_own_thread(self):
        self.expect_loss("handler_floods", MANY + 1)

    def test_a_stopped_relay(self):
        self.assertEqual(self.expect_loss("relay_stopped", MANY + 3).stdout, "finished\n")

    def test_a_killed_relay_leaves_nothing_after_the_next_run(self):
        rings = {"env": {**os.environ, "RUNVOW_SHM": str(self.folder)}}
        done = runvow(*WATCH, "--", SCENARIOS, "relay_killed", **rings)
        self.assertEqual((done.returncode, done.stdout), (-signal.SIGKILL, "finished\n"))
        self.assertEqual([path.stat().st_mode & 0o777 for path in self.folder.iterdir()], [0o700])
        runvow(*WATCH, "--", "true", **rings)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_process_that_cannot_be_watched_is_listed(self):
        self.expect("no_room_for_a_ring", 3, "inconclusive", 2, ["exit", "broken"])

    def test_a_program_without_a_probe_is_not_clean(self):
        done = runvow(*WATCH, "--", "true")
        self.assertEqual(done.returncode, 3)
        self.assertIn("nothing was watched", done.stderr)

    def test_the_program_is_left_alone(self):
        alone = run(SCENARIOS, "harmless", input="")
        self.assertEqual(alone.stdout, "errno 42, first free descriptor 3\n")
        self.assertEqual(self.watch("harmless", input="")[0].stdout, alone.stdout)

        signals = "grep ^Sig[BI] /proc/self/status | cut -c18-"  # The C library's own are left out.
        script = f'printf "<%s>" "$@"; cat; ls /proc/self/fd; {signals}; exit 7'
        command = ["sh", "-c", script, "sh", "[a,b]", "--", "", "--spec"]
        alone = run(*command, input="input")
        for flags in ([*WATCH, "--output", self.folder / "out"], ["run", "--server", self.address]):
            watched = runvow(*flags, "--", *command, input="input")
            self.assertEqual((watched.returncode, watched.stdout), (7, alone.stdout))

    def test_a_signal_to_run_reaches_the_program(self):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.start(*WATCH, "--", SCENARIOS, "awaits_a_signal", 0, **pipes)
        self.assertEqual(process.stdout.readline(), "ready\n")
        process.terminate()
        report = Report(process.communicate(timeout=TIMEOUT)[1])
        self.assertEqual((process.returncode, report.summary["events"]), (143, 3))

    def test_values_of_every_kind(self):
        _, report = self.watch("faulty_values")
        self.assertEqual(
            [(violation["binding"]["f"], violation.get("test")) for violation in report.violations],
            [
                (str(-(2**63)), "kinds"),
                (str(2**64 - 1), "kinds"),
                ("0x1000", "kinds"),
                ("some \x1b[31mlong text", "kinds"),
                ("12", None),
            ],
        )
        self.assertIn('"open"', report.violations[-1]["source"])
        self.assertEqual(report.summary["lost"], 1)

    def test_an_event_with_the_wrong_arity(self):
        done, report = self.watch("wrong_arity")
        self.assertEqual((done.returncode, report.verdicts), (2, ["violated"]))
        self.assertRegex(done.stderr, r"scenarios.c:\d+: 'close' takes 1 value, but has 0 here")

    def test_the_filter_changes_no_finding_and_survives_a_crash(self):
        for seed in range(3):
            rng = random.Random(seed)
            values = [
                rng.getrandbits(2) | (rng.random() < 0.0003) << rng.randrange(9)
                for _ in range(50000)
            ]
            _, report = self.watch("samples", input="".join(f"{value}\n" for value in values))
            found = [(a["value"], a["samples"], a["drop"]) for a in report.anomalies]
            self.assertEqual(found, anomalies_of(values))
            self.assertGreater(len(found), 2)
            self.assertEqual(report.summary["samples"], len(values))
