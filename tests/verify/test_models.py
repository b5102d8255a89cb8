"""A model is judged by its variables and results, whatever its style."""

import random
import sys
from pathlib import Path

import migrations as right
import pytest
from pairs import Pair

from migrate_tfdata.verify.check import check
from migrate_tfdata.verify.outcome import Verdict
from migrate_tfdata.verify.request import Request
from migrate_tfdata.verify.text import describe

sys.path.append(str(Path(__file__).parents[2] / "scripts"))

from mutation import programs, run

TRACED = right.TRACED_MODEL
_VALIDATION = "tf.data.Dataset.from_tensors(tf.ones([2, 2]))"
VALIDATED = Pair(
    f"""{TRACED.old}
        print(sess.run(tf.matmul({_VALIDATION}.make_one_shot_iterator().get_next() / 10, w)))
    """,
    f"""{TRACED.new}
    for rows in {_VALIDATION}:
        print(tf.function(lambda rows: rows / 10 @ w)(rows).numpy())
    """,
)
WITHOUT_BIAS = Pair(TRACED.old, right.KERAS_FIT.new.replace(".batch(3).repeat()", ".batch(2)")).with_new(
    ", epochs=2, steps_per_epoch=3", ""
)
# The biases before a normalization have a gradient of pure rounding noise, which Adam blows up.
_NOISY = """
    tf = tf.compat.v1
    with tf.Graph().as_default(), tf.Session() as sess:
        x = tf.placeholder(tf.float32, [8, 3])
        hidden = x / 10 @ tf.get_variable("w", [3, 4]) + tf.get_variable("b", [4])
        hidden -= tf.reduce_mean(hidden, 0)
        loss = tf.reduce_sum(tf.exp(hidden @ tf.get_variable("v", [4, 2])))
        train = tf.train.AdamOptimizer(0.01).minimize(loss)
        sess.run(tf.global_variables_initializer())
        for rows in np.random.RandomState(0).rand(5, 8, 3) * 10:
            sess.run(train, {x: rows})
"""
NOISY = Pair(_NOISY, _NOISY.replace("x / 10", "(x / 3 * 0.3)"))
_FITTED = """
    model = keras.Sequential([keras.layers.Dense(3, input_shape=(2,)), keras.layers.Dropout(0.5)])
    model.compile("sgd", "mse")
    model.fit(np.random.rand(10, 2), np.random.rand(10, 3), batch_size=4, epochs=2, verbose=0)
"""
FITTED = Pair(f"\n    keras = tf.keras{_FITTED}", f"\n    import keras{_FITTED}")

RIGHT = {
    "op moved from the model into the pipeline": TRACED.with_new("x / 10", "x").with_new(
        ".batch(2)", ".batch(2).map(lambda x, y: (x / 10, y))"
    ),
    "op moved from the pipeline into a traced step": Pair(
        TRACED.old.replace("x / 10", "x").replace(".batch(2)", ".batch(2).map(lambda x, y: (x / 10, y))"),
        TRACED.new,
    ),
    "fed arrays became a pipeline": Pair(right.FED_ARRAYS_MODEL, TRACED.new),
    "Keras fits arrays with dropout": FITTED,
    "validated": VALIDATED,
}
MISTAKES = {
    "learning rate": (TRACED.with_new("0.01", "0.02"), "2 times as large"),
    "first batch for ever": (
        TRACED.with_new("def step(x, y)", "def step()").with_new("    step(x, y)", "    step()"),
        "keeps the tensors that it captured",
    ),
    "last batch left out": (
        TRACED.with_new("    step(x, y)", "    y[0] < 10 and step(x, y)"),
        "last steps are never trained on",
    ),
    "rows reversed beside a moved op": (
        TRACED.with_new("x / 10", "x").with_new("(2):", "(2).map(lambda x, y: (x[::-1] / 10, y[::-1])):"),
        "same rows in another order",
    ),
    "started from zeros": (TRACED.with_new("random.normal", "zeros"), "starts from other values"),
    "validation scaled twice": (VALIDATED.with_new("rows / 10", "rows / 100"), "a result of the model"),
    "Keras no longer shuffles": (FITTED.with_new("verbose", "shuffle=False, verbose"), "shuffle argument"),
    "mistake beside rounding noise": (NOISY.with_new("0.3", "0.31"), "after step 2"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_model_is_equivalent(name, tmp_path):
    outcome = RIGHT[name].check(tmp_path)

    assert (outcome.verdict, outcome.not_reached) == (Verdict.EQUIVALENT, ()), describe(outcome)


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake_in_a_model_is_caught(name, tmp_path):
    pair, words = MISTAKES[name]

    outcome = pair.check(tmp_path)

    assert outcome.verdict is Verdict.DIFFERENT, describe(outcome)
    assert words in describe(outcome)


def test_variable_that_only_rounding_moves_is_named(tmp_path):
    outcome = NOISY.check(tmp_path)

    assert outcome.verdict is Verdict.EQUIVALENT, describe(outcome)
    assert "the course of b[4]" in outcome.not_reached[0]


def test_variables_that_cannot_be_paired_are_not_checked_unless_the_model_is_left_out(tmp_path):
    wider = TRACED.with_new("[2, 1]", "[2, 3]")

    assert "w[2, 1] from old.py:5 has no like" in str(wider.check(tmp_path).problem)
    assert wider.check(tmp_path, partial=True).verdict is Verdict.EQUIVALENT


def test_keras_model_with_added_biases_is_judged_by_its_data(tmp_path):
    outcome = WITHOUT_BIAS.check(tmp_path)

    assert outcome.verdict is Verdict.EQUIVALENT, describe(outcome)
    assert "only its data was compared" in outcome.not_reached[0]


def test_keras_model_with_added_biases_must_start_with_the_same_loss(tmp_path):
    pair = WITHOUT_BIAS._replace(old=WITHOUT_BIAS.old.replace("run(train)", "run([train, loss])"))
    scaled_twice = pair.with_new("Sequential([", "Sequential([keras.layers.Rescaling(0.1), ")

    assert pair.check(tmp_path).verdict is Verdict.EQUIVALENT
    assert scaled_twice.check(tmp_path).verdict is Verdict.NOT_CHECKED


def test_result_that_the_new_side_never_shows_is_not_checked(tmp_path):
    hidden = VALIDATED.with_new("print(tf.function(lambda rows: rows / 10 @ w)(rows).numpy())", "pass")

    assert hidden.check(tmp_path).verdict is Verdict.NOT_CHECKED


def test_first_values_travel_with_a_recording(tmp_path):
    TRACED.check(tmp_path, record=Path("recording"))

    assert check(Request("new.py", against="recording", cwd=tmp_path)).verdict is Verdict.EQUIVALENT


@pytest.mark.parametrize("style", programs.STYLES)
def test_no_mutant_passes(style, script_runner):
    chance = random.Random(style)

    migration, *mutants = run.trials(programs.make_case(style, chance), 2, chance, script_runner)

    assert migration.result == run.RIGHT_PASSED, migration.verdict
    assert len(mutants) == 2
    assert [mutant for mutant in mutants if mutant.result == run.MISSED] == []
