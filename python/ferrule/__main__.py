"""The `ferrule` command, which is a native program."""

import os
import subprocess
import sys

from ferrule._files import COMMAND


def main() -> None:
    command = [str(COMMAND), *sys.argv[1:]]
    if os.name == "nt":
        # Windows cannot replace a process, so the shell would not wait for it.
        sys.exit(subprocess.call(command))
    os.execv(COMMAND, command)


if __name__ == "__main__":
    main()
