"""Names that TensorFlow 2 and tf-keras still have, but that take other arguments or give other results."""

import textwrap

import pytest
from migrating import migrate_and_summarize, without_todos

from compat_shims.provided.keras_calls import BUNDLED, STANDALONE, UntranslatableError, changes, translate

HEADERS = {BUNDLED: "from tensorflow import keras", STANDALONE: "import keras"}
MODEL = "model = keras.Sequential([keras.layers.Dense(1)])\n"


@pytest.fixture
def migrated(tmp_path):
    def run(code, package=BUNDLED):
        path = tmp_path / "main.py"
        path.write_text(f"import numpy as np\nimport tensorflow as tf\n{HEADERS[package]}\n\n{code}\n")
        summary = migrate_and_summarize(tmp_path, "--assume", "tf1")
        return summary, without_todos(path.read_text())

    return run


@pytest.mark.parametrize(
    ("package", "old", "new"),
    [
        (BUNDLED, "keras.layers.LSTM(2)", 'keras.layers.LSTM(2, recurrent_activation="hard_sigmoid")'),
        (BUNDLED, 'keras.layers.LSTM(2, "relu", "tanh")', None),
        (
            BUNDLED,
            'keras.layers.GRU(\n    2,\n    recurrent_activation="tanh",\n)',
            'keras.layers.GRU(\n    2,\n    recurrent_activation="tanh",\n    reset_after=False,\n)',
        ),
        (BUNDLED, "isinstance(model, keras.layers.GRU)", None),
        (
            BUNDLED,
            'keras.layers.Conv1D(2, 3, 1, "same", None, 1, "relu")',
            'keras.layers.Conv1D(2, 3, 1, "same", None, 1, activation="relu")',
        ),
        (BUNDLED, "keras.initializers.Zeros(dtype=tf.float32)", "keras.initializers.Zeros()"),
        (BUNDLED, "keras.layers.Conv2D(2, 3, 2)", None),
        (STANDALONE, "keras.layers.Conv2D(2, 3, 2)", "keras.layers.Conv2D(2, (3, 2))"),
        (
            STANDALONE,
            'keras.layers.MaxPooling2D(dim_ordering="th")',
            'keras.layers.MaxPooling2D(data_format="channels_first")',
        ),
        (
            STANDALONE,
            "keras.optimizers.SGD(0.1, 0.9, 0.5)",
            "keras.optimizers.legacy.SGD(0.1, 0.9, decay=0.5)",
        ),
        (STANDALONE, "keras.optimizers.Adam(clipnorm=1)", "keras.optimizers.legacy.Adam(global_clipnorm=1)"),
        (STANDALONE, "keras.optimizers.Nadam(lr=0.1)", "keras.optimizers.legacy.Nadam(lr=0.1)"),
        (STANDALONE, "model.save_weights(path)", 'model.save_weights(path, save_format="h5")'),
        (BUNDLED, "model.save_weights(path)", None),
        (BUNDLED, 'model.save(name + ".h5")', None),
        (BUNDLED, "model.predict_proba(x)", "model.predict(x, verbose=0)"),
        (BUNDLED, "picture.save(path)", None),
        (BUNDLED, "forest.predict(x)", None),
        (
            BUNDLED,
            'wanted = ["MSE"]\nmodel.compile("adam", "binary_crossentropy", wanted + ["accuracy"])',
            'wanted = ["mean_squared_error"]\nmodel.compile("adam", "binary_crossentropy", wanted + ["acc"])',
        ),
        (BUNDLED, "keras.preprocessing.image.ImageDataGenerator(rescale=0.5)", None),
        (BUNDLED, "tf.image.central_crop(x, 0.875)", None),
        (BUNDLED, "tf.string_to_number(x)", "tf.strings.to_number(x)"),
    ],
)
def test_native_code_says_what_the_old_call_meant(migrated, package, old, new):
    summary, code = migrated(MODEL + old, package)

    assert (summary.status, summary.outcome) == (0, "native")
    assert code.endswith(f"{MODEL}{new or old}\n")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("class Cell(keras.layers.GRUCell):\n    pass", "out of sight"),
        ("cells = {'lstm': keras.layers.LSTM}", "out of sight"),
        ("keras.layers.LSTM(2, **settings)", "out of sight"),
        ("model.compile('sgd', 'mse', metrics=load())", "out of sight"),
        ("keras.layers.Dropout(0.5, seed=1)", "this seed"),
        ("np.random.seed(1)\nmodel.fit(x, y)", "NumPy's seed"),
        ("keras.callbacks.LambdaCallback(on_batch_end=lambda _, logs: print(logs))", "running means"),
        ("print(model.output.op.name)", "`.op`"),
        ("keras.applications.Xception().trainable = False\nmodel.fit(x, y)", "frozen"),
        ("with tf.name_scope('a') as scope:\n    print(scope)", "name of a scope"),
        ("tf.constant([1, 2], shape=[2, 2])", "too few values"),
    ],
)
def test_what_needs_a_graph_runs_on_the_shim(migrated, code, reason):
    summary, _ = migrated(MODEL + code)

    assert (summary.status, summary.codes) == (0, ["N204"])
    assert reason in summary.findings[0]["message"]


@pytest.mark.parametrize(
    ("package", "code", "expected"),
    [
        (BUNDLED, "model.to_yaml()", "M103"),
        (BUNDLED, "model.compile('sgd', 'cosine_proximity')", "M105"),
        (BUNDLED, "tf.truncatediv(tf.zeros([2]), 2.0)", "M105"),
        (STANDALONE, "model.fit_generator(batches, samples_per_epoch=100)", "M103"),
        (STANDALONE, "model.load_weights('old.h5', reshape=True)", "M103"),
        (STANDALONE, "model.get_layer('dense_1')", "M105"),
        (STANDALONE, "print(history['val_dense_2_loss'])", "M105"),
        (STANDALONE, "np.random.seed(1)\nmodel.fit(x, y)", "M105"),
        (STANDALONE, "model.add(keras.layers.BatchNormalization())\nmodel.fit(x, y)", "M105"),
        (STANDALONE, "keras.layers.Dense(1, activity_regularizer=keras.regularizers.l1())", "M105"),
    ],
)
def test_what_nothing_reproduces_is_reported_at_its_line(migrated, package, code, expected):
    summary, _ = migrated(MODEL + code, package)

    assert summary.status == 1
    assert [finding["line"] for finding in summary.findings if finding["code"] == expected] == [6]


def test_a_lost_keyword_is_still_reported_once_its_module_is_on_the_shim(migrated, tmp_path):
    migrated(f"{MODEL}tf.Variable(1)\nmodel.fit_generator(batches, samples_per_epoch=100)", STANDALONE)
    first = (tmp_path / "main.py").read_text()

    assert migrate_and_summarize(tmp_path).status == 1
    assert (tmp_path / "main.py").read_text() == first


def test_a_generator_of_arrays_does_not_take_its_model_out_of_the_graph(migrated, tmp_path):
    (tmp_path / "rows.py").write_text(
        "import tf_keras\ndef rows():\n    yield tf_keras.utils.to_categorical([1])\n"
    )

    _, text = migrated(f"from rows import rows\n{MODEL}tf.Variable(1)\nmodel.fit(rows())")

    assert "eager" not in text


def test_one_import_statement_gets_both_of_its_edits(migrated):
    _, text = migrated("import tensorflow as flow, scipy.misc\nflow.Variable(scipy.misc.imread('a.png'))")

    assert "import compat_shims.v1 as flow\n" in text


@pytest.mark.parametrize("package", HEADERS)
def test_every_keyword_that_is_gone_has_been_judged(package):
    def is_reported(change, keyword):
        try:
            translate(change, [keyword], [None])
        except UntranslatableError:
            return True
        return False

    lost = [(change, name) for change in changes(package, on_shim=False).values() for name in change.lost]

    assert lost
    assert {name for change, name in lost if is_reported(change, name)} <= {"merge_repeated", "reshape"}


@pytest.mark.parametrize(
    ("initializer", "expected"),
    [("'ones'", "metrics=['acc']"), ("tf.keras.initializers.he_normal(1)", "import compat_shims.v1")],
)
def test_a_script_follows_the_module_that_builds_its_model(tmp_path, initializer, expected):
    (tmp_path / "net.py").write_text(
        textwrap.dedent(f"""
            import tensorflow as tf

            tf.logging.set_verbosity(40)

            def build():
                return tf.keras.Sequential([tf.keras.layers.Dense(2, kernel_initializer={initializer})])
        """)
    )
    script = tmp_path / "train.py"
    script.write_text(
        "import net\n\nmodel = net.build()\nmodel.compile('sgd', 'mse', metrics=['accuracy'])\nmodel.fit(x)\n"
    )

    assert migrate_and_summarize(tmp_path).status == 0
    assert expected in script.read_text()


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        ("with tf.name_scope('a'):\n    w = tf.Variable(1.0)\nprint(w.name)", "shimmed"),
        ("total = tf.add(1, 2)\nprint(total.op.name)", "shimmed"),
        ("w = tf.Variable(1.0, name='w')\nprint(w.name)", "native"),
        ("kind = tf.as_dtype('int32')\nprint(kind.name)", "native"),
    ],
)
def test_names_that_only_a_graph_gives_show_that_a_module_is_tf1(tmp_path, code, outcome):
    (tmp_path / "main.py").write_text(f"import tensorflow as tf\n\n{code}\n")

    assert migrate_and_summarize(tmp_path).outcome == outcome


def test_keras_2_code_of_no_known_version_is_reported(tmp_path):
    (tmp_path / "main.py").write_text(
        f"from tensorflow import keras\n\n{MODEL}model.fit_generator(batches)\n"
    )

    summary = migrate_and_summarize(tmp_path)

    assert [(finding["code"], finding["line"]) for finding in summary.findings] == [("M104", 4)]


def test_a_keras_name_that_is_gone_fails_only_at_its_own_line(migrated):
    summary, code = migrated(
        "from keras.utils import multi_gpu_model\n\nif many:\n    multi_gpu_model(model)", STANDALONE
    )

    assert "M103" in summary.codes
    assert "import multi_gpu_model" not in code
    assert "    keras.utils.multi_gpu_model(model)" in code
