"""The commonest programs come out exactly as a person would write them."""

from pathlib import Path

import pytest
from migrating import migrate_and_summarize

CASES = Path(__file__).with_name("programs")


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("epoch_loop", "native"),
        ("record_queue", "native"),
        ("commented_slices", "native"),
        ("rows_with_finally", "native"),
        ("keras_fit", "native"),
        ("input_fn", "native"),
        ("graph_model", "looped"),
        ("model_only", "shimmed"),
    ],
)
def test_exact_text(name, outcome, tmp_path):
    script = tmp_path / "main.py"
    script.write_text((CASES / f"{name}.before.py").read_text())

    summary = migrate_and_summarize(script)

    assert script.read_text() == (CASES / f"{name}.after.py").read_text()
    assert (summary.status, summary.outcome) == (0, outcome)
