"""A request to stop stays only where it ends a loop or carries an error."""

import pytest
from flow.graphs import built, code_of
from passed import TAKE

from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.passes.threads import keep_stop_requests

START = "coord = tf.train.Coordinator()\ntf.train.start_queue_runners(sess, coord)\n"
LOOP = "while not coord.should_stop():"


def stop_requests(folder, *lines):
    """Each request that stays, with the loop that it ends."""
    builder = built(folder, TAKE + START + "\n".join(lines))
    keep_stop_requests(builder)
    requests = builder.graph.removal.stop_requests
    return {code_of(request): loop and code_of(loop) for request, loop in requests.items()}


def test_a_request_after_the_work_goes(tmp_path):
    assert stop_requests(tmp_path, "sess.run(x)", "coord.request_stop()") == {}


def test_a_request_at_the_end_of_a_turn_ends_the_loop(tmp_path):
    lines = [LOOP, "    if sess.run(x) > 1:", "        coord.request_stop()"]
    assert stop_requests(tmp_path, *lines) == {"coord.request_stop()": LOOP}


def test_a_handler_hands_its_error_on(tmp_path):
    lines = ["try:", "    sess.run(x)", "except Exception as error:", "    coord.request_stop(error)"]
    assert stop_requests(tmp_path, *lines) == {"coord.request_stop(error)": None}


def test_a_request_in_the_middle_of_a_turn_is_refused(tmp_path):
    with pytest.raises(RefusalError, match="asks a loop to stop later"):
        stop_requests(tmp_path, LOOP, "    coord.request_stop()", "    sess.run(x)")
