"""`runvow check`, and the same input through `send`."""

import gzip
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support import BUILD, ROOT, SANITIZER, Report, TestCase, run, runvow, spec

WORKLOADS = ["hasnext", "openclose", "auction", "unsafeiter", "unsafemap", "hotiter"]


class CheckTest(TestCase):
    def test_cases_with_known_answers(self):
        files = sorted((ROOT / "tests" / "cases").glob("*.jsonl"))
        cases = [json.loads(line) for path in files for line in path.read_text().splitlines()]
        self.assertGreater(len(cases), 500)
        cases = cases[:60] if SANITIZER else cases

        def check(case):
            path = self.write(case["name"] + ".qea", case["spec"])
            trace = "\n".join(case["trace"])
            return runvow("check", "--spec", path, "--format", "jsonl", "-", input=trace)

        def order(violation):
            return violation["event"] or float("inf"), sorted(violation["binding"].items())

        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(check, cases))
        for case, done in zip(cases, results, strict=True):
            with self.subTest(case["name"]):
                report = Report(done.stdout)
                self.assertEqual(report.verdicts, [case["verdict"]])
                self.assertEqual(done.returncode, int(case["verdict"] == "violated"))
                if case["violations"] is not None:
                    found = [
                        {key: v[key] for key in ("event", "binding")} for v in report.violations
                    ]
                    self.assertEqual(sorted(found, key=order), case["violations"])

    def test_workloads_give_one_report_and_are_split_evenly(self):
        for kind in WORKLOADS:
            for style in (["int", "keep"], ["hex", "garbage"]):
                with self.subTest(kind=kind, style=style):
                    self.check_workload(kind, style)

    def check_workload(self, kind, style):
        made = run(BUILD / "bin" / "workload", kind, 60000, 200, 5, 1, *style)
        trace = self.write("trace.csv", made.stdout)
        flags = ["--spec", spec("unsafeiter" if kind == "hotiter" else kind)]
        check = ["check", *flags, "--format", "jsonl", trace]
        text = runvow(*check, "--shards", 1).stdout
        planted = list(map(int, made.stderr.split()))
        self.assertEqual([violation["event"] for violation in Report(text).violations], planted)
        self.assertEqual(len(planted), 5)
        for shards in (2, 3, 16):
            self.assertEqual(runvow(*check, "--shards", shards).stdout, text)

        with self.server(*flags, "--shards", 4):
            self.assertEqual(runvow("send", "--server", self.address, trace).returncode, 0)
            self.assertEqual(self.server_report().records, Report(text).records)
            summary = self.server_report("--stats").summary
        deliveries = summary["deliveries"]
        self.assertLess(sum(deliveries), 1.5 * summary["events"])
        for count in deliveries:
            self.assertAlmostEqual(count * 4 / sum(deliveries), 1, delta=0.25)

    def test_shipped_properties_load_without_a_warning(self):
        paths = [*ROOT.glob("properties/*.qea"), *ROOT.glob("examples/*/*.qea")]
        self.assertGreater(len(paths), 10)
        for path in paths:
            done = runvow("explain", path)
            self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_text_report(self):
        trace = "list,7,100\nbid,7,120\nbdi,7,1\nbid,7,110\nsell,\x1b[2J\n"
        done = runvow("check", "--spec", spec("auction"), "-", input=trace)
        self.assertEqual(
            done.stdout,
            "violation: Auction\n"
            "  Each bid on a listed item beats the one before.\n"
            "  item = 7, at event 4 of -\n"
            "  with best = 120\n"
            "    event 1  list\n"
            "    event 2  bid\n"
            "    event 4  bid(7, 110)\n"
            "\n"
            "violation: Auction\n"
            "  Each bid on a listed item beats the one before.\n"
            "  item = \\x1b[2J, at event 5 of -\n"
            "    event 5  sell(\\x1b[2J)\n"
            "\n"
            "Auction: violated (2 violations in 4 events)\n"
            "5 events from 1 stream; nothing lost.\n"
            "No property uses 'bdi' (1 event); did you mean 'bid'?\n",
        )

    def test_compressed_traces(self):
        text = b"open,1\n" + b"write,1\n" * 100000
        packers = {
            "gzip": gzip.compress,
            "zstd": lambda plain: subprocess.check_output(["zstd", "-c"], input=plain),
        }
        for name, pack in packers.items():
            with self.subTest(name):
                packed = pack(text) + pack(b"close,1\n")
                check = ["check", "--spec", spec("openclose"), "--format", "jsonl"]
                report = Report(runvow(*check, self.write("whole", packed)).stdout)
                self.assertEqual(
                    (report.verdicts, report.summary["events"]), (["satisfied"], 100002)
                )
                cut = runvow(*check, self.write("cut", packed[:-12]))
                self.assertEqual(
                    (cut.returncode, Report(cut.stdout).verdicts), (2, ["inconclusive"])
                )
                self.assertIn("cut short", cut.stderr)

    def test_a_bad_trace_harms_no_other(self):
        bad = self.write("bad.csv", "open,1\nclose,1,2\n")
        good = self.write("good.csv", "write,1\n")
        done = runvow("check", "--spec", spec("openclose"), "--format", "jsonl", bad, "none", good)
        self.assertEqual(done.returncode, 2)
        self.assertIn(f"{bad}:2: 'close' takes 1 value, but has 2 here", done.stderr)
        self.assertIn("none: cannot open it: No such file", done.stderr)
        self.assertEqual([v["stream"] for v in Report(done.stdout).violations], [str(good)])

    def test_exit_statuses(self):
        auction = ["--spec", spec("auction")]
        trace = self.write("trace.csv", "list,1,1\n")
        for status, arguments, text in [
            (0, [*auction, "-"], "list,1,1"),
            (1, [*auction, "-"], "bid,1,1"),
            (0, [*auction, "--fail-on", "never", "-"], "bid,1,1"),
            (3, [*auction, "-"], "list,1,1\nbid,1,much"),
            (2, [*auction, "-"], "other,1"),
            (2, ["-"], "list,1,1"),
            (2, [*auction, "--shards", "0", trace], ""),
            (2, [*auction, "--output", trace, trace], ""),
            (2, [*auction, "--output", "/dev/full", trace], ""),
            (2, ["--spec", self.folder, trace], ""),
        ]:
            with self.subTest(arguments):
                self.assertEqual(runvow("check", *arguments, input=text).returncode, status)
        self.assertEqual(trace.read_text(), "list,1,1\n")
