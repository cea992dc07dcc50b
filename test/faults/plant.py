"""Plants the faults of faults.toml one at a time, and checks that the tests notice each.

A fault goes into a copy of the sources. One object is compiled from that copy, with the build's own
command, and linked into a copy of the library, so neither the tree nor the build changes.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGETS = {"cpu": "tercet", "cuda": "tercet_cuda", "opencl": "tercet_opencl"}

# Only this machine's instruction set gets the fault. The sound object supplies the others.
ONE_INSTRUCTION_SET = " -march=native -DHWY_COMPILE_ONLY_STATIC"


def shell(command, folder):
    subprocess.run(command, shell=True, cwd=folder, check=True)


def plant(fault, sources):
    shutil.copytree(ROOT / "src", sources)
    file = sources / "backend" / fault["file"]
    text = file.read_text()
    if fault["right"] not in text:
        sys.exit(f"{fault['file']} no longer has this text: {fault['right']}")
    file.write_text(text.replace(fault["right"], fault["wrong"]))


def compile_faulty(commands, source, backend, build, scratch):
    """Writes faulty.o, and returns the path of the object that it stands for."""

    def command_for(option, file):
        named = ((command, re.search(option + r"(\S+)", command)) for command in commands)
        command = next(text for text, found in named if found and Path(found[1]).resolve() == file)
        return command.replace(str(ROOT / "src"), str(scratch / "src"))

    if source.suffix in (".cpp", ".cu"):
        command = command_for(" -c ", source)
    else:
        embed = command_for("-DSOURCE=", source)
        generated = re.search(r"-DOUTPUT=(\S+)", embed)[1]
        shell(embed.replace(generated, str(scratch / "kernel.cpp")), build)
        command = command_for(" -c ", Path(generated)).replace(generated, f"{scratch}/kernel.cpp")
    sound = re.search(r" -o (\S+)", command)[1]
    command = command.replace(sound, str(scratch / "faulty.o")) + " -w"
    shell(command + ONE_INSTRUCTION_SET if backend == "cpu" else command, build)
    return sound


def build_faulty(fault, backend, build, libraries):
    listing = ["ninja", "-C", build, "-t", "commands", TARGETS[backend]]
    commands = subprocess.check_output(listing, text=True).splitlines()
    link = [command for command in commands if " -shared " in command][-1]
    output = re.search(r" -o (\S+)", link)[1]
    shutil.copytree(build / "lib", libraries, symlinks=True, ignore=shutil.ignore_patterns("*.a"))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        plant(fault, scratch / "src")
        source = (ROOT / "src/backend" / backend / fault[backend]).resolve()
        sound = compile_faulty(commands, source, backend, build, scratch)
        first = f"{libraries / Path(output).name} {scratch}/faulty.o -Wl,-z,muldefs"
        link = link.replace(f" -o {output}", f" -o {first}")
        shell(link if backend == "cpu" else link.replace(sound, ""), build)


def first_failure(suites, backend, build, libraries):
    pattern = ":".join(f"{suite}.*/{backend}" for suite in suites)
    run = subprocess.run(
        [build / "bin/tercet_tests", f"--gtest_filter={pattern}", "--gtest_fail_fast"],
        env={**os.environ, "LD_LIBRARY_PATH": str(libraries)},
        capture_output=True,
        text=True,
        check=False,
    )
    if re.search("could not compile|backend is not available", run.stdout):
        sys.exit(f"the faulty kernel did not run:\n{run.stdout}")
    if run.returncode == 0:
        return None
    if not (failed := re.search(r"\[  FAILED  \] ([\w.]+)", run.stdout)):
        sys.exit(f"the tests did not run to an end:\n{run.stdout}{run.stderr}")
    return failed[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a Ninja build whose tests pass")
    parser.add_argument("backend", choices=TARGETS)
    parser.add_argument("families", nargs="*", help="all of them by default")
    arguments = parser.parse_args()
    build, backend = arguments.build.resolve(), arguments.backend
    table = tomllib.loads(Path(__file__).with_name("faults.toml").read_text())
    missed = 0
    for family in arguments.families or table:
        (fault,) = (fault for fault in table[family]["faults"] if backend in fault)
        with tempfile.TemporaryDirectory() as folder:
            libraries = Path(folder) / "lib"
            build_faulty(fault, backend, build, libraries)
            test = first_failure(table[family]["suites"], backend, build, libraries)
        print(f"{family}: {f'noticed by {test}' if test else 'MISSED'}", flush=True)
        missed += test is None
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
