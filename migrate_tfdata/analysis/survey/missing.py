"""The names in a module that neither TensorFlow 2 nor the shim has."""

from collections.abc import Iterator
from typing import NamedTuple

from compat_shims.provided import advice, existed, keywords
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.analysis.survey.obstacles import Kind, names_in_the_way
from migrate_tfdata.findings import Code
from migrate_tfdata.symbols.fates import api_name, verdict
from migrate_tfdata.symbols.table import lookup


class MissingName(NamedTuple):
    name: str
    positions: list[Position]
    code: Code
    message: str


def missing_names(module: Module) -> Iterator[MissingName]:
    """Each name once, with all its uses in order."""
    uses: dict[str, list[Position]] = {}
    for kind, name, positions in names_in_the_way(module):
        if kind is Kind.GONE:
            uses.setdefault(name, []).extend(positions)
    for name, positions in uses.items():
        if _tf1_had(name):
            yield MissingName(name, sorted(positions), Code.REMOVED_NAME, _with_advice(name))
        else:
            yield _never_existed(name, positions)
    yield from _missing_keywords(module)
    yield from _tf1_names_asked_of_tf2(module)


def _tf1_names_asked_of_tf2(module: Module) -> Iterator[MissingName]:
    """As in `tf.compat.v2.to_float`, which 1.15 did not have either."""
    for api, use in module.tensorflow_uses:
        symbol = lookup(verdict(api.name).symbol) if api.version == 2 else None
        if symbol and symbol.in_compat and not symbol.in_tf2 and not api.name.startswith("keras"):
            yield _never_existed(f"tf.compat.v2.{api.name}", use.positions)


def _never_existed(name: str, positions: list[Position]) -> MissingName:
    message = f"TensorFlow 1.15 had no `{name}` either, so this line fails if it is reached"
    return MissingName(name, sorted(positions), Code.NEVER_EXISTED, message)


def _tf1_had(spelled: str) -> bool:
    if not spelled.startswith("tf."):
        return True  # No table says what each release of Keras had.
    if spelled.endswith("()"):
        return False  # 1.15 had the class, but only earlier releases let it be called.
    name = spelled.removeprefix("tf.")
    symbol = lookup(verdict(name).symbol)
    is_contrib = name.startswith(("contrib.", "estimator."))
    return existed(name) or bool(symbol and symbol.in_tf1 and not is_contrib)


def _with_advice(name: str) -> str:
    sentence = advice(name.removeprefix("tf.")) or "Replace it."
    return f"`{name}` is gone from TensorFlow 2; {sentence[0].lower()}{sentence[1:].rstrip('.')}"


def _missing_keywords(module: Module) -> Iterator[MissingName]:
    """The shim's own versions of contrib's functions raise for an argument that they do not support."""
    for dotted, use in module.outside_uses if module.dialect.builds_graphs else ():
        api = api_name(dotted)
        if not (api and use.keywords and api.name.startswith("contrib.") and ".contrib." in dotted):
            continue
        taken = keywords(api.name)
        for keyword in sorted(use.keywords - taken) if taken is not None else ():
            message = f"`tf.{api.name}` takes no `{keyword}` on compat_shims; do without that argument"
            yield MissingName(f"tf.{api.name}", sorted(use.calls_with[keyword]), Code.REMOVED_NAME, message)
