"""The steps that a run needs."""

from graphs import graph_of, steps_of


def test_a_run_needs_only_the_ops_behind_its_fetch(tmp_path):
    graph = graph_of(
        tmp_path,
        """
        x = numbers.make_one_shot_iterator().get_next()
        doubled = x * 2
        halved = x // 2
        tf.Session().run(doubled)
        """,
    )
    (run,) = graph.runs
    assert steps_of(run.use) == [
        "take _",
        "x = numbers.make_one_shot_iterator().get_next()",
        "doubled = x * 2",
    ]
