"""Run an unedited TensorFlow 1 program on TensorFlow 2."""

import argparse
import importlib.util
import os
import runpy
import sys
from pathlib import Path

from compat_shims import usage


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m compat_shims",
        usage="%(prog)s [options] (SCRIPT | -m MODULE) [ARGS ...]",
        description=__doc__,
        allow_abbrev=False,
    )
    parser.add_argument("--report", metavar="FILE", help="list the lines that used the shims; - is stderr")
    parser.add_argument(
        "--package",
        action="append",
        default=[],
        metavar="NAME",
        help="an installed package that is TF1 code too; may be repeated",
    )
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module, not a script")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def restore_numpy_names() -> None:
    from compat_shims.libraries.restore import restore_lost_names

    restore_lost_names()


def enter_tf1(packages: list[str]) -> None:
    # These import TensorFlow, which takes seconds that a usage error should not wait for.
    importlib.import_module("compat_shims.install")
    from compat_shims.namespace.redirect import redirect_imports
    from compat_shims.scopes import state

    restore_numpy_names()
    redirect_imports(packages)
    state.enter(graph_scope=True)


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    if not options.command:
        parser.error("name a script, or a module after -m")
    target = options.command[0]
    package = target.partition(".")[0]
    if options.is_module and not (package and importlib.util.find_spec(package)):
        parser.error(f"there is no module named {target!r}")
    if not options.is_module and not Path(target).exists():
        parser.error(f"{target} does not exist")
    if options.report:
        usage.report_at_exit(options.report)

    enter_tf1([*options.package, package] if options.is_module else options.package)
    sys.argv = options.command
    if options.is_module:
        runpy.run_module(target, run_name="__main__", alter_sys=True)
        return
    # `python -m` put the current directory first on the path, where `python SCRIPT` has the script's.
    if sys.path and sys.path[0] in ("", str(Path.cwd())):
        del sys.path[0]
    sys.path.insert(0, os.fspath(Path(target).resolve().parent))
    runpy.run_path(target, run_name="__main__")


if __name__ == "__main__":
    main()
