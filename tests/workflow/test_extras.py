"""The note on requirements names the extras that the code needs."""

import pytest
from small_programs import write

PROJECTOR = "from tensorflow.contrib.tensorboard.plugins import projector\n\nprojector.ProjectorConfig()\n"
DISTRIBUTIONS = (
    "import tensorflow as tf\n\ntfd = tf.contrib.distributions\ntfd.MultivariateNormalDiag([0.0])\n"
)


def notes(done):
    return [line for line in done.out.splitlines() if " N206 " in line]


def test_an_extra_is_named_at_its_first_use_until_it_is_listed(command):
    write({"a.py": PROJECTOR, "b.py": PROJECTOR, "c.py": DISTRIBUTIONS})
    first = command(".")
    assert [(note[:6], note.split()[-1]) for note in notes(first)] == [
        ("a.py:3", "`migrate-tfdata[projector]`"),
        ("c.py:4", "`migrate-tfdata[distributions]`"),
    ]
    write({"requirements.txt": "migrate-tfdata[projector]\n"})
    assert [note.split()[-1] for note in notes(command("."))] == ["`migrate-tfdata[distributions]`"]


@pytest.mark.parametrize(
    ("name", "pin", "added"),
    [
        ("requirements.txt", "tensorflow<2", "`migrate-tfdata[distributions,projector]`"),
        (
            "pyproject.toml",
            'tensorflow = "1.15"',
            '{version = "*", extras = ["distributions", "projector"]}`',
        ),
    ],
)
def test_the_replacement_of_a_pin_has_the_extras(command, name, pin, added):
    write({"a.py": PROJECTOR, "c.py": DISTRIBUTIONS, name: pin})
    (note,) = notes(command("."))
    assert note.endswith(added)


def test_a_distribution_that_tensorflow_has_needs_no_extra(command):
    write({"a.py": DISTRIBUTIONS.replace("MultivariateNormalDiag", "Normal")})
    assert notes(command(".")) == []
