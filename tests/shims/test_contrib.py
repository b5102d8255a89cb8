"""What the programs in programs/ cannot show, since 1.15.5 did otherwise or needed a GPU."""

import subprocess
import sys

import pytest
import tensorflow as tf

from compat_shims import graph, provided, tf1
from compat_shims.provided import successors
from compat_shims.provided.extras import extra_for


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        ("contrib.tensorboard.plugins.projector.ProjectorConfig", "projector"),
        ("contrib.tensorboard.plugins.projector.visualize_embeddings", "projector"),
        ("contrib.distributions.Cauchy", "distributions"),
        ("contrib.distributions.python.ops.mvn_diag.MultivariateNormalDiag.sample", "distributions"),
        ("contrib.distributions.bijectors.Chain", "distributions"),
        ("contrib.distributions.Normal", None),
        ("contrib.distributions.kl_divergence", None),
        ("contrib.layers.conv2d", None),
        ("no.such.name", None),
    ],
)
def test_extra_that_a_name_needs(name, extra):
    assert extra_for(name) == extra


def test_asking_for_an_extra_imports_no_tensorflow():
    code = """if True:
        import sys
        from compat_shims.provided.extras import extra_for
        print(extra_for("contrib.distributions.Mixture"), "tensorflow" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "distributions False\n"


def test_missing_package_names_its_extra(tmp_path, script_runner):
    script = tmp_path / "main.py"
    script.write_text("""if True:
        import sys
        import compat_shims.v1 as tf
        sys.modules["tensorflow_probability"] = None
        print(tf.contrib.distributions.Normal(0.0, 1.0).batch_shape)
        tf.contrib.distributions.MultivariateNormalDiag([0.0])
    """)
    run = script_runner.run(script, tmp_path)
    assert run.stdout == "()\n"
    assert "pip install 'migrate-tfdata[distributions]'" in run.stderr


def test_advice_is_for_names_that_existed():
    assert [name for name in successors.ADVICE if not provided.existed(name)] == []


def test_weight_decay_waits_for_the_gradient():
    with graph(), tf.Graph().as_default(), tf1.Session() as sess:
        weight = tf1.Variable(2.0)
        step = tf1.contrib.opt.MomentumWOptimizer(0.5, 0.1, 0.0).minimize(weight**2)
        sess.run(tf1.global_variables_initializer())
        sess.run(step)
        assert sess.run(weight) == pytest.approx(2 * 0.5 - 0.1 * 4)


def test_memory_statistics_ask_about_their_own_device(monkeypatch):
    figures = {"CPU:0": {"current": 1, "peak": 2}, "GPU:1": {"current": 3, "peak": 2**40}}
    monkeypatch.setattr(tf.config.experimental, "get_memory_info", figures.get)
    stats = tf1.contrib.memory_stats
    with graph(), tf.Graph().as_default():
        with tf.device("CPU:0"):
            in_use, limit = stats.BytesInUse(), stats.BytesLimit()
        with tf.device("/gpu:1"):
            peak = stats.MaxBytesInUse()
        with tf1.Session(config=tf1.ConfigProto(allow_soft_placement=True)) as sess:
            assert sess.run([in_use, limit, peak]) == [1, -1, 2**40]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda contrib: contrib.layers.embed_sequence([[1]]), "needs vocab_size and embed_dim"),
        (lambda contrib: contrib.image.rotate(tf.zeros([3]), 1.0), "rank of 2, 3 or 4"),
        (lambda contrib: contrib.training.bucket([1], 0, [2], 2), "1 entries for 2 buckets"),
        (lambda contrib: contrib.training.bucket_by_sequence_length(1, [1], 2, [3, 3]), "increasing"),
        (lambda contrib: contrib.nn.alpha_dropout([1.0], 0), "keep_prob"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with graph(), tf.Graph().as_default(), pytest.raises((TypeError, ValueError), match=message):
        call(tf1.contrib)
