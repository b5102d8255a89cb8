"""Compare what TensorFlow 1.15.5 gives on edge inputs with what the shim and the migrated code give.

    python scripts/compare_results.py PYTHON_WITH_1_15_5 [--only TEXT ...] [--side shim|migrated]

That Python also needs keras 2.2.5, SciPy and Pillow. The probes are in scripts/probes. The exit status is 1
if there is a difference that probes/accepted.py does not explain. The script runs itself under the old
Python too, so it keeps to Python 3.7.
"""
# ruff: noqa: B905

import argparse
import functools
import hashlib
import logging
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from probes import running
from probes.accepted import is_accepted
from probes.judging import difference
from probes.probe import KerasProbe


def write_modules(probes, folder):
    folder.mkdir()
    paths = [folder / f"{folder.name}_{number}.py" for number in range(len(probes))]
    for probe, path in zip(probes, paths):
        path.write_text(probe.module(), encoding="utf-8")
    return paths


def key_of(probe):
    return hashlib.sha256(repr((probe.module(), len(probe.cases()))).encode()).hexdigest()


def record(probes, folder, cache):
    """Add what 1.15.5 gives to the cache."""
    recorded = pickle.loads(cache.read_bytes()) if cache.exists() else {}
    missing = [probe for probe in probes if key_of(probe) not in recorded]
    if missing:
        import keras
        import tensorflow as tf

        if tf.__version__ != "1.15.5":
            sys.exit(f"That Python has TensorFlow {tf.__version__}, not 1.15.5.")
    for probe, path in zip(missing, write_modules(missing, folder / "old")):
        if isinstance(probe, KerasProbe):
            keras.backend.clear_session()
            tf.keras.backend.clear_session()
        recorded[key_of(probe)] = running.results_of(probe, path, functools.partial(running.in_session, tf))
    cache.write_bytes(pickle.dumps(recorded, 2))


def on_shim(probe, path):
    from compat_shims import graph, tf1

    with graph():
        if isinstance(probe, KerasProbe):
            tf1.keras.backend.clear_session()
        return running.results_of(probe, path, functools.partial(running.in_session, tf1))


def shim_results(probes, folder):
    """As `python -m compat_shims` gives them."""
    from compat_shims.namespace.redirect import redirect_imports

    redirect_imports([])
    # Once a program has imported the standalone package, the shim stands in for that one.
    probes = sorted(probes, key=lambda probe: probe.title.startswith("keras:"))
    for probe, path in zip(probes, write_modules(probes, folder / "shim")):
        yield probe, "shim", on_shim(probe, path)


def migrated_results(probes, folder):
    """A probe that the codemod reports has no result."""
    import tensorflow as tf
    import tf_keras

    from migrate_tfdata.files.project import find_projects
    from migrate_tfdata.findings import Severity
    from migrate_tfdata.migrate import migrate
    from migrate_tfdata.options import Options

    paths = write_modules(probes, folder / "migrated")
    (project,) = find_projects([folder / "migrated"])
    result = migrate(project, Options(assume="tf1"), lambda: None)
    for change in (change for group in result.changes for change in group):
        change.source.path.write_text(change.text, encoding="utf-8")
    reported = {finding.path for finding in result.findings if finding.code.severity is not Severity.NOTE}
    for probe, path in zip(probes, paths):
        if path in reported:
            yield probe, "reported", []
        elif "compat_shims.v1" in path.read_text(encoding="utf-8"):
            yield probe, "shimmed", on_shim(probe, path)
        else:
            if isinstance(probe, KerasProbe):
                tf_keras.backend.clear_session()
            yield probe, "native", running.results_of(probe, path, functools.partial(running.eagerly, tf))


def compare(results, recorded):
    """Print the differences, and return how many are not explained."""
    counts = dict.fromkeys(["same", "accepted", "different"], 0)
    for probe, outcome, new in results:
        old = recorded[key_of(probe)]
        if outcome in ("reported", "shimmed") and not all(isinstance(result, str) for result in old):
            print(f"{outcome}: {probe.title}")
        found = []
        for case, before, after in zip(probe.cases(), old, new):
            # Keras now returns Python's floats for its float32 scalars.
            reason = difference(before, after, types_count=not isinstance(probe, KerasProbe))
            verdict = (
                "same" if not reason else "accepted" if is_accepted(probe, case, outcome) else "different"
            )
            counts[verdict] += 1
            if verdict == "different":
                found.append(reason)
        if found:
            print(f"DIFFERS, {outcome}: {probe.title} ({len(found)} of {len(old)}) {found[0]}")
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return counts["different"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tf1_python")
    parser.add_argument("--only", nargs="+", default=[""], help="the probes whose title holds one of these")
    parser.add_argument("--side", choices=["migrated", "shim", "old"], default="migrated")
    parser.add_argument("--cache", type=Path, default=Path(".pytest_cache/results-1.15.5.pickle"))
    options = parser.parse_args()
    probes = [probe for probe in running.PROBES if any(text in probe.title for text in options.only)]
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    options.cache.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        if options.side == "old":
            record(probes, folder, options.cache)
            return 0
        subprocess.run([options.tf1_python, *sys.argv, "--side", "old"], check=True)
        results = shim_results if options.side == "shim" else migrated_results
        return int(compare(results(probes, folder), pickle.loads(options.cache.read_bytes())) > 0)


if __name__ == "__main__":
    sys.exit(main())
