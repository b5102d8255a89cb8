"""Code beside a flow that has no bearing on it. What it prints goes to standard error."""

import ast
from random import Random

from respelling.trees import Trees, add_import, blocks, statements

DATA_FLOW = """
def list_squares():
    with tf.Graph().as_default():
        square = tf.data.Dataset.range(3).map(lambda n: n * n).make_one_shot_iterator().get_next()
        with tf.Session() as other_session:
            for _ in range(3):
                print(int(other_session.run(square)), file=sys.stderr)

list_squares()
"""
TRAINING_FLOW = """
def fit_level():
    with tf.Graph().as_default():
        reading = tf.data.Dataset.from_tensor_slices([1.0, 2.0]).make_one_shot_iterator().get_next()
        gap = tf.square(tf.Variable(0.0) - reading)
        descend = tf.train.GradientDescentOptimizer(0.1).minimize(gap)
        with tf.Session() as other_session:
            other_session.run(tf.global_variables_initializer())
            for _ in range(2):
                print(float(other_session.run([descend, gap])[1]), file=sys.stderr)

fit_level()
"""


def print_tensors(trees: Trees, random: Random) -> None:
    """Print each element where it is defined."""
    for tree in trees.values():
        found = [
            (body, statement) for body in blocks(tree) for statement in body if _assigns_element(statement)
        ]
        for body, statement in found:
            printing = statements(f"print({ast.unparse(statement.targets[0])}, file=sys.stderr)")
            body.insert(body.index(statement) + 1, *printing)
        if found:
            add_import(tree, "import sys")


def _assigns_element(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Call(function)):
            return ast.unparse(function).endswith((".get_next", "train.batch", "train.shuffle_batch"))
    return False


def add_data_flow(trees: Trees, random: Random) -> None:
    _append(trees["main.py"], DATA_FLOW)


def add_training_flow(trees: Trees, random: Random) -> None:
    _append(trees["main.py"], TRAINING_FLOW)


def _append(script: ast.Module, code: str) -> None:
    if "import tensorflow.compat.v1 as tf" not in map(ast.unparse, script.body):
        add_import(script, "import tensorflow as tf")
    add_import(script, "import sys")
    script.body += statements(code)
