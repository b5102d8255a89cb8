"""Keras models and estimators are given a dataset, where they were given an iterator's tensors."""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import passes_of
from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.summary import is_input_fn
from migrate_tfdata.analysis.tensorflow.iterators import dataset_argument
from migrate_tfdata.analysis.tensorflow.moving import MOVING, STREAM
from migrate_tfdata.analysis.trace import Frame, Site, Trace
from migrate_tfdata.analysis.values import (
    DataIterator,
    Dequeue,
    IteratorKind,
    Pull,
    Source,
    Value,
    atoms,
    join,
    sources_of,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.lowering.context import refuse
from migrate_tfdata.edits.lowering.ports import returns_of
from migrate_tfdata.edits.spans import Part, Span, operand
from migrate_tfdata.findings import Code


class Consumers:
    def __init__(self, trace: Trace, drafts: Mapping[Module, Draft]) -> None:
        self.trace, self.drafts = trace, drafts
        self.frames = [frame for frame in trace.frames if frame.module in drafts]
        self.streamed: dict[Source | DataIterator, tuple[Frame, ast.AST]] = {}
        self._done: set[ast.AST] = set()

    def translate(self) -> None:
        for site in self.trace.model_calls:
            if site.frame.module in self.drafts:
                self._model_call(site)
        for frame in self.frames:
            if _is_input_fn(frame):
                self._input_fn(frame)
        for iterator in atoms(self.streamed, DataIterator):
            self._mark(iterator)

    def _edit(self, frame: Frame, place: ast.AST | Span, *parts: Part) -> None:
        draft = self.drafts[frame.module]
        if (edit := draft.text.edit(place, *parts)) not in draft.edits:
            draft.edits.append(edit)

    def _claim(self, site: Site, value: Value) -> None:
        """An iterator went on from one call to the next, where a dataset starts again."""
        self.drafts[site.frame.module].explain(
            site.node, Code.DATASET_ARGUMENT, "this works with the dataset itself now"
        )
        sources = sources_of(value)
        iterators = [*atoms(value, DataIterator), *(pull.iterator for pull in atoms(sources, Pull))]
        for made in dict.fromkeys([*iterators, *atoms(sources, Dequeue)]):
            assert isinstance(made, (DataIterator, Dequeue))
            if self.streamed.setdefault(made, site[:2]) != site[:2] or site.repeats_within(made.site):
                raise refuse(*site[:2], "this call goes on where an earlier one left the iterator")

    # Keras.

    def _model_call(self, site: Site) -> None:
        frame, call = site[:2]
        assert isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
        given = _arguments(call, ("x", "y") if call.func.attr != "predict" else ("x",))
        data = [given[name] for name in ("x", "y", "sample_weight") if name in given]
        if "validation_data" in given and _is_data(frame.values[given["validation_data"]]):
            self._validation(site, given)
        if not data:
            self._wired_model(site)
        elif _is_data(frame.values[data[0]]):
            self._claim(site, join(*(frame.values[node] for node in data)))
            text = self.drafts[frame.module].text
            spans = {
                getattr(node, "value", node) if isinstance(node, ast.keyword) else node: span
                for node, span in text.arguments(call).items()
            }
            if any(node in call.args for node in call.args[len(data) :]):
                raise refuse(frame, call, "the arguments after its data are given by position")
            self._edit(frame, data[0], *self._stream(frame, data))
            for edit in text.removing(list(spans.values()), [spans[node] for node in data[1:]]):
                self._edit(frame, edit.span)

    def _validation(self, site: Site, given: dict[str, ast.expr]) -> None:
        node, epochs = given["validation_data"], given.get("epochs")
        if epochs is not None and getattr(epochs, "value", None) != 1:
            reason = "its validation tensors go on from epoch to epoch, where a dataset starts again"
            raise refuse(site.frame, node, reason)
        self._claim(site._replace(node=node), site.frame.values[node])
        self._edit(site.frame, node, *self._stream(site.frame, getattr(node, "elts", [node])))

    def _stream(self, frame: Frame, nodes: list[ast.expr]) -> list[Part]:
        if atoms(frame.values[nodes[0]], DataIterator):
            return [f"{STREAM}(", *operand(nodes[0]), ".get_next())"]
        parts = [part for node in nodes for part in (", ", *_as_element(node))][1:]
        return [f"{STREAM}((", *parts, "))"] if len(nodes) > 1 else [f"{STREAM}(", *parts, ")"]

    def _wired_model(self, site: Site) -> None:
        """`Input(tensor=x)` and `compile(target_tensors=[y])`, with a `fit` that is given no data."""
        frame, call = site[:2]
        inputs = list(self._keywords(frame, "Input", "tensor"))
        targets = list(self._keywords(frame, "compile", "target_tensors"))
        if not inputs:
            return
        calls = [
            other
            for other in self.trace.model_calls
            if other.frame is frame and _is_given_nothing(other.node)
        ]
        if len(inputs) > 1 or len(targets) > 1 or len(calls) > 1:
            raise refuse(frame, call, "several models or calls share the tensors that are wired in")
        nodes = [keyword.value for _, keyword in (*inputs, *targets)]
        names = [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]
        if any(
            len((frame.scope.owner(name.id) or frame.scope).bindings.get(name.id, ())) != 1 for name in names
        ):
            raise refuse(frame, call, "the tensors that are wired in are out of reach here")
        self._claim(site, join(*(frame.values[node] for node in nodes)))
        text, tensor = self.drafts[frame.module].text, operand(nodes[0])
        shape = (
            ()
            if len(inputs[0][0].args) or _arguments(inputs[0][0], ()).keys() & {"shape", "batch_shape"}
            else ("shape=", *tensor, ".shape[1:], ")
        )
        self._edit(frame, inputs[0][1], *shape, "dtype=", *tensor, ".dtype")
        for compiled, keyword in targets:
            spans = text.arguments(compiled)
            for edit in text.removing(list(spans.values()), [spans[keyword]]):
                self._edit(frame, edit.span)
        assert isinstance(call, ast.Call)
        opening = text.text.index("(", text.span(call.func).end)
        codes = [
            ast.unparse(node.elts[0] if isinstance(node, ast.List) and len(node.elts) == 1 else node)
            for node in nodes
        ]
        data = f"({', '.join(codes)})" if len(codes) > 1 else codes[0]
        self._edit(frame, Span(opening, opening + 1), f"({STREAM}({data})", ", " * bool(call.keywords))

    @staticmethod
    def _keywords(frame: Frame, function: str, name: str) -> Iterator[tuple[ast.Call, ast.keyword]]:
        for node in frame.values:
            if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == function:
                for keyword in node.keywords:
                    if keyword.arg == name and _is_data(frame.values[keyword.value]):
                        yield node, keyword

    # Estimators.

    def _input_fn(self, frame: Frame) -> None:
        assert frame.function
        for other in frame.function.frames:
            self._claim(Site(other, frame.scope.node, time=0, loops=()), other.returned)
            if other.is_direct and other.caller and other.call:
                self._edit(other.caller, other.call, other.call, ".make_one_shot_iterator().get_next()")
        for node in returns_of(frame):
            if node.value:
                self._edit(frame, node.value, f"{STREAM}(", *_as_element(node.value), ")")

    def _mark(self, iterator: DataIterator) -> None:
        frame = iterator.site.frame
        starts = [one for one in passes_of(self.trace) if one.iterator is iterator and not one.session]
        is_read = any(
            iterator in run.reads for run in self.trace.runs if not self._is_direct_caller(iterator)
        )
        if is_read or iterator.kind.is_structure_only or any(last.sources for last in iterator.datasets):
            raise refuse(*self.streamed[iterator], "the iterator that feeds this is also used by a session")
        if iterator.kind is IteratorKind.INITIALIZABLE:
            self._drop_start(iterator, [one.site for one in starts])
        for call, made in frame.made(DataIterator):
            if made is iterator:
                self._edit(frame, call, *operand(dataset_argument(frame, call)), f".{MOVING}()")

    def _is_direct_caller(self, iterator: DataIterator) -> bool:
        return isinstance(self.streamed[iterator][1], FUNCTIONS)

    def _drop_start(self, iterator: DataIterator, starts: list[Site]) -> None:
        run = next((run for run in self.trace.runs if [run.site] == starts), None)
        statement = run.site.frame.module.syntax.parents[run.site.node] if run else None
        if not (run and isinstance(statement, ast.Expr) and len(run.fetches.value) == len(run.starts) == 1):
            raise refuse(
                *self.streamed[iterator], "the iterator that feeds this is started in several places"
            )
        self.drafts[run.site.frame.module].restructuring.removed.add(statement)


def _arguments(call: ast.Call, positional: tuple[str, ...]) -> dict[str, ast.expr]:
    given = dict(zip(positional, call.args, strict=False)) | {k.arg or "": k.value for k in call.keywords}
    return {name: node for name, node in given.items() if getattr(node, "value", True) is not None}


def _is_given_nothing(call: ast.AST) -> bool:
    return isinstance(call, ast.Call) and "x" not in _arguments(call, ("x",))


def _as_element(node: ast.expr) -> list[Part]:
    """In a dataset, a list would be stacked into one tensor."""
    if isinstance(node, (ast.List, ast.Tuple)) and len(node.elts) > 1:
        return ["(", *[part for item in node.elts for part in (", ", item)][1:], ")"]
    return [node.elts[0] if isinstance(node, ast.List) and node.elts else node]


def _is_data(value: Value) -> bool:
    return bool(atoms(value, DataIterator)) or any(
        isinstance(one, (Pull, Dequeue)) for one in sources_of(value)
    )


def _is_input_fn(frame: Frame) -> bool:
    """One that an estimator may call. Any other goes along with the code that calls it."""
    return frame.caller is None and is_input_fn(frame.scope.node) and _is_data(frame.returned)


def has_data_consumers(trace: Trace) -> bool:
    for frame, call, *_ in trace.model_calls:
        if any(_is_data(frame.values.get(node, ())) for node in ast.walk(call)) or _is_given_nothing(call):
            return True
    return any(map(_is_input_fn, trace.frames))
