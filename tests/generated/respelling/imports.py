"""Other ways to reach TensorFlow and the program's own modules."""

import ast
from random import Random

from respelling.trees import Trees, add_after_imports, expression, replace, statements, uses

TENSORFLOW = "import tensorflow as tf"
ALIASED = ("tf.data.Dataset", "tf.Session", "tf.errors.OutOfRangeError", "tf.train.batch", "tf.placeholder")


def _import_of_tensorflow(tree: ast.Module) -> ast.Import | None:
    return next((statement for statement in tree.body if ast.unparse(statement) == TENSORFLOW), None)


def reexport(trees: Trees, random: Random) -> None:
    """The script gets `tf`, and what it takes from its own modules, through modules that only pass it on."""
    script = trees["main.py"]
    for number, statement in enumerate(script.body):
        facade = f"facade_{number}"
        if isinstance(statement, ast.ImportFrom) and f"{statement.module}.py" in trees:
            names = ", ".join(alias.name for alias in statement.names)
            trees[f"{facade}.py"] = ast.parse(f"from {statement.module} import {names}")
            statement.module = facade
        elif ast.unparse(statement) == TENSORFLOW and random.random() < 0.5:
            trees[f"{facade}.py"] = ast.parse(TENSORFLOW)
            script.body[number] = statements(f"from {facade} import {random.choice(['tf', '*'])}")[0]


def rename_tensorflow(trees: Trees, random: Random) -> None:
    """Only in the script, since other modules may pass their `tf` on."""
    if statement := _import_of_tensorflow(trees["main.py"]):
        alias = statement.names[0].asname = random.choice([None, "tflow"])
        for use in uses(trees["main.py"], "tf"):
            use.id = alias or "tensorflow"


def import_submodules(trees: Trees, random: Random) -> None:
    """`tf.data` becomes `tf_data`, from `from tensorflow import data as tf_data`."""
    for tree in trees.values():
        if statement := _import_of_tensorflow(tree):
            for name in "data", "train", "errors":
                if _rename(tree, f"tf.{name}", f"tf_{name}"):
                    added = statements(f"from tensorflow import {name} as tf_{name}")
                    tree.body.insert(tree.body.index(statement), *added)


def assign_aliases(trees: Trees, random: Random) -> None:
    """`tf.Session` becomes `TfSession`, after `TfSession = tf.Session`."""
    for tree in trees.values():
        for dotted in ALIASED:
            alias = dotted.title().replace(".", "")
            if _import_of_tensorflow(tree) and _rename(tree, dotted, alias):
                add_after_imports(tree, f"{alias} = {dotted}")


def _rename(tree: ast.Module, dotted: str, alias: str) -> bool:
    found = [
        node for node in ast.walk(tree) if isinstance(node, ast.Attribute) and ast.unparse(node) == dotted
    ]
    for node in found:
        replace(tree, node, expression(alias))
    return bool(found)
