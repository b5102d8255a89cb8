"""Time the programs of pipelines.py, which report each step to `count`. This also runs on Python 3.7.

`serve` imports TensorFlow once, and forks for each script that is named on standard input.
"""

import json
import os
import runpy
import sys
import time
import traceback
from pathlib import Path

WARM_UP_SECONDS = 0.5


class Stopwatch:
    def __init__(self, seconds: float) -> None:
        self.seconds, self.examples, self.deadline = seconds, 0, 0.0
        self.started = ()

    def lap(self, now: float) -> None:
        """The first step starts the warm-up, which drains what was read ahead during start-up."""
        if not self.deadline:
            self.deadline = now + WARM_UP_SECONDS
        elif not self.started:
            self.examples, self.started, self.deadline = 0, (now, time.process_time()), now + self.seconds
        else:
            wall, cpu = now - self.started[0], time.process_time() - self.started[1]
            print(json.dumps([self.examples / wall, self.examples / cpu]), flush=True)
            os._exit(0)


_watch = Stopwatch(0)


def count(examples: int) -> None:
    _watch.examples += examples
    now = time.perf_counter()
    if now >= _watch.deadline:
        _watch.lap(now)


def serve(seconds: float) -> None:
    import tensorflow as tf

    _watch.seconds = seconds
    print(json.dumps(tf.__version__), flush=True)
    for line in sys.stdin:
        script = Path(line.strip())
        if not os.fork():
            try:
                sys.path.insert(0, str(script.parent))
                runpy.run_path(str(script), run_name="__main__")
            except BaseException:
                Path(script.parent, "error.txt").write_text(traceback.format_exc())
            os._exit(1)
        if os.wait()[1]:
            print("null", flush=True)
