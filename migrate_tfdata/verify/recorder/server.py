"""Import TensorFlow once, then fork for each job that arrives as a line of JSON on standard input.

The server runs no op itself, since a process that has cannot be forked.
"""

from __future__ import annotations

import gc
import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any

_PACKAGE = "migrate_tfdata_recorder"


def _load_recorder() -> Any:
    spec = importlib.util.spec_from_file_location(_PACKAGE, Path(__file__).with_name("__init__.py"))
    assert spec is not None
    sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{_PACKAGE}.program")


def main() -> None:
    del sys.path[0]
    sys.dont_write_bytecode = True
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(**fields: Any) -> None:
        print(json.dumps(fields), file=replies, flush=True)

    # Importing TensorFlow makes many objects and no garbage.
    gc.disable()
    import tensorflow as tf

    program = _load_recorder()
    program.install()
    # A collection in a child would otherwise touch, and so copy, all of TensorFlow's objects.
    gc.freeze()
    gc.enable()
    reply(tensorflow=tf.__version__)
    lifeline, held_open = os.pipe()
    for line in requests:
        child = os.fork()
        if not child:
            os.setsid()
            for descriptor in held_open, requests.fileno(), replies.fileno():
                os.close(descriptor)
            program.run(json.loads(line), lifeline)
        reply(process=child)
        status = os.waitpid(child, 0)[1]
        reply(status=-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))
    # Unloading TensorFlow takes a second that nobody needs.
    os._exit(0)


if __name__ == "__main__":
    main()
