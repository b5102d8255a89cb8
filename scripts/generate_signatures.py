"""Compare the parameters and defaults of TensorFlow 1.15.5 and Keras 2.2.5 with those of what is installed.

    python scripts/generate_signatures.py PYTHON_WITH_1_15_5_AND_KERAS_2_2_5

Each Keras callable that differs gets a line in the table, from which calls are translated. The ops have
no such table, since none of their defaults has changed its meaning; the script fails if a release changes
that. It runs itself under the old Python too, so it keeps to Python 3.7 syntax.
"""

import functools
import inspect
import json
import os
import subprocess
import sys
import types
from pathlib import Path

from generate_symbols import walk

TABLE = Path(__file__).resolve().parents[1] / "compat_shims" / "provided" / "keras_signatures.jsonl"
METHODS = {
    "Model": """compile evaluate evaluate_generator fit fit_generator load_weights predict predict_generator
        save save_weights test_on_batch train_on_batch""",
    "layers.Layer": "add_update add_weight",
    "preprocessing.image.ImageDataGenerator": "flow flow_from_directory",
}
NOT_API = ("backend.", "engine", "estimator", "experimental", "legacy", "mixed_precision", "utils.test_utils")
# These defaults are spelled in another way now, or decide only what is logged.
HARMLESS_KERAS_DEFAULTS = """aggregation data_format distribution dtype epsilon log_dir name profile_batch
    ragged sparse trainable"""
# None stands for the old value of these. The default cycle length of `interleave` has a rule of its own.
HARMLESS_OP_DEFAULTS = """axis data_format dilations experimental_relax_shapes expand_nonconcat_dims
    gpus_per_node gpus_per_task keepdims out_type threshold"""
REQUIRED = "<required>"


def signature_of(value):
    """A list of [name, default], in which only literals are told apart."""
    function = value.__init__ if inspect.isclass(value) else value
    if function is object.__init__:
        return []
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        [stars.get(one.kind, "") + one.name, _literal(one.default)]
        for one in parameters
        if one.name != "self"
    ]


def _literal(default):
    is_plain = default is None or type(default) in (bool, int, float, str)
    return default if is_plain else REQUIRED if default is inspect.Parameter.empty else "<object>"


def keras_1_spellings(value):
    """Keras 2.2.5 wraps a function with tables of the older keywords and values that it still takes."""
    function = value.__init__ if inspect.isclass(value) else value
    tables = inspect.getclosurevars(function).nonlocals if hasattr(function, "_original_function") else {}
    return {"keywords": dict(tables.get("conversions", ())), "values": tables.get("value_conversions") or {}}


def keras_callables(module, prefix=""):
    for attribute in dir(module):
        name, value = prefix + attribute, getattr(module, attribute)
        if attribute.startswith("_"):
            continue
        if isinstance(value, types.ModuleType):
            is_own = "keras" in value.__name__ and value.__name__.endswith(name)
            if is_own and not name.startswith(NOT_API):
                yield from keras_callables(value, name + ".")
        elif callable(value):
            yield name, value


def member(owner, name):
    try:
        return functools.reduce(getattr, name.split("."), owner)
    except AttributeError:
        return None


def describe_old():
    import keras
    import tensorflow as tf

    if (tf.__version__, keras.__version__) != ("1.15.5", "2.2.5"):
        sys.exit("That Python needs TensorFlow 1.15.5 and Keras 2.2.5.")
    described = {"tf": {name: signature_of(value) for name, value in walk(tf) if callable(value)}}
    for package, module in (("tf.keras", tf.keras), ("keras", keras)):
        methods = [f"{owner}.{name}" for owner, names in METHODS.items() for name in names.split()]
        callables = [*keras_callables(module), *((name, member(module, name)) for name in methods)]
        described[package] = {
            name: {"parameters": signature_of(value), **keras_1_spellings(value)} for name, value in callables
        }
    return described


def changed_defaults(old, new, harmless):
    from compat_shims.provided.keras_calls import SAME_PARAMETERS

    now = dict(new)
    pairs = ((SAME_PARAMETERS.get(name, name) if name not in now else name, default) for name, default in old)
    return {
        name: default
        for name, default in pairs
        if name in now and name not in harmless.split()
        if default != now[name] and not {default, now[name]} & {REQUIRED, "<object>"}
    }


def row_for(old, new):
    """None if every old call means the same to the new callable."""
    from compat_shims.provided.keras_calls import SAME_PARAMETERS

    before, now = ([name for name, _ in signature] for signature in (old["parameters"], new))
    named = [name for name in before if not name.startswith("*")]
    shared = len(named)
    if "*args" in now:  # It hands them all on to its base class.
        now = named
    else:
        is_moved = (
            now[index : index + 1] not in ([name], [SAME_PARAMETERS.get(name)])
            for index, name in enumerate(named)
        )
        shared = next((index for index, moved in enumerate(is_moved) if moved), shared)
    defaults = changed_defaults(old["parameters"], new, HARMLESS_KERAS_DEFAULTS)
    if defaults.get("verbose") == 1:  # That is what "auto" comes to.
        del defaults["verbose"]
    row = {
        "lost": [name for name in named if name not in now],
        "defaults": defaults,
        "keras_1_keywords": old["keywords"],
        "keras_1_values": old["values"],
    }
    row = {key: value for key, value in row.items() if value}
    return {"parameters": named, "in_place": shared, **row} if row or shared < len(named) else None


def keras_rows(described):
    import tf_keras
    import tf_keras.api._v1.keras as v1_keras
    from tf_keras.src.engine import base_layer_v1, training_v1

    from migrate_tfdata.symbols.keras import keras_name

    # In graph scope, tf-keras gives its models and layers these bases.
    graph_classes = {"Model": training_v1.Model, "layers.Layer": base_layer_v1.Layer}
    rows = {}
    for package in ("tf.keras", "keras"):
        for name, old in described[package].items():
            owner, _, method = name.rpartition(".")
            key = name if owner in METHODS else keras_name(f"keras.{name}", on_shim=True)
            targets = {
                "native": member(tf_keras, keras_name(f"keras.{name}") or "?"),
                "shim": member(graph_classes[owner], method)
                if owner in graph_classes
                else member(v1_keras, key or "?"),
            }
            for target, value in targets.items():
                new = value and signature_of(value)
                row = row_for(old, new) if key and old["parameters"] and new is not None else None
                if row:
                    rows[package, target, key] = row
    return rows


def changed_op_defaults(described):
    import tensorflow as tf

    from migrate_tfdata.symbols.fates import Fate, verdict

    for name, old in described["tf"].items():
        _, fate, target = verdict(name)
        native = member(tf, target) if fate in (Fate.SAME, Fate.EQUIVALENT) else None
        for value in filter(callable, (member(tf.compat.v1, name), native)):
            changed = changed_defaults(old or [], signature_of(value) or [], HARMLESS_OP_DEFAULTS)
            if changed:
                yield f"tf.{name} had the defaults {changed}"


def main(tf1_python):
    described = json.loads(subprocess.check_output([tf1_python, __file__]).splitlines()[-1])
    rows = sorted(keras_rows(described).items())
    TABLE.write_text("".join(f"{json.dumps([*key, row])}\n" for key, row in rows))
    sys.exit("\n".join(changed_op_defaults(described)) or None)


if __name__ == "__main__":
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    if len(sys.argv) > 1:
        main(sys.argv[1])
    else:
        print(json.dumps(describe_old()))
