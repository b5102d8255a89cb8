"""Write the table of the names that the shim serves, by loading through it every name that 1.15.5 had.

    python scripts/generate_served_names.py [--tf1-python PATH]

With a Python that has TensorFlow 1.15.5, it also lists the keywords of 1.15.5 that the shim's callables lack.
The script runs itself under that Python too, so it keeps to Python 3.7 syntax.
"""

import argparse
import importlib
import inspect
import json
import subprocess
import sys
from types import ModuleType

import tensorflow as tf

ANY_KEYWORDS = "*"


def keywords_of(value):
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return ANY_KEYWORDS
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return ANY_KEYWORDS
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return " ".join(parameter.name for parameter in parameters if parameter.kind in named)


def names_to_try():
    """Yield each name under its own path, and under each alias of its module."""
    from compat_shims import provided
    from compat_shims.provided import private, tf1_names

    for name in sorted({*tf1_names.all_names(), *provided.ADDED}):
        place = tf1_names.place(name)
        if place is None or place.attributes:
            yield name
            continue
        is_left_to_tensorflow = tf1_names.is_private(name) and not (
            name in provided.ADDED or name.startswith(tuple(package + "." for package in private.STALE))
        )
        if is_left_to_tensorflow and not tf1_names.is_private(place.twin):
            yield place.twin
        elif not is_left_to_tensorflow and "_test" not in name:
            yield name
            if place.is_module and place.path != name and not tf1_names.is_private(name):
                yield from (name + "." + member for member in sorted(tf1_names.names_in(place.path)))


def served_names():
    """Return the keywords of what the shim has. A name is left out where its twin stands for it."""
    from compat_shims import tf1  # noqa: F401 (It installs the shim.)
    from compat_shims.namespace.lookup import ABSENT, find
    from compat_shims.provided import tf1_names

    served = {}
    for name in dict.fromkeys(names_to_try()):
        place, value = tf1_names.place(name), find(name)
        # Our modules import `np` and `tf` for their own use, as 1.15.5's did.
        if value is ABSENT or (isinstance(value, ModuleType) and place and not place.is_module):
            continue
        others = [place.twin, place.path] if place and not place.attributes else []
        shared = next((other for other in others if find(other) is value), name)
        served[shared] = keywords_of(value)
        parent = tf1_names.place(name.rpartition(".")[0])
        if parent is not None:
            served.setdefault(parent.path, ANY_KEYWORDS)
    return served


def table_text(served):
    header = "# Written by scripts/generate_served_names.py on TensorFlow " + tf.__version__ + "."
    rows = (name if served[name] == ANY_KEYWORDS else name + "\t" + served[name] for name in sorted(served))
    return "\n".join([header, *rows]) + "\n"


def load_from_tf1(name):
    value, path = tf, "tensorflow"
    for part in name.split("."):
        path += "." + part
        value = getattr(value, part) if hasattr(value, part) else importlib.import_module(path)
    return value


def keywords_in_tf1(names):
    found = {}
    for name in names:
        try:
            found[name] = keywords_of(load_from_tf1(name))
        except ImportError:
            continue  # A row for something that only earlier releases had.
    return found


def list_lacking_keywords(served, tf1_python):
    names = [name for name in served if served[name] != ANY_KEYWORDS and not name.startswith("python.")]
    answer = subprocess.run(
        [tf1_python, __file__, "--describe"],
        input=json.dumps(names).encode(),
        capture_output=True,
        check=True,
    )
    for name, old in json.loads(answer.stdout.splitlines()[-1]).items():
        lacking = [word for word in old.split() if word not in (ANY_KEYWORDS, *served[name].split())]
        if lacking:
            print(name + " lacks " + ", ".join(lacking))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tf1-python", metavar="PATH")
    parser.add_argument("--describe", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.describe:
        print(json.dumps(keywords_in_tf1(json.load(sys.stdin))))
        return
    from compat_shims import provided

    served = served_names()
    provided.SERVED_TABLE.write_text(table_text(served), encoding="utf-8")
    if options.tf1_python:
        list_lacking_keywords(served, options.tf1_python)


if __name__ == "__main__":
    main()
