import sys

from support import ROOT, TestCase, run


class ToolsTest(TestCase):
    def test_an_include_in_the_wrong_direction_is_found(self):
        (self.folder / "monitor").mkdir()
        self.write("monitor/CMakeLists.txt", "")
        self.write("monitor/a.cc", '#include "language/plan.h"\n#include "shards/job.h"\n')
        done = run(sys.executable, ROOT / "tools" / "check_includes.py", self.folder)
        self.assertEqual(done.stderr, "monitor/a.cc:2: monitor/ may not include shards/job.h\n")
        self.assertEqual(done.returncode, 1)
