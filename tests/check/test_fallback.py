"""What the command does when a step of the codemod has a bug."""

import json

import pytest
from click.testing import CliRunner

from migrate_tfdata.cli import rewrite
from migrate_tfdata.driver import propose

PROGRAM = """\
import tensorflow as tf

number = tf.data.Dataset.range(3).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(number))
print("done")
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    def with_bug(loses_a_line):
        right = propose.new_text

        def new_text(draft, loops):
            text = right(draft, loops)
            return text.replace('print("done")\n', "") if loses_a_line(draft) else text

        monkeypatch.setattr(propose, "new_text", new_text)
        (script := tmp_path / "main.py").write_text(PROGRAM)
        result = CliRunner().invoke(rewrite, [str(script), "--output-format", "json"], standalone_mode=False)
        (file,) = json.loads(result.stdout)["files"]
        findings = {finding["code"]: finding for finding in file["findings"]}
        return result.return_value, [flow["outcome"] for flow in file["flows"]], findings, script.read_text()

    return with_bug


def test_a_flow_that_fails_the_check_goes_on_the_shim(run):
    status, flows, findings, text = run(lambda draft: not draft.needs_shim)
    assert (status, flows, text) == (0, ["shimmed"], PROGRAM.replace("tensorflow", "compat_shims.v1"))
    assert findings["N209"]["line"] == 6
    assert '`print("done")` would be lost' in findings["N209"]["message"]


def test_a_program_that_fails_there_too_is_reported_and_not_written(run):
    status, flows, findings, text = run(lambda draft: True)
    assert (status, flows, text) == (1, ["manual"], PROGRAM)
    assert "M101" in findings
