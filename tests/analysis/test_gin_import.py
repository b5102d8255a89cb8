"""The shims are installed before `gin.tf` is imported."""

import pytest
from migrating import migrate_and_summarize

TF = "import tensorflow as tf\n"
MODEL = "w = tf.get_variable('w', [])\n"
FLOW = "x = tf.data.Dataset.range(1).make_one_shot_iterator().get_next()\nprint(tf.Session().run(x))\n"


@pytest.mark.parametrize(
    ("code", "is_added"),
    [
        (f"import gin.tf\n{TF}{MODEL}", True),
        (f"from gin.tf import utils\n{TF}{MODEL}", True),
        (f"try: from gin import tf as gin_tf\nfinally: pass\n{TF}{MODEL}", True),
        (f"{TF}import gin.tf.external_configurables\nprint(tf.log(2.0))\n", True),
        (f"import gin.tf\n{TF}{FLOW}", True),
        (f"{TF}import gin.tf\n{MODEL}", False),
        (f"import gin\n{TF}{MODEL}", False),
        (f"import gin.tf\n{TF}print(tf.constant(1).numpy())\n", False),
    ],
)
def test_the_shims_come_first(tmp_path, code, is_added):
    script = tmp_path / "main.py"
    script.write_text(code)
    assert migrate_and_summarize(script).status == 0
    new = script.read_text()
    assert ("import compat_shims.install" in new.partition("gin")[0]) == is_added
    migrate_and_summarize(script)
    assert script.read_text() == new
