"""A graph model's iterators become `graph_iterator`s over eager datasets."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import DataIterator, IteratorKind, Placeholder
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.lowering.context import Lowering, refuse
from migrate_tfdata.edits.lowering.kept_feeds import placeholder_in
from migrate_tfdata.edits.lowering.ports import Ports
from migrate_tfdata.edits.lowering.streams import builder_code
from migrate_tfdata.edits.spans import Part, operand
from migrate_tfdata.findings import Code
from migrate_tfdata.plan.bridges import Source, structure_owner, structure_source


class GraphIterators:
    def __init__(self, trace: Trace, drafts: Mapping[Module, Draft]) -> None:
        self.trace, self.drafts = trace, drafts
        self._done: set[ast.AST] = set()
        self._builders: dict[ast.AST, list[str]] = {}

    @cached_property
    def _lowering(self) -> Lowering:
        return Lowering(self.trace, self.drafts, moving=set(self.trace.placeholders))

    def rewrite(self, iterator: DataIterator, sources: list[Source]) -> None:
        frame, call = iterator.site[:2]
        self.drafts[frame.module].explain(call, Code.BRIDGE, "the model now reads an eager TF2 pipeline")
        owner = structure_owner(iterator) if iterator.kind.is_structure_only else None
        if owner and self._is_new(call):
            assert isinstance(call, ast.Call)
            draft = self.drafts[frame.module]
            first = call.args[0] if call.args else call.keywords[0].value
            handle = (", handle=", first) if iterator.kind is IteratorKind.FROM_HANDLE else ()
            function, dataset = draft.bridge("graph_iterator"), operand(owner)
            if fed := structure_source(iterator, sources):
                # Its function is needed here already, and is then used for the initializer too.
                early = replace(fed, site=iterator.site, call=call, dataset=owner)
                self._builders[fed.call] = self._builder(draft, early)
                dataset = (f"{function}({', '.join(self._builders[fed.call])})",)
            draft.edits.append(draft.text.edit(call, f"{function}(", *dataset, ".element_spec", *handle, ")"))
        for source in sources:
            if self._is_new(source.call):
                draft = self.drafts[source.frame.module]
                given: list[Part] = [source.dataset]
                if source.placeholders:
                    given = [", ".join(self._builders.get(source.call) or self._builder(draft, source))]
                if not owner:
                    function = draft.bridge("graph_iterator")
                    draft.edits.append(draft.text.edit(source.call, f"{function}(", *given, ")"))
                elif source.placeholders:
                    draft.edits.append(draft.text.edit(source.dataset, *given))

    def _is_new(self, node: ast.AST) -> bool:
        is_new = node not in self._done
        self._done.add(node)
        return is_new

    def _builder(self, draft: Draft, source: Source) -> list[str]:
        """The statements that depend on placeholders move into a function: its name, and theirs."""
        frame, lowering = source.frame, self._lowering
        if not lowering.is_unconditional(frame, source.call):
            raise refuse(frame, source.call, "this iterator is made inside an expression")
        stem = getattr(source.dataset, "id", "dataset")
        name = lowering.name(frame.scope, draft, source.call, [f"make_{stem}", f"build_{stem}"])
        tensors = [self._spelled(source, placeholder) for placeholder in source.placeholders]
        code = builder_code(
            lowering, Ports(lowering), source.site, name, source.dataset, source.stages, takes_tensors=True
        )
        plan = draft.restructuring
        for statement, lines in lowering.edits[frame].harmless.items():
            plan.before[statement] = list(
                dict.fromkeys([*plan.before.get(statement, []), *(c for _, c in lines)])
            )
        plan.before.setdefault(draft.syntax.statement_of(source.call), []).append(code)
        plan.removed.update(node for _, node in source.code.rebuilt if isinstance(node, ast.stmt))
        return [name, *tensors]

    def _spelled(self, source: Source, placeholder: Placeholder) -> str:
        frame = source.frame
        for node in (inner for _, code in source.code.rebuilt for inner in ast.walk(code)):
            if placeholder_in(frame.values.get(node, ())) is placeholder:
                variables = [
                    found.variable for part in ast.walk(node) for found in frame.reaching.get(part, ())
                ]
                if all(len(self._lowering.definitions[one]) == 1 for one in variables if one):
                    return ast.unparse(node)
        raise refuse(frame, source.call, "a placeholder of its dataset is out of reach here")
