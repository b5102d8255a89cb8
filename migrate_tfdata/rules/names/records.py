"""Reading and writing TFRecord and event files outside a dataset."""

import ast

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.edits.spans import Edit, Part
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.reference import Reference, rule
from migrate_tfdata.rules.names.results import mentions_in_callers


@rule("io.tf_record_iterator python_io.tf_record_iterator")
def record_iterator(reference: Reference) -> list[Edit]:
    around = reference.draft.syntax.ancestors(reference.read.node)
    is_guarded = any(isinstance(node, ast.Try) for node in around)
    module = reference.draft.module
    # A dataset's iterator meets damage at other places, and goes on after it.
    handles_damage = is_guarded or mentions_in_callers(module, frozenset(["DataLossError", "OpError"]))
    if handles_damage or _may_run_in_graph_scope(module):
        return reference.spelled(reference.helper("tf_record_iterator"))
    compression: tuple[Part, ...] = ()
    if reference.constant("options") is not None:
        type_of = reference.spell("io.TFRecordOptions.get_compression_type_string")
        compression = (f", {type_of}(", reference.given["options"], ")")
    dataset = reference.spell("data.TFRecordDataset")
    return reference.replaced(f"{dataset}(", reference.given["path"], *compression, ").as_numpy_iterator()")


def _may_run_in_graph_scope(module: Module) -> bool:
    """No dataset can be iterated there. Reading records builds no op, so nothing ties it to its callers."""
    users = reachable([module], lambda one: one.modules.importers[one])[1:]
    return any(one.has_graph_code for one in users)


@rule("summary.FileWriter")
def event_writer(reference: Reference) -> list[Edit]:
    """Without a model it is plumbing, and goes with the session."""
    if not reference.draft.needs_shim and not reference.draft.module.runs_beside_a_model:
        message = "the event file went with the session, since it held only the graph"
        reference.draft.report(reference.read.node, Code.SESSION_CONFIG_DROPPED, message)
    return []


@rule("io.TFRecordCompressionType python_io.TFRecordCompressionType")
def compression_type(reference: Reference) -> list[Edit]:
    kind = reference.name.rpartition(".")[2]
    if kind not in ("GZIP", "NONE", "ZLIB"):
        return reference.kept()
    quote = reference.draft.quote
    return reference.spelled(quote + kind.replace("NONE", "") + quote)
