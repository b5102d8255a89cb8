"""Right migrations are called equivalent, and each mistake planted in them is caught."""

from pathlib import Path

import migrations as right
import pytest
from pairs import Pair, drained

from migrate_tfdata.verify.outcome import Observation, Place, Verdict
from migrate_tfdata.verify.text import describe

RANGE = "tf.data.Dataset.range(12)"
PAIRS = f"{RANGE}.map(lambda n: (n, -n))"
DRAW = "tf.random.uniform([])"
NOISE = f"lambda n: (n, {DRAW})"
SLICES = "tf.data.Dataset.from_tensor_slices"
ORDER = "np.random.RandomState().permutation(9)"
SPARSE_NUMBERS = f"{RANGE}.map(lambda n: tf.SparseTensor([[1]], [n], [3]))"
LINES = """
    for name in "ab":
        with open(name, "w") as file:
            print(*(name + digit for digit in "123"), sep="\\n", file=file)
"""
JOINED_READERS = Pair(
    f"""{LINES}
    names = tf.train.string_input_producer(["a", "b"], 1, shuffle=False)
    batch = tf.train.batch_join([tf.TextLineReader().read(names)[1:] for _ in range(2)], 2)
    with tf.train.MonitoredSession() as sess:
        while True:
            print(sess.run(batch))
    """,
    f"""{LINES}
    lines = tf.data.Dataset.from_tensor_slices(["a", "b"]).interleave(tf.data.TextLineDataset, 2)
    print(list(lines.batch(2).as_numpy_iterator()))
    """,
)
FED_ARRAYS = """
    tf = tf.compat.v1
    with tf.Graph().as_default(), tf.Session() as sess:
        x = tf.placeholder(tf.float32, [2])
        loss = x * tf.Variable(1.0)
        sess.run(tf.global_variables_initializer())
        for rows in np.arange(6).reshape(3, 2):
            sess.run(loss, {x: rows})
"""
SHUFFLED_ARGUMENT = Pair(
    drained(f"{RANGE}.shuffle(5).repeat(2)").old,
    f"""
    @tf.function
    def show(dataset):
        for number in dataset:
            tf.print(number)
    dataset = {RANGE}.shuffle(5)
    show(dataset)
    show(dataset)
    """,
)
RIGHT = {name.lower(): pair for name, pair in vars(right).items() if isinstance(pair, Pair)} | {
    "op moved into the pipeline": right.TRACED_STEP.with_new(
        "tf.reduce_sum(next(iterator))", "next(iterator)"
    ).with_new(".batch(3)", ".batch(3).map(tf.reduce_sum)"),
    "two iterators zipped": right.TWO_ITERATORS.with_new("in zip(", "in tf.data.Dataset.zip("),
    "generator replaced by a dataset": Pair(right.KERAS_GENERATOR.old, right.KERAS_FIT.new),
    "generators without a seed": drained(
        f"{SLICES}(({ORDER}, np.random.default_rng().random(9), "
        "[__import__('random').Random().random()] * 9))"
    ),
    "shuffled dataset passed to a function": SHUFFLED_ARGUMENT,
    "enumerated": drained(RANGE, f"{RANGE}.enumerate()"),
    "reduced": Pair(drained(RANGE).old, f"print({RANGE}.reduce(np.int64(0), lambda a, b: a + b))"),
    "seed added to an open order": drained(f"{RANGE}.shuffle(5)", f"{RANGE}.shuffle(5, seed=1)"),
    "readers replaced by an interleave": JOINED_READERS,
    "one random op behind two calls": Pair(
        drained(RANGE).old.replace("get_next()", f"get_next(), {DRAW}"),
        f"""
        iterator = iter({RANGE})
        def step():
            print(next(iterator).numpy(), {DRAW}.numpy())
        step()
        for _ in range(11):
            step()
        """,
    ),
    "repeat written as loops": drained(
        f"{RANGE}.apply(tf.contrib.data.shuffle_and_repeat(5, 2))",
        f"(n for _ in range(2) for n in {RANGE}.shuffle(5))",
    ),
}


def images(correct: str, mistaken: str) -> Pair:
    return right.IMAGES.with_new(correct, mistaken)


# Each with words that the verdict must have.
MISTAKES = {
    "skipped element": (drained(RANGE, f"{RANGE}.skip(1)"), "skipped one"),
    "every other element dropped by the loop": (
        Pair(drained(RANGE).old, f"it = iter({RANGE})\nfor _ in it:\n    print(next(it).numpy())"),
        "another number of elements",
    ),
    "other batch size": (images("batch(4)", "batch(5)"), "another size: 4 and 5"),
    "last batch dropped": (images("batch(4)", "batch(4, True)"), "drops the last, short batch"),
    "lost epoch": (images("range(2)", "range(1)"), "fewer elements"),
    "lost shuffle": (images(".shuffle(8)", ""), "a shuffle was lost"),
    "shuffle after batch": (
        drained(f"{RANGE}.shuffle(8).batch(3)", f"{RANGE}.batch(3).shuffle(8)"),
        "whole batches",
    ),
    "shuffle after repeat": (
        drained(f"{RANGE}.shuffle(8).repeat(2)", f"{RANGE}.repeat(2).shuffle(8)"),
        "other values",
    ),
    "other shuffle buffer": (images("shuffle(8)", "shuffle(3)"), "other sizes"),
    "no reshuffle": (images("shuffle(8)", "shuffle(8, reshuffle_each_iteration=False)"), "repeats its order"),
    "cache freezes the shuffle": (images(".batch(4)", ".batch(4).cache()"), "repeats its order"),
    "seeded shuffle reshuffles": (
        right.SEEDED_EPOCHS.with_new("= tf.data", "= dataset if epoch else tf.data"),
        "each pass",
    ),
    "seeded shuffle then repeat": (drained(f"{RANGE}.shuffle(8, seed=1).repeat(2)"), "shuffle_then_repeat"),
    "racing map": (
        drained(f"{RANGE}.map(abs, 2)", f"{RANGE}.map(abs, 2, deterministic=False)"),
        "in any order",
    ),
    "half-pixel resize": (images("compat.v1.image.resize_images", "image.resize"), "half-pixel"),
    "other flip": (images("left_right", "up_down"), "other values"),
    "stronger augmentation": (images("image, 20", "image, 25"), "other values"),
    "swapped labels": (images("20), label, weight", "20), weight, label"), "changed places"),
    "swapped by a last map": (
        images(".batch(4)", ".batch(4).map(lambda a, b, c: (a, c, b))"),
        "changed places",
    ),
    "augmentation frozen by a cache": (
        drained(f"{RANGE}.cache().map({NOISE}).repeat(2)", f"{RANGE}.map({NOISE}).cache().repeat(2)"),
        "freezes it",
    ),
    "added seed replays the order": (
        drained(f"{RANGE}.shuffle(5).repeat(2)", f"(n for _ in range(2) for n in {RANGE}.shuffle(5, 1))"),
        "repeats its order",
    ),
    "function replays its dataset": (SHUFFLED_ARGUMENT.with_new("(5)", "(5).cache()"), "repeats its order"),
    "one order for two generators": (
        drained(f"{SLICES}(({ORDER}, {ORDER}))", f"{SLICES}(({ORDER},) * 2)"),
        "other values",
    ),
    "small values lost": (
        drained(f"{SLICES}([[1e3, 1e-7]] * 4).batch(4)", f"{SLICES}([[1e3, 0.]] * 4).batch(4)"),
        "other values",
    ),
    "tuple made a dict": (drained(PAIRS, f"{PAIRS}.map(lambda a, b: dict(a=a, b=b))"), "another structure"),
    "one draw made two": (
        drained(f"{RANGE}.map(lambda _: ({DRAW},) * 2)", f"{RANGE}.map(lambda _: ({DRAW}, {DRAW}))"),
        "shared a random draw",
    ),
    "other part fetched": (
        Pair(
            drained(PAIRS).old.replace("run(element)", "run(element[0])"), f"[b.numpy() for a, b in {PAIRS}]"
        ),
        "computed from the data",
    ),
    "other dtype": (images("20), label,", "20), tf.cast(label, tf.int32),"), "another dtype"),
    "renamed feature": (right.SPARSE.with_new("'words'", "'tokens'"), "another structure"),
    "other strings": (right.SPARSE.with_new('"d e f"', '"d e g"'), "element['words'].values"),
    "sparse made dense": (
        drained(SPARSE_NUMBERS, f"{SPARSE_NUMBERS}.as_numpy_iterator()"),
        "plain array",
    ),
    "other ragged rows": (right.RAGGED.with_new("[n, 1]", "[1, n]"), "row_splits"),
    "one value of a large array": (right.LARGE.with_new("70001", "70003"), "weighted mean"),
    "wrong op after get_next": (images("reduce_mean", "reduce_max"), "computed from the data"),
    "wrong axis after get_next": (images("[1, 2, 3]", "[1, 2]"), "computed from the data"),
    "extra op after get_next": (images("labels.numpy()", "(labels + 1).numpy()"), "computed from the data"),
    "other noise after get_next": (right.RANDOM_AFTER_THE_PIPELINE.with_new("1, 2", "1, 3"), "computed from"),
    "wrong op in a function": (right.TRACED_STEP.with_new("reduce_sum", "reduce_max"), "computed from"),
    "other data in a traced loop": (right.TRACED_LOOP.with_new("range(9)", "range(1, 10)"), "other values"),
    "one element for two fetches": (
        right.TWO_RUNS.with_new("x, y = next(iterator)", ""),
        "one element for both",
    ),
    "one batch fed to two runs": (
        right.GRAPH_MODEL.with_new(
            "sess.run(train, inputs.feed(batch))",
            "[sess.run(op, inputs.feed(batch)) for op in (train, loss)]",
        ),
        "1 taken for 2 runs",
    ),
    "other scale before a graph model": (right.GRAPH_MODEL.with_new("x / 10", "x"), "model's input"),
    "other scale before an eager model": (right.EAGER_MODEL.with_new("x / 10", "x / 11"), "after step 1"),
    "other fed value": (right.FED_MODEL.with_new("rows - 1", "rows + 1"), "a fed value"),
    "queue's last batch kept": (
        right.QUEUE.with_new(", drop_remainder=True", ""),
        "keeps a last, short batch",
    ),
    "queue's shuffle lost": (right.QUEUE.with_new(".shuffle(20)", ""), "a shuffle was lost"),
    "queue's shuffle made small": (right.QUEUE.with_new("shuffle(20)", "shuffle(2)"), "buffer is smaller"),
    "queue's parts swapped": (right.QUEUE.with_new("(n * 2, n)", "(n, n * 2)"), "changed places"),
    "one reader replaced by an interleave": (
        JOINED_READERS._replace(old=JOINED_READERS.old.replace("range(2)", "range(1)")),
        "other values",
    ),
    "op moved in and parts swapped": (
        Pair(
            drained(PAIRS).old.replace("run(element)", "run([element[0] + 1, element[1]])"),
            f"[(a.numpy(), b.numpy()) for a, b in {PAIRS}.map(lambda a, b: (b, a + 1))]",
        ),
        "other values",
    ),
    "arrays fed in another order": (
        Pair(FED_ARRAYS, FED_ARRAYS).with_new("(3, 2)", "(3, 2)[::-1]"),
        "model's input",
    ),
    "op lost before Keras": (right.KERAS_FIT.with_new("x / 10", "x"), "what the model is given"),
    "more Keras steps": (
        right.KERAS_GENERATOR.with_new("steps_per_epoch=3", "steps_per_epoch=4"),
        "more elements",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_migration_is_equivalent(name: str, tmp_path: Path) -> None:
    outcome = RIGHT[name].check(tmp_path)

    assert outcome.verdict is Verdict.EQUIVALENT, describe(outcome)
    assert outcome.elements > 1


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake_is_caught(name: str, tmp_path: Path) -> None:
    pair, words = MISTAKES[name]

    outcome = pair.check(tmp_path)

    assert outcome.verdict is Verdict.DIFFERENT, describe(outcome)
    assert words in describe(outcome)


def test_difference_is_shown_at_its_first_place(tmp_path: Path) -> None:
    pair = right.SEEDED_EPOCHS.with_new(
        ".shuffle(9, seed=3).batch(3)", ".batch(3).map(lambda n: n + n // 7 * epoch)"
    )

    (difference,) = Pair(pair.old.replace(".shuffle(9, seed=3)", ""), pair.new).check(tmp_path).differences

    assert difference.old == Observation("int64[3] 6 7 8", Place("old.py", 3), Place("old.py", 9), 2, 3)
    assert difference.new == Observation("int64[3] 6 8 9", Place("new.py", 5), Place("new.py", 6), 2, 3)


@pytest.mark.parametrize(("tolerance", "verdict"), [(1e-5, Verdict.EQUIVALENT), (0, Verdict.DIFFERENT)])
def test_floats_have_a_tolerance(tolerance: float, verdict: Verdict, tmp_path: Path) -> None:
    floats = "tf.data.Dataset.from_tensors([1.0, np.nan])"

    assert (
        drained(floats, f"{floats}.map(lambda x: x + 1e-6)").check(tmp_path, tolerance=tolerance).verdict
        is verdict
    )


def test_tuple_that_may_be_unpacked_wrongly_is_not_checked(tmp_path: Path) -> None:
    outcome = Pair(drained(PAIRS).old, f"[(a.numpy(), b.numpy()) for b, a in {PAIRS}]").check(tmp_path)

    assert "new.py:3 is unpacked rightly" in str(outcome.problem)


def test_mistake_in_numpy_that_shows_in_print_is_not_checked(tmp_path: Path) -> None:
    new = f"for a, b in {PAIRS}.as_numpy_iterator():\n    print(b, a)"

    assert "print other numbers" in str(Pair(drained(PAIRS).old, new).check(tmp_path).problem)


def test_seed_that_is_set_in_each_epoch_is_not_checked(tmp_path: Path) -> None:
    pair = images("    for images,", "    tf.random.set_seed(0)\n        for images,")

    assert "sets its seed again at new.py:11" in str(pair.check(tmp_path).problem)


def with_graph_seed(pipeline: str) -> Pair:
    old, new = drained(pipeline)
    return Pair("\n        tf.set_random_seed(42)" + old, "\n        tf.random.set_seed(42)" + new)


def test_graph_seed_alone_fixes_no_order(tmp_path: Path) -> None:
    outcome = with_graph_seed(f"{RANGE}.shuffle(12)").check(tmp_path)

    assert outcome.verdict is Verdict.EQUIVALENT
    assert "graph seed alone" in outcome.not_reached[0]


@pytest.mark.parametrize("split", ["shuffle(12).take(4)", "filter(lambda _: tf.random.uniform([]) < 0.5)"])
def test_graph_seed_that_decides_a_split_is_kept(split: str, tmp_path: Path) -> None:
    (difference,) = with_graph_seed(f"{RANGE}.{split}").check(tmp_path).differences

    assert "decides which elements are taken at old.py:4" in str(difference.cause)
