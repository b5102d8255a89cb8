"""How a graph that stays reads an eager dataset: through `inputs`, a `Feeder` or a `graph_iterator`."""

import ast

from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.analysis.tensorflow.iterators import structure_owner
from migrate_tfdata.analysis.values import DataIterator, Dequeue, IteratorKind
from migrate_tfdata.edits.draft import SECOND_VERSION, Draft
from migrate_tfdata.edits.spans import Span, enclosed
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Pack, Pipeline, Reading, Route, Stream
from migrate_tfdata.flow.queues import is_wanted_as_list, taking_node, without_key

_FED = "the model's inputs are now given the batches of an eager TF2 pipeline"
_BRIDGED = "the model now reads an eager TF2 pipeline"


def write_source(datasets: Datasets, stream: Stream, call: ast.Call) -> None:
    """For a call that made an iterator over a dataset, or that took from a queue."""
    printer, pipeline = datasets.printer, stream.datasets[call]
    draft, inputs = printer.draft(call), printer.graph.model_inputs
    datasets.write_stream(stream, call)
    is_proved = isinstance(inputs.get(call), Reading) or any(
        one.site.node is call for one in printer.selection.dropped_iterators
    )
    is_feeder = call in printer.graph.feeders
    printer.explain(
        call,
        Code.MODEL_STEP if is_proved or is_feeder else Code.BRIDGE,
        _FED if is_proved or is_feeder else _BRIDGED,
    )
    dataset = printer.dataset(Reading(stream, Route()))
    if is_proved:
        code = f"{draft.bridge('inputs')}({dataset}.element_spec)" if pipeline.queue else ""
    else:
        code = f"{draft.bridge('Feeder' if is_feeder else 'graph_iterator')}({', '.join([dataset, *_tensors(datasets, pipeline)])})"
        code += "" if not pipeline.queue else ".inputs()" if is_feeder else ".get_next()"
    if isinstance(pipeline.queue, Dequeue):
        _replace_dequeue(datasets, pipeline.queue, code)
    elif code:
        printer.replace(call, code)


def _tensors(datasets: Datasets, pipeline: Pipeline) -> list[str]:
    return [ast.unparse(feed.node) for feed in pipeline.builder.use.feeds] if pipeline.builder else []


def _replace_dequeue(datasets: Datasets, dequeue: Dequeue, code: str) -> None:
    facts, printer = datasets.facts, datasets.printer
    statement = facts.statement(dequeue.site.node)
    printer.replace(
        taking_node(facts, dequeue), f"list({code})" if is_wanted_as_list(facts, dequeue) else code
    )
    if (target := without_key(facts, statement)[1]) and isinstance(statement, ast.Assign):
        printer.replace(statement.targets[0], target)


def write_structure(datasets: Datasets, iterator: DataIterator) -> None:
    """For `from_structure` and `from_string_handle`."""
    printer, call, owner = datasets.printer, iterator.site.node, structure_owner(iterator)
    assert owner and isinstance(call, ast.Call)
    is_feeder = call in printer.graph.feeders
    function = printer.draft(call).bridge("Feeder" if is_feeder else "graph_iterator")
    given = enclosed(printer.code(owner))
    if pipeline := printer.graph.structures.get(call):
        given = f"{function}({', '.join([datasets.write_replacement(call, pipeline), *_tensors(datasets, pipeline)])})"
    handle = call.args[0] if call.args else call.keywords[0].value
    suffix = f", handle={printer.code(handle)}" if iterator.kind is IteratorKind.FROM_HANDLE else ""
    printer.replace(call, f"{function}({given}.element_spec{suffix})")
    printer.explain(call, Code.MODEL_STEP if is_feeder else Code.BRIDGE, _FED if is_feeder else _BRIDGED)


def write_initializer(datasets: Datasets, call: ast.AST, pipeline: Pipeline) -> None:
    """`make_initializer` stays, and gets a function and its tensors in place of a dataset that needs those."""
    if pipeline.builder and pipeline.dataset:
        datasets.printer.replace(
            pipeline.dataset,
            ", ".join([datasets.write_replacement(call, pipeline), *_tensors(datasets, pipeline)]),
        )


def write_inputs(datasets: Datasets, call: ast.AST, structure: Reading | ast.expr | None) -> None:
    """For a call of `get_next`."""
    printer = datasets.printer
    assert isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
    printer.explain(call, Code.MODEL_STEP, _FED)
    if structure is None:
        printer.replace(
            call,
            "inputs",
            place=Span(
                printer.draft(call).text.span(call.func).end - len("get_next"),
                printer.draft(call).text.span(call.func).end,
            ),
        )
    elif isinstance(structure, ast.expr):
        printer.replace(
            call, f"{printer.draft(call).bridge('inputs')}({printer.code(structure)}.element_spec)"
        )
    else:
        source = (
            printer.cursor(structure, datasets.facts.scope(call))
            if structure.stream.is_running
            else printer.dataset(structure)
        )
        printer.replace(call, f"{printer.draft(call).bridge('inputs')}({source}.element_spec)")


def write_branch_inputs(datasets: Datasets, first: ast.stmt, pack: Pack) -> None:
    printer, draft = datasets.printer, datasets.printer.draft(first)
    name = printer.names.variable(pack.use.scope, pack, ["examples", "single_examples"])
    targets = ", ".join(ast.unparse(one) for one in pack.use.results if isinstance(one, ast.expr))
    take = (
        f"{draft.bridge('Feeder')}({name}).inputs()"
        if printer.graph.feeders
        else f"{draft.bridge('graph_iterator')}({name}).get_next()"
    )
    printer.insert(first, f"{name} = {datasets.packed(pack)}", is_eager=True)
    printer.insert(first, f"{targets} = {take}")
    printer.explain(first, Code.QUEUE_TO_DATASET, "this branch reads the elements one by one")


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
            end = text.span(node).end
            draft.edits.append(text.edit(Span(end - len(node.attr), end), "inputs"))
            draft.explain(node, Code.MODEL_STEP, _FED)
