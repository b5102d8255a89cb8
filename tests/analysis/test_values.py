"""The analysis follows a tensor through dicts, settings objects and re-exports."""

import ast

import pytest
from tracing import escaped, fetched, possible_takes, trace_of

from migrate_tfdata.analysis.values import Opaque, Static, Tensor, atoms, only

BOTH = "both = {'x': a, 'y': b}\n"


@pytest.mark.parametrize(
    "code",
    [
        "new = dict(both)",
        "new = dict(both, z=b)",
        "new = both.copy()",
        "new = copy.copy(both)",
        "new = {**both}",
        "new = {}; new.update(both)",
        "new = dict(both.items())",
        "new = dict(sorted(both.items()))",
        "new = dict([('x', a), ('y', b)])",
        "new = dict(zip(['x', 'y'], [a, b]))",
        "new = {key: value + 1 for key, value in both.items()}",
        "new = {key: both[key] for key in both if key}",
        "new = {key: both[key] for key in ('x', 'y')}",
        "new = dict((key, -value) for key, value in both.items())",
        "new = {}\nfor key, value in both.items():\n    new[key] = tf.abs(value)",
        "new = {}\nfor key in both.keys():\n    new[key] = both[key]",
        "new = {'x': both.pop('x')}",
    ],
)
def test_entries_stay_apart(tmp_path, code):
    trace = trace_of(tmp_path, f"{BOTH}{code}\nsess.run(new['x'])")
    assert possible_takes(trace) == "a"
    assert not escaped(trace)


@pytest.mark.parametrize(
    ("code", "takes"),
    [
        ("both.pop('y')", "a"),
        ("del both['y']", "a"),
        ("if input(): both.pop('y')", "ab"),
        ("both.pop('y'); both['y'] = b", "ab"),
        ("both.pop(input())", "ab"),
        ("(both if input() else {'y': 1}).pop('y')", "ab"),
    ],
)
def test_a_run_leaves_out_only_what_was_surely_removed(tmp_path, code, takes):
    assert possible_takes(trace_of(tmp_path, f"{BOTH}{code}\nsess.run(both)")) == takes


def test_an_unknown_key_may_be_any(tmp_path):
    code = BOTH + "both[input()] = b\nnew = {key: value for key, value in both.items()}\nsess.run(new['x'])"
    assert possible_takes(trace_of(tmp_path, code)) == "ab"


@pytest.mark.parametrize(
    ("made", "entry", "other"),
    [
        ("json.load(open('f'))", "['pad']", "['size']"),
        ("argparse.ArgumentParser().parse_args()", ".pad", ".size"),
    ],
)
def test_tensor_stored_in_unknown_settings(tmp_path, made, entry, other):
    code = f"""
        settings = {made}
        alias, early = settings, settings{other}
        def fill(given):
            given{entry} = a
        fill(settings)
        unknown(early, settings{other})
        sess.run(alias{entry})
        """
    trace = trace_of(tmp_path, code)
    assert only(fetched(trace), Tensor)
    assert possible_takes(trace) == "a"
    assert not escaped(trace)


def test_entry_stored_on_one_branch_may_still_be_unknown(tmp_path):
    code = "settings = json.load(f)\nif input():\n    settings['pad'] = a\nsess.run(settings['pad'])"
    assert {type(atom) for atom in fetched(trace_of(tmp_path, code))} == {Opaque, Tensor}


@pytest.mark.parametrize("use", ["unknown(settings)", "settings.save()"])
def test_tensor_escapes_with_its_settings(tmp_path, use):
    assert escaped(trace_of(tmp_path, f"settings = json.load(f)\nsettings.pad = a\n{use}")) == [use]


def test_tensor_stored_in_a_library_object_escapes(tmp_path):
    assert escaped(trace_of(tmp_path, "import threading\nthreading.Thread().pad = a"))


def test_dataset_that_grows_from_none_in_a_loop(tmp_path):
    code = """
        whole = None
        for size in sizes:
            part = tf.data.Dataset.range(size)
            whole = part if whole is None else whole.concatenate(part)
        whole.make_one_shot_iterator()
        """
    trace = trace_of(tmp_path, code)
    assert {dataset.op for dataset in trace.iterators[-1].datasets} == {"range", "concatenate"}
    assert not escaped(trace)


def test_owner_that_stays_none_may_be_set_out_of_sight(tmp_path):
    code = "log = None\nfor _ in steps:\n    if log:\n        log.add(a)"
    assert escaped(trace_of(tmp_path, code)) == ["log.add(a)"]


@pytest.mark.parametrize("left_out", [(), ["feeder/__init__.py"]])
@pytest.mark.parametrize(
    ("package", "use"),
    [
        ("from .feeder import feeder", "from feeder import feeder as make"),
        ("from feeder.feeder import feeder", "import feeder; make = feeder.feeder"),
        ("from .feeder import *", "from feeder import feeder as make"),
        ("from .feeder import feeder as Source", "from feeder import Source as make"),
        ("from . import feeder", "from feeder import feeder; make = feeder.feeder"),
    ],
)
def test_re_exports_are_followed(tmp_path, package, use, left_out):
    others = {
        "feeder/__init__.py": package,
        "feeder/feeder.py": "class feeder:\n    def __init__(self, value):\n        self.value = value",
    }
    trace = trace_of(tmp_path, f"{use}\nsess.run(make(a).value)", others, left_out)
    assert possible_takes(trace) == "a"


def test_re_exports_in_a_circle_end(tmp_path):
    others = {"one.py": "from two import make", "two.py": "from one import make"}
    trace = trace_of(tmp_path, "from one import make\nmake(a)", others, others)
    assert escaped(trace) == ["make(a)"]


@pytest.mark.parametrize(
    "look",
    [
        "type(a)",
        "isinstance(a, dict)",
        "len(a)",
        "print('got', [a])",
        "repr(tf.data.Dataset.range(2))",
        "str(tf.data.Dataset.range(2).make_one_shot_iterator())",
        "'%s' % a",
        "f'{a}'",
        "'{}'.format(a)",
        "logging.info('%s', a)",
        "tf.logging.info(a)",
    ],
)
def test_a_look_is_no_escape(tmp_path, look):
    trace = trace_of(tmp_path, look)
    assert list(map(ast.unparse, trace.frames[0].looks)) == [look]
    assert not escaped(trace)


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("rows, columns = map(lambda size: size.value, a.get_shape())", "dimension"),
        ("[size.value for size in a.shape]", "dimension"),
        ("size, _ = a.shape; size.value", "dimension"),
        # These are `Dimension` objects in TF2 too, so their `.value` has to stay.
        ("[size.value for size in a.shape.dims]", "other"),
    ],
)
def test_sizes_taken_from_a_shape(tmp_path, code, kind):
    values = trace_of(tmp_path, code).frames[0].values
    (size,) = [value for node, value in values.items() if ast.unparse(node) == "size"]
    assert [atom.kind for atom in atoms(size, Static)] == [kind]


def test_plain_result_stays_plain_for_many_callers(tmp_path):
    helper = "def count():\n    return len(devices(tf.ConfigProto()))\n"
    trace = trace_of(tmp_path, helper + "tf.data.Dataset.range(count())\n" * 8, keeps_graph=True)
    assert not any(dataset.sources for dataset in trace.datasets)


def test_dataset_builder_is_followed_for_many_callers(tmp_path):
    builder = "def numbers():\n    return tf.data.Dataset.range(3)\n"
    trace = trace_of(tmp_path, builder + "numbers().make_one_shot_iterator()\n" * 40, keeps_graph=True)
    assert {dataset.op for iterator in trace.iterators for dataset in iterator.datasets} == {"range"}
    assert not any(frame.function.is_cut_short for frame in trace.frames if frame.function)


def test_module_that_one_branch_loads_is_there_for_the_other(tmp_path):
    builder = "import tensorflow as tf\ndef numbers():\n    return tf.data.Dataset.range(3)\n"
    read = "    numbers().make_one_shot_iterator()\n"
    code = f"from util import numbers\nif input():\n{read}else:\n{read}"
    trace = trace_of(tmp_path, code, {"util.py": builder}, keeps_graph=True)
    assert [dataset.op for iterator in trace.iterators[2:] for dataset in iterator.datasets] == ["range"] * 2
