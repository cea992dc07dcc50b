"""Runs clang-tidy on the project's sources, several to a translation unit.

Parsing the standard headers takes most of a small file's time, so files with the same flags share
it. A file that fails among others is checked again alone, and only that result counts.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

MOST_FILES = 16

# What a line that starts at the margin declares. Files that share such a name are kept apart.
DECLARED = re.compile(
    r"^(?:(?:struct|class|enum class|enum|using) (\w+)|\w[\w:<>,*& ]* (\w+)(?:\(| =|\{|;))", re.M
)


@dataclass(frozen=True)
class Batch:
    flags: tuple[str, ...]
    files: list[Path]


def names_in(file: Path) -> set[str]:
    text = re.sub(r"(?m)^(?:using )?namespace .*", "", file.read_text())
    return {name for names in DECLARED.findall(text) for name in names if name}


def plan_batches(build: Path) -> list[Batch]:
    planned: list[tuple[Batch, set[str]]] = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        # clang cannot parse current CUDA headers, and generated sources are not ours to fix.
        if file.suffix not in (".c", ".cpp") or file.is_relative_to(build):
            continue
        words = shlex.split(entry["command"])
        flags, names = tuple(words[1 : words.index("-o")]), names_in(file)
        for batch, taken in planned:
            if batch.flags == flags and len(batch.files) < MOST_FILES and not names & taken:
                batch.files.append(file)
                taken |= names
                break
        else:
            planned.append((Batch(flags, [file]), names))
    return sorted((batch for batch, _ in planned), key=lambda batch: -len(batch.files))


def run(batch: Batch, tidy: list[str], build: Path) -> str | None:
    """What clang-tidy printed, if it failed."""
    with tempfile.NamedTemporaryFile("w", suffix=batch.files[0].suffix, dir=build) as joined:
        for file in batch.files:
            print(f'#undef HWY_TARGET_INCLUDE\n#include "{file}"  // NOLINT', file=joined)
        joined.flush()
        source = joined.name if len(batch.files) > 1 else batch.files[0]
        result = subprocess.run(
            [*tidy, source, "--", *batch.flags], capture_output=True, text=True, check=False
        )
    return result.stdout + result.stderr if result.returncode != 0 else None


def findings(batch: Batch, tidy: list[str], build: Path) -> list[str]:
    if not batch.files or (output := run(batch, tidy, build)) is None:
        return []
    blamed = set(map(Path, re.findall(r"(?m)^(.*):\d+:\d+: error", output)))
    is_in_headers = blamed and blamed.isdisjoint(batch.files) and "clang-diagnostic" not in output
    if len(batch.files) == 1 or is_in_headers:
        return [output]
    alone = [file for file in batch.files if file in blamed] or batch.files
    cause = next((line for line in output.splitlines() if "error" in line), "")
    print(cause, "\nChecking alone:", *alone, file=sys.stderr)
    parts = [[file] for file in alone] + [[file for file in batch.files if file not in alone]]
    return [text for files in parts for text in findings(replace(batch, files=files), tidy, build)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that has compile_commands.json")
    parser.add_argument("tidy", nargs=argparse.REMAINDER, help="clang-tidy and its options")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    status = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        check = partial(findings, tidy=arguments.tidy, build=build)
        for text in chain.from_iterable(pool.map(check, plan_batches(build))):
            print(text, flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
