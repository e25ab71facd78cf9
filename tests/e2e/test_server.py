"""`runvow serve`, with real processes on every side."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import unittest

import grpc
from support import BUILD, ROOT, SANITIZER, SCENARIOS, TIMEOUT, Report, TestCase, run, runvow, spec

OPEN_CLOSE = ["--spec", spec("openclose")]


class ServerTest(TestCase):
    def test_demo(self):
        done = run(ROOT / "examples" / "demo.sh", BUILD)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(
            done.stdout, r'violation: OpenClose\n.*\n  --> examples/ledger.cc:.*\n.*"write"'
        )
        self.assertRegex(done.stdout, r"anomaly: amount = \d+\n.*\n.*RUNVOW_SAMPLE\(amount\)")
        self.assertIn(
            "402,400 events and 400,000 samples from 4 streams; nothing lost.", done.stdout
        )

    def test_a_client_made_from_the_proto_alone(self):
        plugin = f"--plugin=protoc-gen-grpc_python={shutil.which('grpc_python_plugin')}"
        outputs = [f"--python_out={self.folder}", f"--grpc_python_out={self.folder}"]
        self.assertEqual(
            run("protoc", "-Iproto", plugin, *outputs, "proto/runvow.proto").stderr, ""
        )
        with self.server(*OPEN_CLOSE):
            environment = {**os.environ, "PYTHONPATH": str(self.folder)}
            done = run(sys.executable, "examples/push_events.py", self.address, env=environment)
            self.assertEqual(done.stdout, "3 batches acknowledged\n")
            (violation,) = self.server_report().violations
        self.assertEqual([violation[key] for key in ("event", "file", "line")], [6, "app.py", 11])

    def test_health_reflection_and_bytes_that_are_no_message(self):
        with self.server(*OPEN_CLOSE), grpc.insecure_channel(self.address) as channel:
            serving = b"\x08\x01"
            self.assertEqual(channel.unary_unary("/grpc.health.v1.Health/Check")(b""), serving)
            reflect = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
            list_services = b"\x3a\x00"
            (answer,) = channel.stream_stream(reflect)(iter([list_services]))
            self.assertIn(b"runvow.v1.Runvow", answer)
            with self.assertRaisesRegex(grpc.RpcError, "message 1 is not an IngestRequest"):
                list(channel.stream_stream("/runvow.v1.Runvow/Ingest")(iter([b"\xff\xff"])))

    def test_tcp_takes_only_the_right_token(self):
        self.address = "127.0.0.1:0"
        self.assertIn("needs a token", runvow("serve", "--listen", self.address).stderr)
        right = ["--token-file", self.write("token", "secret\r\n")]
        wrong = ["--token-file", self.write("wrong", "secreT\n")]
        trace = self.write("trace.csv", "write,1\n")
        with self.server(*OPEN_CLOSE, env={**os.environ, "RUNVOW_TOKEN": "secret"}):
            server = ["--server", self.address]
            for command in (["send", trace], ["report"], ["run", "--", "true"]):
                done = runvow(command[0], *server, *wrong, *command[1:])
                self.assertEqual(done.returncode, 2)
                self.assertIn("the token is missing or wrong", done.stderr)
            channel = self.enterContext(
                grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])
            )
            with self.assertRaisesRegex(grpc.RpcError, "UNAUTHENTICATED"):
                list(channel.unary_stream("/runvow.v1.Runvow/Report")(b""))
            self.assertEqual(runvow("send", *server, *right, trace).returncode, 0)
            self.assertEqual(self.server_report(*right).summary["events"], 1)

    def test_the_default_socket_is_private(self):
        private = {"env": {**os.environ, "XDG_RUNTIME_DIR": str(self.folder)}}
        server = self.start("serve", *OPEN_CLOSE, stderr=subprocess.PIPE, **private)
        path = self.folder / "runvow" / "server.sock"
        self.assertEqual(server.stderr.readline(), f"runvow: listening on unix:{path}\n")
        self.assertEqual([p.stat().st_mode & 0o777 for p in (path.parent, path)], [0o700, 0o600])
        self.assertEqual(runvow("send", "-", input="write,1", **private).returncode, 0)
        self.assertEqual(runvow("report", **private).returncode, 1)

    def test_follow_shows_a_finding_while_its_source_is_quiet(self):
        with self.server(*OPEN_CLOSE, "--shards", 4):
            server = ["--server", self.address]
            follower = self.start(
                "report", *server, "--follow", "--format", "jsonl", stdout=subprocess.PIPE
            )
            program = self.start(
                "run", *server, "--", SCENARIOS, "awaits_a_signal", 1, stdout=subprocess.PIPE
            )
            self.assertEqual(json.loads(follower.stdout.readline())["event"], 4)
            program.terminate()
            self.assertEqual(program.wait(TIMEOUT), 143)

            sender = self.start("send", *server, "-", stdin=subprocess.PIPE)
            for event in range(1, 6):
                print(f"write,{event}", file=sender.stdin, flush=True)
                self.assertEqual(json.loads(follower.stdout.readline())["event"], event)
            sender.stdin.close()
            self.assertEqual(sender.wait(TIMEOUT), 0)
        self.assertEqual(Report(follower.stdout.read()).verdicts, ["violated"])

    def test_send_waits_for_the_server(self):
        trace = self.write("trace.csv", "open,1\nclose,1\n")
        gone = runvow("send", "--server", self.address, "--patience", 0.1, trace)
        self.assertEqual(gone.returncode, 2)
        sender = self.start("send", "--server", self.address, trace, stderr=subprocess.PIPE)
        self.assertIn("waiting", sender.stderr.readline())
        with self.server(*OPEN_CLOSE):
            self.assertEqual(sender.wait(TIMEOUT), 0)
            self.assertEqual(self.server_report().verdicts, ["satisfied"])

    def test_with_the_server_down_the_program_finishes_and_the_loss_is_told(self):
        done = runvow("run", "--server", self.address, "--", SCENARIOS, "threads")
        self.assertEqual(done.returncode, 0)
        self.assertIn("800000 events were lost", done.stderr)

    def test_with_the_server_stopped_both_sides_tell_the_same_loss(self):
        with self.server(*OPEN_CLOSE) as server:
            script = (
                f"kill -STOP {server.pid}; {SCENARIOS} threads; kill -CONT {server.pid}; sleep 1"
            )
            done = runvow("run", "--server", self.address, "--", "sh", "-c", script)
            server.send_signal(signal.SIGCONT)
            report = self.server_report()
        lost = int(re.search(r"(\d+) events were lost", done.stderr)[1])
        self.assertEqual((done.returncode, report.verdicts), (0, ["inconclusive"]))
        self.assertEqual((report.summary["lost"], report.summary["events"]), (lost, 800000 - lost))

    @unittest.skipIf(SANITIZER, "links a program without the sanitizer")
    def test_the_installed_tree_can_be_moved(self):
        self.assertEqual(run("cmake", "--install", BUILD, "--prefix", self.folder / "a").stderr, "")
        prefix = (self.folder / "a").rename(self.folder / "b")
        program = self.folder / "files"
        for library in (
            [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lrunvow"],
            [prefix / "lib/librunvow.a"],
        ):
            flags = [
                "-std=c99",
                "-pedantic",
                "-Wall",
                "-Wextra",
                f"-I{prefix}/include",
                "-o",
                program,
            ]
            self.assertEqual(run("cc", *flags, "examples/files.c", *library).stderr, "")
            rule = prefix / "share/runvow/properties/openclose.qea"
            done = run(prefix / "bin/runvow", "run", "--spec", rule, "--", program, "/dev/null")
            self.assertEqual((done.returncode, done.stdout), (1, "0 /dev/null\n"))
            self.assertIn("--> examples/files.c:8, in count_lines", done.stderr)
