"""Fails if a folder includes a header of one that it may not use."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# By folder, how the paths that it may include begin. All may use events/ and themselves.
MAY_USE: dict[str, tuple[str, ...]] = {
    "events": (),
    "proto": (),
    "language": (),
    "invariant_core": (),
    "monitor": ("language/",),
    "shards": ("invariant_core/", "monitor/"),
    "store": ("proto/", "shards/"),
    "ingest": ("proto/", "shards/", "store/"),
    "launch": ("ingest/", "language/", "probes/ring/layout.h"),
    "server": ("ingest/", "store/", "report/"),
    "report": ("language/",),
    "probes": ("invariant_core/mask.h",),
}
MAY_USE_ALL = ("cli", "bench", "tests", "examples")


def faults(root: Path) -> Iterator[str]:
    ours = tuple(f"{folder}/" for folder in (*MAY_USE, *MAY_USE_ALL))
    for cmake in sorted(root.glob("*/CMakeLists.txt")):
        folder = cmake.parent.name
        if folder in MAY_USE_ALL:
            continue
        allowed = ("events/", f"{folder}/", *MAY_USE.get(folder, ()))
        for path in sorted(cmake.parent.rglob("*.[ch]*")):
            for number, line in enumerate(path.read_text().splitlines(), start=1):
                match = re.match(r'\s*#\s*include\s*["<](.+)[">]', line)
                if (
                    match
                    and match[1].startswith((*ours, "../"))
                    and not match[1].startswith(allowed)
                ):
                    yield f"{path.relative_to(root)}:{number}: {folder}/ may not include {match[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT)) or None)
