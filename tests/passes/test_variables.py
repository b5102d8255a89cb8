"""A stream uses the author's variable for its dataset, where that keeps its value."""

import pytest
from flow.graphs import built, code_of

from migrate_tfdata.passes.variables import reuse_variables


@pytest.mark.parametrize(
    ("dataset", "then", "variable"),
    [
        pytest.param("numbers", "", "numbers", id="a name that stays"),
        pytest.param("numbers", "numbers = numbers.batch(2)", None, id="a name that is bound again"),
        pytest.param("numbers.batch(2)", "", None, id="an expression"),
    ],
)
def test_the_variable_of_a_stream(tmp_path, dataset, then, variable):
    builder = built(
        tmp_path, f"x = {dataset}.make_one_shot_iterator().get_next()\n{then}\ntf.Session().run(x)"
    )
    reuse_variables(builder)
    (stream,) = builder.graph.streams
    assert (stream.variable and code_of(stream.variable)) == variable
