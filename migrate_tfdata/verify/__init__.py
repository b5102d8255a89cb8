"""Check that two programs consume the same data and train alike, by running both.

    sides/        where each program comes from, and the process that it runs in
    confinement/  keeps what those processes write away from the user's files
    recorder/     runs inside them, and writes down what the program consumes
    recording     what it wrote, and the file that `--record` keeps
    compare/      two recordings in, differences out
    doubts        what was not seen, and when that leaves the verdict open
    outcome       the result, as a plain value

Only the recorder imports TensorFlow.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from migrate_tfdata.verify.testing import assert_equivalent

__all__ = ["assert_equivalent"]


def __getattr__(name: str) -> Any:
    """Reports import `outcome`, and should not wait for the rest."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from migrate_tfdata.verify.testing import assert_equivalent

    return assert_equivalent
