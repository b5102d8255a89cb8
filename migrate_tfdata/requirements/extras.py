"""The extras of migrate-tfdata that some names of `tf.contrib` need."""

from collections.abc import Iterable, Iterator

from compat_shims.provided.extras import extra_for
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.findings import Code, Finding


def extras_in(modules: Iterable[Module]) -> dict[str, Finding]:
    """Each extra that the modules need, with a note at its first use."""
    found: dict[str, Finding] = {}
    for module in modules:
        for line, column, name, extra in sorted(_uses_of_extras(module)):
            message = f"`tf.{name}` needs an extra; install `migrate-tfdata[{extra}]`"
            found.setdefault(extra, Finding(module.path, line, column + 1, Code.TF1_PINNED, message))
    return found


def _uses_of_extras(module: Module) -> Iterator[tuple[int, int, str, str]]:
    for api, use in module.tensorflow_uses:
        if api.name.startswith("contrib.") and (extra := extra_for(api.name)):
            yield *min(use.positions), api.name, extra
