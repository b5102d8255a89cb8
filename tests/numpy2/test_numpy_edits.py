"""The text that the NumPy rules write, what they leave alone, and what they report."""

import subprocess
import sys

import pytest
from migrating import migrate_and_summarize

START = """import json
import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [None, 2])
weight = tf.Variable([0.5])
mean = tf.reduce_mean(x * weight)
level = tf.cast(mean, tf.uint8)
sess = tf.Session()
loss, share, byte, w, rows = sess.run([mean, mean, level, weight, x * weight])
pixels = np.fromfile("pixels", np.uint8)
total = 0
"""


@pytest.fixture
def migrated(tmp_path):
    def migrate(line, helper=None):
        script = tmp_path / "main.py"
        script.write_text(f"{START}{line}\n")
        if helper:
            (tmp_path / "helper.py").write_text(helper)
        summary = migrate_and_summarize(tmp_path)
        return script.read_text().partition("total = 0\n")[2].strip(), summary

    return migrate


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("print(byte + 100)", "print(int(byte) + 100)"),
        ("print(pixels[0] * 256 + pixels[1])", "print(np.int64(pixels[0]) * 256 + pixels[1])"),
        ("print(pixels * 256)", "print(pixels.astype(np.uint16) * 256)"),
        ("print(pixels * len(rows))", "print(pixels * by_value(len(rows)))"),
        ("json.dumps(share * 100)", "json.dumps(float(share) * 100)"),
        ("total += share", "total += float(share)"),
        ("total += share\ntotal / len(rows)", "total += np.float64(share)\ntotal / len(rows)"),
        ("print(share >= 0.9)", "print(float(share) >= 0.9)"),
        ("print(float(w), '%d' % w)", "print(float(w.item()), '%d' % w.item())"),
        ("print(int(w + 1))", "print(int((w + 1).item()))"),
        ("np.array([[1], [2, 3]])", "np.array([[1], [2, 3]], dtype=object)"),
        (
            "np.array([[j for j in range(i)] for i in range(total)])",
            "uneven_array([[j for j in range(i)] for i in range(total)])",
        ),
        (
            "gs = sess.run(graph.guesses)\nprint('%d' % gs)",
            "gs = sess.run(graph.guesses)\nprint('%d' % np.squeeze(gs))",
        ),
        ("rows[[[0, 1], [1, 0]]]", "rows[[0, 1], [1, 0]]"),
        ("np.array(rows, dtype=int, copy=False)", "np.asarray(rows, dtype=int)"),
        ("np.hstack(row for row in rows)", "np.hstack([row for row in rows])"),
        ("np.stack((row for row in rows), 1)", "np.stack([row for row in rows], 1)"),
        ("np.genfromtxt('a', dtype=None)", "np.genfromtxt('a', dtype=None, encoding=\"bytes\")"),
        ("np.corrcoef(rows, bias=True)", "np.corrcoef(rows)"),
        ("(rows + 1).ptp(0)", "np.ptp(rows + 1, 0)"),
    ],
)
def test_is_rewritten(migrated, before, after):
    code, summary = migrated(before)
    assert (code, summary.status) == (after, 0)


@pytest.mark.parametrize(
    "line",
    [
        "print('%.4f' % (share * 100), loss / 2)",
        "total += loss\nprint('%.4f' % (total / 3))",
        "print(float(loss), int(byte), share > 0.5)",
        "print(pixels * 2, pixels / 255, byte / 255, byte * 0.5, rows * 255)",
        "print(rows / np.sqrt(2), rows > 0.1)",
        "rows[0, 0] += 1",
        "json.dumps(np.clip(sess.run(other), *bounds))",
        "np.array([[1, 2], [3, 4]]), np.array([loss, share])",
        "np.array([ids + [0] * (9 - len(ids)) for ids in rows.tolist()])",
        "np.array([[i * j for j in range(total)] for i in range(total)])",
        "gs = sess.run(graph.global_step)\nprint('%d' % gs)",
        "np.array([line.split() for line in open('a')]).astype(float)",
        "rows[[0, 1]], np.fromstring('1 2', sep=' '), np.array(rows, copy=True)",
        "np.lib.stride_tricks.as_strided(rows), np.dtype('u4').newbyteorder('>')",
        "print(byte + 100)  # migrate-tfdata: ignore[R305]",
    ],
)
def test_is_left_alone(migrated, line):
    code, summary = migrated(line)
    assert (code, summary.status) == (line, 0)


@pytest.mark.parametrize(
    ("line", "code", "remedy"),
    [
        ("np.irr(w), np.irr(w)\nnp.irr(rows)", "M103", "numpy-financial"),
        ("from numpy.lib.arraypad import _as_pairs", "M103", "your own code"),
        ("print(rows != [])", "M105", "`len`"),
        ("rows[[[i, 0] for i in range(total)]]", "M105", "`tuple(...)`"),
    ],
)
def test_is_reported_once_with_a_remedy(migrated, line, code, remedy):
    _, summary = migrated(line)
    (finding,) = [one for one in summary.findings if one["code"].startswith("M")]
    assert (summary.status, finding["code"], finding["line"]) == (1, code, START.count("\n") + 1)
    assert remedy in finding["message"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from numpy import NaN, ones\n", "from numpy import nan as NaN, ones\n"),
        ("from scipy.misc import imread\n", "from compat_shims.scipy_misc import imread\n"),
        ("from scipy.misc import *\n", "from compat_shims.scipy_misc import *\n"),
        (
            "from scipy.misc import comb, imsave\n",
            "from scipy.special import comb\nfrom compat_shims.scipy_misc import imsave\n",
        ),
        (
            "from scipy import misc\nmisc.imread\n",
            "from compat_shims import scipy_misc as misc\nmisc.imread\n",
        ),
        ("import scipy.misc as m\nm.imread\n", "from compat_shims import scipy_misc as m\nm.imread\n"),
        (
            "import scipy.misc\nscipy.misc.imread\n",
            "from compat_shims import scipy_misc\nscipy_misc.imread\n",
        ),
        ("import scipy\nscipy.misc.logsumexp\n", "import scipy\nscipy.special.logsumexp\n"),
        ("import scipy.misc\nscipy.io.loadmat\n", "import scipy\nscipy.io.loadmat\n"),
        ("from scipy.ndimage import imread\n", "from compat_shims.scipy_misc import imread\n"),
        (
            "try:\n    from collections.abc import Set\nexcept:\n    from collections import Set\n",
            None,
        ),
    ],
)
def test_imports_of_a_module_without_tensorflow(migrated, tmp_path, before, after):
    _, summary = migrated("import helper", helper=before)
    assert ((tmp_path / "helper.py").read_text(), summary.status) == (after or before, 0)


@pytest.mark.parametrize("layers", [400, 5000])
def test_a_large_program_is_followed_from_its_runs(migrated, tmp_path, layers):
    filler = "".join(f"def layer_{n}(x):\n    return tf.layers.dense(x, {n})\n" for n in range(layers))
    helper = "def percent(session, accuracy):\n    return int(session.run(accuracy) * 100)\n"
    migrated("import helper", helper=f"import tensorflow as tf\n{filler}{helper}")
    assert "int(widen_scalar(session.run(accuracy)) * 100)" in (tmp_path / "helper.py").read_text()


def test_a_function_with_callers_out_of_sight_still_takes_python_numbers(migrated, tmp_path):
    filler = "".join(f"def other_{n}():\n    return show({n})\n" for n in range(400))
    migrated("import helper\nhelper.show(w)", helper=f"{filler}def show(value):\n    return float(value)\n")
    assert "float(np.squeeze(value))" in (tmp_path / "helper.py").read_text()


def test_a_module_that_was_put_on_the_shim_by_hand_is_rewritten_once(tmp_path):
    script = tmp_path / "main.py"
    lines = "byte += unknown\nprint(byte + 100, float(sess.run(tf.py_func(f, [x], tf.float32)[:1][0])))\n"
    script.write_text(START.replace("import tensorflow as", "import compat_shims.v1 as") + lines)

    migrate_and_summarize(tmp_path)
    once = script.read_text()
    migrate_and_summarize(tmp_path)

    assert "byte += by_value(unknown)" in once
    assert script.read_text() == once


def test_the_image_functions_import_neither_tensorflow_nor_scipy():
    code = "import sys, compat_shims.scipy_misc; print({'scipy', 'tensorflow'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
