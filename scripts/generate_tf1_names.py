"""Write the table of what TensorFlow 1.15.5 had in `contrib`, `core`, `estimator`, `examples` and `python`.

Run it with a Python 3.7 that has that version. `compat_shims/provided/tf1_names.py` describes the format.
"""

import importlib
import inspect
import pkgutil
import sys
from collections import defaultdict
from pathlib import Path
from types import ModuleType

import tensorflow as tf

TABLE = Path(__file__).resolve().parents[1] / "compat_shims" / "provided" / "tf1_names.tsv"
IMPORTABLE = ("contrib", "core", "examples", "python")
NOT_PUBLIC = {*IMPORTABLE, "compat.v1", "compat.v2", "compiler", "pywrap_tensorflow", "raw_ops", "tools"}
BOILERPLATE = {"_allowed_symbols", "_module_wrapper", "_sys", "absolute_import", "division", "print_function"}


def importable_modules(path):
    """Yield the path and the module of a package and of all that is in it. None is one that does not load."""
    try:
        module = importlib.import_module("tensorflow." + path)
    except Exception:
        yield path, None
        return
    yield path, module
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not child.name.startswith("__"):
            yield from importable_modules(path + "." + child.name)


def members(module):
    """Yield what a program might take from a module, which leaves out the workings of generated code."""
    is_generated = module.__name__.rpartition(".")[2].startswith("gen_") or module.__name__.endswith("_pb2")
    for name in dir(module):
        is_hidden = name.startswith("_" if is_generated else "__") or name.endswith("_swigregister")
        if not (is_hidden or name in BOILERPLATE or name.endswith("_eager_fallback")) and hasattr(
            module, name
        ):
            yield name, getattr(module, name)


def public_api(module, prefix=""):
    for name, value in members(module):
        path = prefix + name
        if name.startswith("_") or path in NOT_PUBLIC:
            continue
        if not isinstance(value, ModuleType):
            yield path, value
        elif "._api." in value.__name__ or ".api." in value.__name__:
            yield path, value
            yield from public_api(value, path + ".")


def identity(name, value):
    """Equal constants share an object by accident, so they count as one only under the same name."""
    if value is None or isinstance(value, (bytes, float, int, str, tuple)):
        return leaf(name), repr(value)
    return id(value)


def leaf(name):
    return name.rpartition(".")[2]


def home(module):
    """Return the path of a module below `tf`. The API of Estimator lives in a package of its own."""
    package, _, path = module.__name__.partition(".")
    return path.replace("python.estimator.api._v1.", "") if package.startswith("tensorflow") else None


def is_documented(name):
    return name.startswith("contrib.") and ".python." not in name


def best_name(name, value, public_names, other_names):
    """Choose a public name, or else the one that stands for all the names of this object."""
    if public_names:
        return min(
            public_names,
            key=lambda n: (n.startswith("estimator."), leaf(n) != leaf(name), "experimental" in n, len(n), n),
        )
    package, _, defined_in = str(getattr(value, "__module__", "")).partition(".")
    if not (inspect.isclass(value) or inspect.isroutine(value)) or not package.startswith("tensorflow"):
        return name
    return min(
        other_names,
        key=lambda n: (
            not is_documented(n),
            ".slim." in n,
            n.rpartition(".")[0] != defined_in,
            n.count("."),
            n,
        ),
    )


def entry(path, name, value, modules, public, others):
    full_name = path + "." + name
    if isinstance(value, ModuleType):
        target = home(value)
        if target == full_name or (full_name in modules and target not in modules):
            return None
        # A module that a file imports for its own use is not worth a link.
        is_offered = hasattr(modules[path], "__path__") or is_documented(path) or path.endswith(".tfe")
        return name + ">" + target if is_offered and target in modules else name
    key = identity(name, value)
    twin = best_name(full_name, value, public.get(key), others[key])
    if twin == full_name:
        return name
    return name + "=" + (twin[: -len(name)] if leaf(twin) == name else twin)


def main():
    if tf.__version__ != "1.15.5":
        sys.exit("This Python has TensorFlow " + tf.__version__ + ", not 1.15.5.")
    tf.logging.set_verbosity(tf.logging.ERROR)
    api = dict(public_api(tf))
    modules = {name: value for name, value in api.items() if isinstance(value, ModuleType)}
    modules = {name: value for name, value in modules.items() if name.partition(".")[0] == "estimator"}
    for package in IMPORTABLE:
        modules.update(importable_modules(package))
    contents = {path: dict(members(module)) for path, module in modules.items() if module is not None}

    public, others = defaultdict(list), defaultdict(list)
    for name, value in api.items():
        public[identity(name, value)].append(name)
    for path, found in contents.items():
        for name, value in found.items():
            others[identity(name, value)].append(path + "." + name)

    lines = ["# Written by scripts/generate_tf1_names.py from TensorFlow 1.15.5."]
    for path in sorted(modules):
        entries = (entry(path, *member, modules, public, others) for member in contents.get(path, {}).items())
        lines.append(path + "\t" + " ".join(filter(None, entries)))
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
