"""How a graph that stays reads an eager dataset: through `inputs`, a `Feeder` or a `graph_iterator`."""

import ast

from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.analysis.tensorflow.iterators import structure_owner
from migrate_tfdata.analysis.values import DataIterator, Dequeue, IteratorKind
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import enclosed
from migrate_tfdata.edits.vocabulary import SECOND_VERSION
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Pack, Pipeline, Reading, Route, Stream
from migrate_tfdata.flow.queues import is_wanted_as_list, taking_node, without_key

_FED = "the model's inputs are now given the batches of an eager TF2 pipeline"


def write_source(datasets: Datasets, stream: Stream, call: ast.Call) -> None:
    """For a call that made an iterator over a dataset, or that took from a queue."""
    printer, pipeline = datasets.printer, stream.datasets[call]
    datasets.write_stream(stream, call)
    dataset = printer.dataset(Reading(stream, Route()))
    if _is_read_by_steps(printer, call):
        printer.explain(call, Code.MODEL_STEP, _FED)
        if isinstance(pipeline.queue, Dequeue):
            _replace_dequeue(printer, pipeline.queue, _inputs(printer, call, dataset))
        return
    is_feeder = call in printer.graph.feeders
    _explain_bridge(printer, call, is_feeder)
    bridge = _bridge(printer, call, is_feeder, _with_tensors(dataset, pipeline))
    if isinstance(pipeline.queue, Dequeue):
        _replace_dequeue(printer, pipeline.queue, _take(bridge, is_feeder))
    else:
        printer.replace(call, bridge)


def _is_read_by_steps(printer: Printer, call: ast.Call) -> bool:
    """Then the program's own code takes each batch, and the graph needs no bridge."""
    is_dropped = any(iterator.site.node is call for iterator in printer.selection.dropped_iterators)
    return is_dropped or isinstance(printer.graph.model_inputs.get(call), Reading)


def _replace_dequeue(printer: Printer, dequeue: Dequeue, code: str) -> None:
    facts = printer.facts
    if is_wanted_as_list(facts, dequeue):
        code = f"{printer.builtin('list', dequeue.site.node)}({code})"
    printer.replace(taking_node(facts, dequeue), code)
    statement = facts.statement(dequeue.site.node)
    _, target = without_key(facts, statement)
    if target and isinstance(statement, ast.Assign):
        printer.replace(statement.targets[0], target)


def write_structure(datasets: Datasets, iterator: DataIterator) -> None:
    """For `from_structure` and `from_string_handle`."""
    printer, call, owner = datasets.printer, iterator.site.node, structure_owner(iterator)
    assert owner and isinstance(call, ast.Call)
    is_feeder = call in printer.graph.feeders
    if pipeline := printer.graph.structures.get(call):
        dataset = datasets.dataset_or_builder(call, pipeline)
        example = _bridge(printer, call, is_feeder, _with_tensors(dataset, pipeline))
    else:
        example = enclosed(printer.code(owner))
    arguments = f"{example}.element_spec"
    if iterator.kind is IteratorKind.FROM_HANDLE:
        handle = call.args[0] if call.args else call.keywords[0].value
        arguments += f", handle={printer.code(handle)}"
    printer.replace(call, _bridge(printer, call, is_feeder, arguments))
    _explain_bridge(printer, call, is_feeder)


def write_initializer(datasets: Datasets, call: ast.AST, pipeline: Pipeline) -> None:
    """`make_initializer` stays, and gets a function and its tensors in place of a dataset that needs them."""
    if pipeline.builder and pipeline.dataset:
        builder = datasets.dataset_or_builder(call, pipeline)
        datasets.printer.replace(pipeline.dataset, _with_tensors(builder, pipeline))


def write_inputs(printer: Printer, call: ast.AST, structure: Reading | ast.expr | None) -> None:
    """For a call of `get_next`."""
    assert isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
    printer.explain(call, Code.MODEL_STEP, _FED)
    if structure is None:
        printer.replace(call, "inputs", place=printer.draft(call).text.attribute_name(call.func))
    elif isinstance(structure, ast.expr):
        printer.replace(call, _inputs(printer, call, printer.code(structure)))
    else:
        source = printer.dataset_or_cursor(structure, printer.facts.scope(call))
        printer.replace(call, _inputs(printer, call, source))


def write_branch_inputs(datasets: Datasets, first: ast.stmt, pack: Pack) -> None:
    """For a branch that stays in the graph. `first` is its first statement."""
    printer = datasets.printer
    name = printer.names.variable(pack.use.scope, pack, ["examples", "single_examples"])
    targets = ", ".join(ast.unparse(result) for result in pack.use.results if isinstance(result, ast.expr))
    is_feeder = bool(printer.graph.feeders)
    take = _take(_bridge(printer, first, is_feeder, name), is_feeder)
    printer.insert(first, f"{name} = {datasets.packed(pack)}", is_eager=True)
    printer.insert(first, f"{targets} = {take}")
    printer.explain(first, Code.QUEUE_TO_DATASET, "this branch reads the elements one by one")


def _inputs(printer: Printer, at: ast.AST, source: str) -> str:
    return f"{printer.draft(at).bridge('inputs')}({source}.element_spec)"


def _bridge(printer: Printer, at: ast.AST, is_feeder: bool, arguments: str) -> str:
    return f"{printer.draft(at).bridge('Feeder' if is_feeder else 'graph_iterator')}({arguments})"


def _take(bridge: str, is_feeder: bool) -> str:
    return f"{bridge}.inputs()" if is_feeder else f"{bridge}.get_next()"


def _with_tensors(dataset: str, pipeline: Pipeline) -> str:
    """The function that builds a dataset is followed by the tensors that it is called with."""
    feeds = pipeline.builder.use.feeds if pipeline.builder else []
    return ", ".join([dataset, *(ast.unparse(feed.node) for feed in feeds)])


def _explain_bridge(printer: Printer, call: ast.AST, is_feeder: bool) -> None:
    if is_feeder:
        printer.explain(call, Code.MODEL_STEP, _FED)
    else:
        printer.explain(call, Code.BRIDGE, "the model now reads an eager TF2 pipeline")


def lift_bridges(draft: Draft) -> None:
    """For a pipeline that an earlier run has bridged."""
    module, text = draft.module, draft.text
    for _, read, dotted in imported_reads(draft.syntax.scopes):
        outside = module.modules.outside_name(module, dotted) or ""
        if outside == "compat_shims.graph_iterator":
            draft.edits.append(text.edit(read.node, draft.bridge("Feeder")))
            draft.explain(read.node, Code.MODEL_STEP, _FED)
        elif read.root.id == "tf2" and outside.startswith("tensorflow.") and (shim := draft.shim_name):
            draft.edits.append(text.edit(read.root, shim + SECOND_VERSION))
            draft.explain(read.node, Code.TF2_NAME, "one name for TensorFlow is enough")
    for node in draft.syntax.scopes.attributes:
        if node.attr == "get_next":
            draft.edits.append(text.edit(text.attribute_name(node), "inputs"))
            draft.explain(node, Code.MODEL_STEP, _FED)
