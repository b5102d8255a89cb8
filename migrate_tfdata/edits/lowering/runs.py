"""Each run becomes its slice, and a conversion of the results to NumPy."""

import ast
import re

from migrate_tfdata.analysis.interpreter.containers import exact_items
from migrate_tfdata.analysis.passes import is_endless
from migrate_tfdata.analysis.tensorflow.datasets import BATCHES
from migrate_tfdata.analysis.tensorflow.sessions import initializers_in, iterators_behind
from migrate_tfdata.analysis.tensorflow.tensors import all_dense
from migrate_tfdata.analysis.trace import Run
from migrate_tfdata.analysis.values import (
    Container,
    DataIterator,
    Dataset,
    Effect,
    Handle,
    Initializer,
    Placeholder,
    Plumbing,
    Pull,
    Session,
    Tensor,
    Value,
    atoms,
    certain_sources,
    in_order,
    leaves,
    sources_of,
)
from migrate_tfdata.edits.draft import PullFacts
from migrate_tfdata.edits.lowering.condense import as_one_expression, assignment, condensed
from migrate_tfdata.edits.lowering.context import Lowering, quoted, refuse
from migrate_tfdata.edits.lowering.cursors import Cursors
from migrate_tfdata.edits.lowering.endings import end_may_be_caught, note_calls
from migrate_tfdata.edits.lowering.feeds import converted, fed_code, feeds_of
from migrate_tfdata.edits.lowering.ports import Port
from migrate_tfdata.edits.lowering.slices import Slice
from migrate_tfdata.edits.lowering.streams import function_code, parameter_names, placeholders_of
from migrate_tfdata.edits.raising.markers import PULL, pull_marker
from migrate_tfdata.edits.spans import enclosed, items_of
from migrate_tfdata.files.notebook import SHOW

_PULL_ALONE = re.compile(rf"[\w.]+\.{PULL}\w+\(\)")


def lower_run(lowering: Lowering, cursors: Cursors, run: Run) -> None:
    _RunLowering(lowering, cursors, run).lower()


class _RunLowering:
    def __init__(self, lowering: Lowering, cursors: Cursors, run: Run) -> None:
        self.lowering, self.cursors, self.run = lowering, cursors, run
        self.frame, self.node = run.site[:2]
        self.draft = lowering.draft(self.frame)
        self.statement = lowering.statement(self.frame, self.node)
        self.parent = self.draft.syntax.parents[self.node]
        self.feeds = feeds_of(lowering, run)
        self.piece = Slice(lowering, cursors.ports, run.site, self._element, self._cursor)
        self.markers: list[str] = []

    def lower(self) -> None:
        run, frame = self.run, self.frame
        if not run.sessions or len(atoms(run.sessions, Session)) < len(
            [s for s in run.sessions if getattr(s, "value", 0) is not None]
        ):
            raise refuse(frame, self.node, "the session that runs this comes from code that cannot be seen")
        note_calls(self.lowering, run)
        found = list(leaves(run.fetches.value))
        if run.fetches.node is None or not all(
            isinstance(atom, (Tensor, Initializer, Plumbing, Handle)) for atom in found
        ):
            what = quoted(run.fetches.node) if run.fetches.node else "what is fetched"
            raise refuse(frame, self.node, f"{what} cannot be followed back to where it is built")
        if atoms(found, Tensor):
            if atoms(found, Handle) or initializers_in(run.fetches.value):
                raise refuse(frame, self.node, "one run both starts an iterator and fetches tensors")
            self._lower_fetch(run.fetches.node)
        elif not atoms(found, Handle):
            self._lower_ops(run.fetches.node)
        elif initializers_in(run.fetches.value):
            raise refuse(frame, self.node, "one run both starts an iterator and fetches a handle")

    # Initializers.

    def _lower_ops(self, fetches: ast.expr) -> None:
        frame, lowering = self.frame, self.lowering
        parts = fetches.elts if isinstance(fetches, (ast.List, ast.Tuple)) else [fetches]
        starts = [start for part in parts for start in self._starts(part)]
        if starts and not lowering.is_leading(frame, self.node):
            raise refuse(frame, self.node, "an initializer is run inside an expression")
        lowering.insert(frame, self.node, starts)
        lowering.replace(frame, self.node, "None" if parts == [fetches] else str([None] * len(parts)))
        if isinstance(self.parent, ast.Expr) or getattr(getattr(self.parent, "func", None), "id", "") == SHOW:
            lowering.edits[frame].removed.add(self.statement)

    def _starts(self, node: ast.expr) -> list[str]:
        frame, value = self.frame, self.frame.values[node]
        initializers = initializers_in(value)
        if all(isinstance(atom, Initializer) and atom.datasets for atom in value):
            if (
                len({atom.iterator for atom in initializers}) > 1
                or len({tuple(placeholders_of(a.datasets)) for a in initializers}) > 1
            ):
                raise refuse(
                    frame, node, f"{quoted(node)} starts one of several iterators, chosen at run time"
                )
            if len({any(last.sources for last in atom.datasets) for atom in initializers}) > 1:
                raise refuse(
                    frame,
                    node,
                    f"{quoted(node)} is one of several datasets, of which only some are built anew",
                )
            self.lowering.edits[frame].hoisted.update(ast.walk(node))
            return [
                self._start(
                    initializers[0].iterator, self.lowering.code(frame, node), initializers[0].datasets
                )
            ]
        if initializers and (any(atom.datasets for atom in initializers) or not _is_definite(value)):
            raise refuse(frame, node, f"{quoted(node)} starts one of several iterators, chosen at run time")
        starts = []
        for iterator in dict.fromkeys(atom.iterator for atom in initializers):
            port = self.cursors.ports.find(frame, iterator, self.node)
            starts.append(
                self._start(iterator, self.cursors.dataset(frame, port, self.node), iterator.datasets)
            )
        return starts

    def _start(self, iterator: DataIterator, dataset: str, datasets: tuple[Dataset, ...]) -> str:
        if any(last.sources for last in datasets):
            placeholders = placeholders_of(datasets)
            names = dict(zip(placeholders, parameter_names(placeholders), strict=True))
            ordered = sorted(
                placeholders, key=lambda one: list(self.feeds).index(one) if one in self.feeds else 0
            )
            given = (f"{names[one]}={fed_code(self.piece, one, self.feeds)}" for one in ordered)
            dataset = f"{enclosed(dataset)}({', '.join(given)})"
        return self.cursors.start(self.frame, iterator, self.node, dataset)

    # Tensors.

    def _iterator(self, iterator: DataIterator) -> DataIterator:
        behind = iterators_behind(iterator, self.run.feed.value if self.run.feed else ())
        if len(behind) != 1:
            raise refuse(self.frame, self.node, "which iterator's handle is fed is known only at run time")
        return behind[0]

    def _cursor(self, iterator: DataIterator) -> str:
        return self._reach(self._iterator(iterator), None)

    def _reach(self, iterator: DataIterator, mapping: Port | None) -> str:
        if iterator not in self.run.reads:
            raise refuse(self.frame, self.node, "the statements that build this also read another iterator")
        if self.cursors.ports.find(self.frame, iterator, self.node).mapping is not mapping:
            raise refuse(
                self.frame, self.node, "the tensors that are run reach this function by two different ways"
            )
        return self.cursors.cursor(self.frame, iterator, self.node)

    def _element(self, iterator: DataIterator, mapping: Port | None) -> str:
        iterator = self._iterator(iterator)
        cursor, marker = self._reach(iterator, mapping), pull_marker(self.node, len(self.markers))
        self.markers.append(marker)
        facts = self.draft.pulls.setdefault(marker, PullFacts())
        datasets = [
            last for one in self.cursors.ports.passes_before(self.run, iterator) for last in one.datasets
        ]
        facts.is_endless &= all(map(is_endless, datasets))
        facts.end_is_caught |= end_may_be_caught(self.run)
        return f"{cursor}.{marker}()"

    def _lower_fetch(self, fetches: ast.expr) -> None:
        frame, lowering, piece = self.frame, self.lowering, self.piece
        is_display = isinstance(fetches, (ast.List, ast.Tuple)) and not any(
            isinstance(e, ast.Starred) for e in fetches.elts
        )
        parts = fetches.elts if is_display and isinstance(fetches, (ast.List, ast.Tuple)) else [fetches]
        codes = [piece.expression(frame, part) for part in parts]
        lines, _ = condensed(piece.lines(), ", ".join(codes))
        self._check_sources()
        is_leading = lowering.is_leading(frame, self.node)
        if not piece.names.placeholders and (
            marked := self._whole_element(lines, codes, fetches if is_display else None)
        ):
            if isinstance(self.parent, ast.Expr):
                self.draft.pulls[self.markers[0]].conversion = "{}"
            lowering.replace(frame, self.node, marked)
            return

        if len(codes) > 1 and any(PULL in code for code in codes) and not is_leading:
            raise refuse(frame, self.node, "this run takes several elements inside an expression")
        if is_leading:
            fed = [
                f"{piece.names.placeholders[p]} = {self._fed(p)}"
                for p in in_order(piece.names.placeholders, Placeholder)
            ]
            has_effects = any(
                node in feed.origin.frame.effects
                for feed in self.feeds.values()
                for node in ast.walk(feed.node)
            )
            # The pull goes first where it can, so that it may become the head of a loop.
            first = assignment(lines[0]) if lines else None
            at = int(bool(first and _PULL_ALONE.fullmatch(first[1])) and not has_effects)
            lowering.insert(frame, self.node, [*lines[:at], *fed, *lines[at:]])
            if isinstance(self.parent, ast.Expr):
                lowering.insert(frame, self.node, [code for code in codes if not code.isidentifier()])
                lowering.edits[frame].removed.add(self.statement)
            is_spread = isinstance(self.parent, ast.Starred) and len(parts) > 1
            result = self._result(fetches, parts, codes, is_bare=is_spread or self._is_unpacked())
            lowering.replace(frame, self.parent if is_spread else self.node, result)
        else:
            self._lower_in_expression(lines, self._result(fetches, parts, codes, is_bare=False))
        lowering.edits[frame].hoisted.update(
            n for one in piece.names.placeholders if one in self.feeds for n in ast.walk(self.feeds[one].node)
        )

    def _fed(self, placeholder: Placeholder) -> str:
        feed = self.feeds.get(placeholder)
        value = (
            feed.value
            if feed
            else placeholder.arguments["input"].value
            if "input" in placeholder.arguments
            else ()
        )
        return converted(self.piece, placeholder, fed_code(self.piece, placeholder, self.feeds), value)

    def _lower_in_expression(self, lines: list[str], result: str) -> None:
        frame, lowering, piece = self.frame, self.lowering, self.piece
        placeholders = in_order(piece.names.placeholders, Placeholder)
        fed = [f"{piece.names.placeholders[one]} = {self._fed(one)}" for one in placeholders]
        short = as_one_expression([*fed, *lines], result) if "#" not in "".join(lines) else None
        if short and (len(short) < 90 or not lines):
            lowering.replace(frame, self.node, short)
            return
        # What the run's own text reads may be a comprehension's variable, so it goes in as arguments.
        scopes = [
            self.draft.syntax.scopes.by_node.get(node) for node in self.draft.syntax.ancestors(self.node)
        ]
        inline = {name for scope in scopes if scope and scope.block is not scope for name in scope.bindings}
        read = (node.id for node in ast.walk(self.node) if isinstance(node, ast.Name))
        parameters = list(dict.fromkeys(name for name in read if name in inline))
        stem = (
            getattr(self.run.fetches.node, "id", "") or getattr(self.run.fetches.node, "attr", "") or "values"
        )
        name = lowering.name(
            frame.scope,
            self.draft,
            self.node,
            [f"next_{stem.removeprefix('next_')}" if self.markers else f"compute_{stem}", f"fetch_{stem}"],
        )
        holder = self.statement
        while self.draft.text[holder].startswith("elif"):
            holder = lowering.statement(frame, self.draft.syntax.parents[holder])
        lowering.insert(
            frame,
            holder,
            [function_code(lowering, frame, name, parameters, [*fed, *lines, f"return {result}"])],
        )
        lowering.replace(frame, self.node, f"{name}({', '.join(parameters)})")
        if self.markers:
            self.draft.pulling_functions.add(name)

    def _check_sources(self) -> None:
        """Statements are coarser than ops. They must take the very elements that the ops took."""
        value = self.run.fetches.value
        needed, certain = sources_of(value), certain_sources(value)
        certain_iterators = {pull.iterator for pull in in_order(certain, Pull)}
        for step in self.piece.steps.values():
            for source in in_order(step.sources - needed, Pull) + in_order(step.sources - needed, Effect):
                if isinstance(source, Pull) or not source.name.startswith(("random.", "image.", "nn.")):
                    raise refuse(
                        step.site.frame, step.statement, "this statement computes more than the run fetches"
                    )
            pulled = {pull.iterator for pull in in_order(step.sources, Pull)}
            is_either = len({(pull.iterator, pull.site.frame) for pull in in_order(needed, Pull)}) == 1
            if (
                step.pulls
                and not step.nest
                and not pulled <= certain_iterators
                and not (is_either and self._is_always_pulled())
            ):
                raise refuse(
                    self.frame, self.node, "whether this run takes an element is known only at run time"
                )

    def _is_always_pulled(self) -> bool:
        return all(sources_of((atom,)) for atom in self.run.fetches.value) and bool(
            in_order(certain_sources(self.run.fetches.value[:1]), Pull)
        )

    def _is_unpacked(self) -> bool:
        return isinstance(self.parent, ast.Assign) and all(
            isinstance(t, (ast.Tuple, ast.List)) for t in self.parent.targets
        )

    def _whole_element(self, lines: list[str], codes: list[str], display: ast.expr | None) -> str | None:
        """The pull alone, where the fetch is the whole element. Raising then chooses how to convert it."""
        if len(self.markers) != 1 or len(lines) > 1:
            return None
        target, pull = (assignment(lines[0]) or ("", "")) if lines else (codes[0], codes[0])
        value = self.run.fetches.value
        # `as_numpy_iterator` takes longer for each element, which shows where they are single examples.
        is_quicker = self._is_batched() or not (display or len(atoms(value, Tensor)) == len(value))
        can_share = all_dense(value) and not self.run.may_write and is_quicker
        if not _PULL_ALONE.fullmatch(pull):
            return None
        if display:
            is_taken_apart = self._is_unpacked() or isinstance(self.parent, (ast.Starred, ast.Expr))
            if not (items_of(target) == codes and is_taken_apart and can_share):
                return None
        elif target != codes[0]:
            return None
        facts = self.draft.pulls[self.markers[0]]
        is_first = facts.conversion == "{}"
        conversion = self._conversion(value, is_unpacked=self._is_unpacked())
        facts.conversion = (
            conversion if is_first or conversion == facts.conversion else self._conversion((), False)
        )
        facts.can_use_numpy_iterator = can_share and (is_first or facts.can_use_numpy_iterator)
        is_named = (
            target.isidentifier()
            and not target.startswith(("next", "get_next"))
            and not target.endswith(("_op", "next"))
        )
        noun = "batch" if _has_axes(value) and self._is_batched() else "element"
        facts.name = self.piece.names.spare([target, "element"] if is_named else [noun, "item"])
        return pull

    def _is_batched(self) -> bool:
        stages = (one for iterator in self.run.reads for last in iterator.datasets for one in last.upstream())
        return any(stage.op in (*BATCHES, "map_and_batch", "unknown") for stage in stages)

    def _conversion(self, value: Value, is_unpacked: bool) -> str:
        if not value or not all_dense(value) or not all(isinstance(atom, Tensor) for atom in leaves(value)):
            return self.draft.helper("to_numpy") + "({})"
        if len(atoms(value, Tensor)) == len(value):
            return "{}.numpy()"
        is_flat = all(
            isinstance(a, Container) and a.kind != "dict" and not atoms(a.members(), Container) for a in value
        )
        if is_flat and (is_unpacked or all(isinstance(a, Container) and a.kind == "list" for a in value)):
            return "[tensor.numpy() for tensor in {}]"
        return f"{self.draft.tf}.nest.map_structure(lambda tensor: tensor.numpy(), {{}})"

    def _result(self, fetches: ast.expr, parts: list[ast.expr], codes: list[str], is_bare: bool) -> str:
        results = []
        for part, code in zip(parts, codes, strict=True):
            value = self.frame.values[part]
            template = (
                self._conversion(value, is_unpacked=is_bare and parts == [fetches])
                if atoms(leaves(value), Tensor)
                else "None"
            )
            results.append(template.replace("{}", enclosed(code) if template.startswith("{}") else code))
        if parts == [fetches]:
            return results[0]
        listed = ", ".join(results)
        if isinstance(fetches, ast.List) and not (is_bare and len(parts) > 1):
            return f"[{listed}]"
        return listed if is_bare and len(parts) > 1 else f"({listed}{',' * (len(parts) == 1)})"


def _is_definite(value: Value) -> bool:
    """Whether the value is the same ops however the program went."""
    if len(value) != 1:
        return len({atom.iterator for atom in initializers_in(value)}) <= 1 and len(
            atoms(value, Initializer)
        ) == len(value)
    if isinstance(value[0], Container):
        items = exact_items(value) if value[0].kind != "dict" else list(value[0].items.values())
        return items is not None and not value[0].rest and all(map(_is_definite, items))
    return True


def _has_axes(value: Value) -> bool:
    return all(tensor.rank for tensor in atoms(leaves(value), Tensor))
