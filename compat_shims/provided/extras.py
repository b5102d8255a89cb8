"""The names that need a heavy package, which only an extra of migrate-tfdata installs."""

from compat_shims import provided
from compat_shims.provided import tf1_names

# The extra for each such package, and for each of our modules that imports one.
EXTRAS = {
    **dict.fromkeys(["tensorboard", ".contrib.projector"], "projector"),
    **dict.fromkeys(
        ["tensorflow_probability", ".contrib.bijectors", ".contrib.distributions"], "distributions"
    ),
}


def extra_for(name: str) -> str | None:
    """Return the extra that a dotted name below `tf` needs, such as `projector`, or None."""
    place = tf1_names.place(name)
    rows = [] if place is None else provided.rows_for_twin(place.twin)
    modules = (provided.ROWS[row].partition(":")[0] for row in rows)
    return next(filter(None, (EXTRAS.get(one) or EXTRAS.get(one.partition(".")[0]) for one in modules)), None)


def requirement(package: str) -> str:
    """Return what to give to pip for a package that could not be imported."""
    return f"'migrate-tfdata[{EXTRAS[package]}]'" if package in EXTRAS else package.replace("_", "-")
