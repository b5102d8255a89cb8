"""What a placeholder was made with has to be at hand where it is fed."""

import pytest
from flow.graphs import built, code_of

from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.passes.feeds import check_feeds

WITH_DEFAULT = """\
default = 2
scale = tf.placeholder_with_default(default, [])
{then}
print(tf.Session().run(scale * 2))
"""


def test_a_default_that_stays_is_fed(tmp_path):
    builder = built(tmp_path, WITH_DEFAULT.format(then=""))
    check_feeds(builder)
    assert [fed.node for fed in builder.graph.runs[0].fed.values()] == [None]


def test_a_default_that_changes_is_refused(tmp_path):
    builder = built(tmp_path, WITH_DEFAULT.format(then="default = 3"))
    with pytest.raises(RefusalError, match="made with `default`, which is not at hand") as raised:
        check_feeds(builder)
    assert code_of(raised.value.node) == "tf.placeholder_with_default(default, [])"
