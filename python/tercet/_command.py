"""Starts the `tercet` command, which a wheel holds inside the package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    program = Path(__file__).parent / "bin" / "tercet"
    os.execv(program, [str(program), *sys.argv[1:]])
