"""Keras 2 comes from the package `tf_keras`, and is told what TensorFlow 1.15's Keras did by default."""

from collections.abc import Iterator

from migrate_tfdata.analysis.keras import keras_package
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.rules.names.keras.calls import translate_calls
from migrate_tfdata.rules.names.keras.compiling import rewrite_compiles
from migrate_tfdata.rules.names.keras.graph_needs import needs_for_a_graph
from migrate_tfdata.rules.names.keras.imports import move_to_tf_keras
from migrate_tfdata.rules.names.keras.methods import rewrite_methods
from migrate_tfdata.rules.names.keras.unmatched import unmatched_behaviour
from migrate_tfdata.rules.names.keras.usage import KerasUsage


def rewrite_keras(draft: Draft) -> Iterator[RefusalError]:
    package = keras_package(draft.module)
    if package is None:
        return
    usage = KerasUsage(draft, package)
    move_to_tf_keras(usage)
    yield from translate_calls(usage)
    yield from rewrite_compiles(usage)
    rewrite_methods(usage)
    yield from unmatched_behaviour(usage)
    if not draft.needs_shim:
        yield from needs_for_a_graph(usage)
    for arguments in usage.edited_calls.values():
        draft.edits += arguments.edits()
