"""`landlocked.py FOLDER COMMAND...` runs a command that can write only to the folder and to devices.

Landlock binds one thread and all that it starts, so it is applied before the command has any threads.
The command needs none of our packages.
"""

import os
import sys
from pathlib import Path

from py_landlock import AccessFs, Landlock

# The first version forbids every move of a file to another folder, which saving a checkpoint does.
_OLDEST_ABI = 2


def main(folder: str, *command: str) -> None:
    rules = Landlock(strict=False).allow_all_network().allow_all_scope()
    if rules.abi_version < _OLDEST_ABI:
        sys.exit("this kernel's Landlock is too old")
    rules.allow_read("/").allow_execute("/")
    rules.add_path_rule("/dev", "/proc", access=AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.IOCTL_DEV)
    # `multiprocessing` keeps its locks in /dev/shm.
    rules.add_path_rule(*filter(Path.is_dir, (Path(folder), Path("/dev/shm"))), access=~AccessFs(0))
    rules.apply()
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
