"""What goes from one function to another in place of tensors and iterators."""

import pytest
from graphs import code_of, graph_of, refusal_of, steps_of

from migrate_tfdata.flow.graph import Arrival, Form


def crossed(graph):
    """The one boundary that a stream crosses."""
    (boundary,) = [boundary for boundary in graph.boundaries if boundary.handovers]
    return boundary


@pytest.mark.parametrize(
    ("returned", "form"),
    [
        ("x, y", Form.SAME),
        ("y, x", Form.MAPPED),
        ("x * 2, y", Form.MAPPED),
        ("x * scale, y * scale", Form.FUNCTION),
    ],
)
def test_the_form_depends_on_what_the_tensors_are_made_of(tmp_path, returned, form):
    code = f"""
        scale = tf.placeholder(tf.int32)
        def inputs():
            x, y = pairs.make_one_shot_iterator().get_next()
            return {returned}
        a, b = inputs()
        tf.Session().run([a, b], {{scale: 2}})
    """
    graph = graph_of(tmp_path, code)
    (crossing,) = crossed(graph).crossings
    assert (crossing.slots, crossing.form) == ([0, 1], form)
    received = ["feed scale", "take _", "call a, b <- _, scale"] if form is Form.FUNCTION else ["take a, b"]
    assert steps_of(graph.runs[0].use) == received


def test_a_map_changes_the_stream_that_arrives(tmp_path):
    code = """
        def show(value):
            tf.Session().run(value)
        show(numbers.make_one_shot_iterator().get_next() * 2)
    """
    graph = graph_of(tmp_path, code)
    made, given = graph.streams
    assert (given.arrival, given.before) == (Arrival.GIVEN, [made])
    assert given.mapped_by is crossed(graph).crossings[0]


@pytest.mark.parametrize(
    ("calls", "is_running"), [("show(sess, x)", False), ("sess.run(x); show(sess, x)", True)]
)
def test_a_stream_crosses_as_an_iterator_once_its_pass_has_begun(tmp_path, calls, is_running):
    code = f"""
        def show(sess, value):
            sess.run(value)
        x = numbers.make_one_shot_iterator().get_next()
        sess = tf.Session()
        {calls}
    """
    boundary = crossed(graph_of(tmp_path, code))
    assert boundary.dropped == {0, 1}
    assert [handover.is_running for handover in boundary.handovers] == [is_running]


def test_the_branches_of_an_if_hand_over_one_stream(tmp_path):
    code = """
        if input():
            x = numbers.make_one_shot_iterator().get_next()
        else:
            x = numbers.skip(1).make_one_shot_iterator().get_next()
        tf.Session().run(x)
    """
    graph = graph_of(tmp_path, code)
    *made, merged = graph.streams
    assert (merged.arrival, merged.before) == (Arrival.MERGED, made)
    assert [reading.stream for reading in graph.runs[0].use.readings.values()] == [merged]


def test_a_choice_of_streams_does_not_excuse_a_take_that_may_be_needless(tmp_path):
    code = """
        def inputs():
            if input():
                return numbers.make_one_shot_iterator().get_next()
            return numbers.skip(1).make_one_shot_iterator().get_next()
        x = inputs()
        y = x if input() else tf.constant(7, tf.int64)
        tf.Session().run(y + 1)
    """
    assert "whether this takes an element is known only at run time" in refusal_of(tmp_path, code)


def test_an_element_that_arrives_in_two_ways_is_taken_once(tmp_path):
    code = """
        x = numbers.make_one_shot_iterator().get_next()
        def show(value):
            tf.Session().run([x, value])
        show(x)
    """
    (run,) = graph_of(tmp_path, code).runs
    assert len(run.use.takes) == 1
    assert [step for step in steps_of(run.use) if step.startswith("copy")] == ["copy _", "copy value"]


def test_an_attribute_is_reached_through_its_object(tmp_path):
    code = """
        class Data:
            def __init__(self):
                self.x = numbers.make_one_shot_iterator().get_next()
        data = Data()
        tf.Session().run(data.x)
    """
    (reading,) = graph_of(tmp_path, code).runs[0].use.readings.values()
    assert (reading.route.prefix, reading.stream.home.holder) == ("data.", "self")
    assert reading.stream.is_stored


def test_a_dict_of_unlike_things_stays_and_carries_the_stream(tmp_path):
    code = """
        def inputs():
            it = numbers.make_initializable_iterator()
            return {"x": it.get_next(), "start": it.initializer, "count": 4}
        data = inputs()
        sess = tf.Session()
        sess.run(data["start"])
        sess.run(data["x"])
    """
    graph = graph_of(tmp_path, code)
    (reading,) = graph.runs[1].use.readings.values()
    assert reading.route.record == "data"
    assert sorted(map(code_of, graph.removal.parts)) == ["it.get_next()", "it.initializer"]


def test_a_slot_that_also_holds_plain_values_is_refused(tmp_path):
    code = """
        def show(pair):
            tf.Session().run(pair[0])
        show((numbers.make_one_shot_iterator().get_next(), "label"))
    """
    assert "holds tensors together with other values" in refusal_of(tmp_path, code)
