"""A rough idea of what an expression holds, from the assignments in its own file."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from migrate_tfdata.analysis.scopes import blocks_of, end_position, position
from migrate_tfdata.python2.risks.calls import (
    COUNT_WORDS,
    FLOAT_ARRAYS,
    FLOAT_WORDS,
    KEEP_KIND,
    RESULTS,
    Kind,
    is_codec_call,
    named_type,
)
from migrate_tfdata.python2.tree import Tree, last_name

Risk = tuple[ast.expr | ast.stmt, str]
Found = frozenset[Kind]
_UNKNOWN: Found = frozenset([Kind.UNKNOWN])
_TENSORFLOW = ("compat_shims.", "tensorflow.")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_NUMBERS = {Kind.INTEGER, Kind.FLOAT}
_CONSTANTS = {
    bool: Kind.INTEGER,
    int: Kind.INTEGER,
    float: Kind.FLOAT,
    bytes: Kind.BYTES,
    type(None): Kind.NONE,
}
_ITEMS = {Kind.BINARY_FILE: Kind.BYTES, Kind.TEXT_FILE: Kind.TEXT, Kind.WIDE_TEXT: Kind.TEXT}
_ITEMS |= {kind: kind for kind in (*_NUMBERS, Kind.TEXT, Kind.HOLDS_BYTES, Kind.FETCHED)}


def _one(kind: Kind) -> Found:
    return frozenset([kind])


def _union(many: Iterable[Found]) -> Found:
    return frozenset().union(*many) or _UNKNOWN


def _items(kinds: Found) -> Found:
    return frozenset(_ITEMS.get(kind, Kind.UNKNOWN) for kind in kinds)


class Kinds:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._known: dict[ast.AST, Found] = {}
        self._fields: defaultdict[str, list[ast.AST]] = defaultdict(list)
        self._options: dict[str, Found] = {}
        for node in tree.scopes.attributes:
            if isinstance(node.ctx, ast.Store):
                self._fields[node.attr].append(node)
        for call in tree.calls:
            self._note_option(call)

    def _note_option(self, call: ast.Call) -> None:
        """Of absl's flags or of argparse."""
        function = last_name(call.func)
        if function.startswith("DEFINE_") or function == "add_argument":
            kind = RESULTS.get(function) or named_type(call, "type")
            for argument in call.args[:2]:
                if kind and isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    self._options[argument.value.lstrip("-").replace("-", "_")] = _one(kind)

    def of(self, node: ast.AST) -> Found:
        if node not in self._known:
            # What depends on itself learns nothing from that.
            self._known[node] = frozenset()
            self._known[node] = self._find(node)
        return self._known[node]

    def is_only(self, node: ast.AST, kind: Kind) -> bool:
        return self.of(node) - {Kind.NONE} == {kind}

    def _find(self, node: ast.AST) -> Found:
        match node:
            case ast.Constant(str() as text, prefix):
                is_wide = not (text.isascii() or prefix or "unicode_literals" in self.tree.futures)
                return _one(Kind.WIDE_TEXT if is_wide else Kind.TEXT)
            case ast.Constant(value):
                return _one(_CONSTANTS.get(type(value), Kind.UNKNOWN))
            case ast.Dict() | ast.DictComp():
                return _one(Kind.DICT)
            case ast.Set() | ast.SetComp():
                return _one(Kind.SET)
            case ast.List(items) | ast.Tuple(items):
                return self._holding(items)
            case ast.ListComp(item) | ast.GeneratorExp(item):
                return self._holding([item])
            case ast.Name():
                return self._guessed(node.id, self._accumulated(self._reaching(node)))
            case ast.Attribute():
                return self._attribute(node)
            case ast.Subscript(value, ast.Constant(str() as key)):
                return self._guessed(key, _items(self.of(value)))
            case ast.Subscript(value, index):
                return self.of(value) if isinstance(index, ast.Slice) else _items(self.of(value))
            case ast.UnaryOp(ast.USub(), operand):
                return self.of(operand)
            case ast.BinOp(left, _, right):
                return self._combined(self.of(left), self.of(right))
            case ast.IfExp(_, first, second):
                return self.of(first) | self.of(second)
            case ast.Call():
                return self._result(node)
        return _UNKNOWN

    def _holding(self, items: list[ast.expr]) -> Found:
        kinds = _union(map(self.of, items))
        inner = {Kind.BYTES: Kind.HOLDS_BYTES} | {
            kind: kind for kind in _ITEMS.values() if kind is not Kind.BYTES
        }
        return frozenset(inner.get(kind, Kind.UNKNOWN) for kind in kinds)

    def _combined(self, left: Found, right: Found) -> Found:
        if left & {Kind.TEXT, Kind.WIDE_TEXT, Kind.BYTES, Kind.SET}:
            return left
        if _one(Kind.FLOAT) in (left, right):
            return _one(Kind.FLOAT)
        return left | right if left | right <= _NUMBERS else _UNKNOWN

    def _guessed(self, name: str, kinds: Found) -> Found:
        words = {word.lower() for word in _WORD.findall(name)}
        is_open = kinds & {Kind.UNKNOWN, Kind.FETCHED} or not kinds
        return _one(Kind.FLOAT) if is_open and words & FLOAT_WORDS and not words & COUNT_WORDS else kinds

    def _attribute(self, node: ast.Attribute) -> Found:
        if node.attr in ("ndim", "num_examples", "shape", "size"):
            return _one(Kind.INTEGER)
        if self.tree.dotted(node) in ("math.e", "math.pi", "numpy.e", "numpy.pi"):
            return _one(Kind.FLOAT)
        if (last_name(node.value), node.attr) == ("bytes_list", "value"):
            return _one(Kind.HOLDS_BYTES)
        fields = self._fields.get(node.attr)
        kinds = self._accumulated(fields) if fields else self._options.get(node.attr, _UNKNOWN)
        return self._guessed(node.attr, kinds)

    def _reaching(self, name: ast.Name) -> list[ast.AST]:
        """The bindings back to the last one that always runs before the read, and every `+=`."""
        bindings = self.tree.bindings(name)
        earlier = [
            one
            for one in bindings
            if self._end_of(one) <= position(name)
            and self.tree.scope_of(one).block is self.tree.scope_of(name).block
        ]
        reaching = [one for one in bindings if isinstance(self.tree.parents[one], ast.AugAssign)]
        around = set(self.tree.ancestors(name))
        for binding in sorted(set(earlier).difference(reaching), key=position, reverse=True):
            reaching.append(binding)
            statement = self._statement_of(binding)
            blocks = blocks_of(self.tree.parents[statement]) if isinstance(statement, ast.stmt) else ()
            if any(statement in block and around.intersection(block) for block in blocks):
                return reaching
        return bindings

    def _statement_of(self, binding: ast.AST) -> ast.AST:
        return next(step for step in (binding, *self.tree.ancestors(binding)) if isinstance(step, ast.stmt))

    def _end_of(self, binding: ast.AST) -> tuple[int, int]:
        statement = self._statement_of(binding)
        return end_position(statement if isinstance(statement, ast.Assign) else binding)

    def _accumulated(self, bindings: list[ast.AST]) -> Found:
        """A sum that starts at 0 is a float as soon as a float is added."""
        added = [
            self.of(parent.value)
            for one in bindings
            if isinstance(parent := self.tree.parents[one], ast.AugAssign)
        ]
        if _one(Kind.FLOAT) in added:
            return _one(Kind.FLOAT)
        assigned = _union(
            self._bound(one) for one in bindings if not isinstance(self.tree.parents[one], ast.AugAssign)
        )
        return assigned if assigned == _one(Kind.FLOAT) else assigned.union(*added)

    def _bound(self, target: ast.AST) -> Found:
        if isinstance(target, ast.arg):
            return _union(map(self.of, self._arguments(target)))
        match parent := self.tree.parents[target]:
            case ast.Assign(_, value) | ast.withitem(value):
                return self.of(value)
            case ast.For(_, source) | ast.comprehension(_, source):
                return _items(self.of(source))
            case ast.Tuple(targets) | ast.List(targets):
                return self._unpacked(parent, [*targets].index(target))  # type: ignore[arg-type]
        return _UNKNOWN

    def _unpacked(self, targets: ast.Tuple | ast.List, index: int) -> Found:
        match self.tree.parents[targets]:
            case ast.Assign(_, ast.Tuple(values) | ast.List(values)) if len(values) == len(targets.elts):
                return self.of(values[index])
            case ast.Assign(_, ast.Call(ast.Attribute(_, "run"), [ast.Tuple(values) | ast.List(values), *_])):
                return (
                    self._fetched(values[index]) if len(values) == len(targets.elts) else _one(Kind.FETCHED)
                )
            case ast.For(_, ast.Call(ast.Name(maker), sources)) | ast.comprehension(
                _, ast.Call(ast.Name(maker), sources)
            ):
                if maker == "enumerate" and sources:
                    return _items(self.of(sources[0])) if index else _one(Kind.INTEGER)
                if maker == "zip" and len(sources) == len(targets.elts):
                    return _items(self.of(sources[index]))
        kinds = _items(self._bound(targets))
        return (
            kinds
            if len(kinds) == 1
            else _one(Kind.FETCHED if kinds & {Kind.FETCHED, Kind.HOLDS_BYTES} else Kind.UNKNOWN)
        )

    def _arguments(self, parameter: ast.arg) -> Iterator[ast.expr]:
        """Its default, and what the calls in this file pass."""
        signature = self.tree.parents[parameter]
        function = self.tree.parents[signature]
        if not (isinstance(signature, ast.arguments) and parameter in signature.args):
            return
        index = signature.args.index(parameter)
        if len(signature.args) - index <= len(signature.defaults):
            yield signature.defaults[index - len(signature.args)]
        if isinstance(function, ast.FunctionDef):
            index -= isinstance(self.tree.parents[function], ast.ClassDef)
            for call in self.tree.calls:
                if last_name(call.func) == function.name and index >= 0:
                    yield from call.args[index : index + 1]
                    yield from (keyword.value for keyword in call.keywords if keyword.arg == parameter.arg)

    def _fetched(self, tensor: ast.expr) -> Found:
        kinds = self.of(tensor)
        return kinds if kinds <= {*_NUMBERS, Kind.HOLDS_BYTES} and len(kinds) == 1 else _one(Kind.FETCHED)

    def _result(self, call: ast.Call) -> Found:
        name, dotted = last_name(call.func), self.tree.dotted(call.func)
        receiver = call.func.value if isinstance(call.func, ast.Attribute) and not dotted else None
        if isinstance(call.func, ast.Name) and (returns := self._returns(call.func)):
            return _union(map(self.of, returns))
        if receiver and name == "run" and call.args:
            return self._fetched(call.args[0])
        if receiver and name in ("eval", "numpy"):
            return self._fetched(receiver)
        if name in ("open", "GFile", "FastGFile", "Open") and not dotted.startswith("PIL"):
            return _one(self._file(call, dotted, receiver))
        if receiver and name in ("read", "readline", "readlines", "split", "splitlines"):
            return self._parts(self.of(receiver), name)
        if kind := named_type(call, "dtype"):
            return _one(kind)
        if RESULTS.get(name) is Kind.HOLDS_BYTES and not dotted.startswith(_TENSORFLOW):
            return _UNKNOWN
        if name in RESULTS and (name not in ("decode", "encode") or is_codec_call(call)):
            return _one(RESULTS[name])
        if name in FLOAT_ARRAYS:
            return _one(Kind.FLOAT)
        if name in KEEP_KIND and (subject := receiver or next(iter(call.args), None)):
            return self._kept(subject, name, dotted)
        return _UNKNOWN

    def _kept(self, subject: ast.expr, name: str, dotted: str) -> Found:
        kinds = self.of(subject)
        if dotted.startswith(_TENSORFLOW) and kinds <= {Kind.TEXT, Kind.WIDE_TEXT, Kind.BYTES}:
            return _one(Kind.HOLDS_BYTES)
        if name in ("list", "max", "min", "next", "sorted", "sum", "tuple"):
            return _items(kinds)
        return kinds

    def _parts(self, kinds: Found, method: str) -> Found:
        if kinds & {Kind.BINARY_FILE, Kind.BYTES}:
            return _one(Kind.BYTES if method in ("read", "readline") else Kind.HOLDS_BYTES)
        return _items(kinds)

    def _file(self, call: ast.Call, dotted: str, receiver: ast.expr | None) -> Kind:
        if dotted.startswith(("codecs.", "io.")):
            return Kind.UNKNOWN
        modes = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
        if not all(isinstance(mode, ast.Constant) for mode in modes):
            return Kind.UNKNOWN
        letters = "".join(str(mode.value) for mode in modes if isinstance(mode, ast.Constant))
        is_archive = dotted.startswith(("bz2.", "gzip.")) or (
            receiver and Kind.BINARY_FILE in self.of(receiver)
        )
        return Kind.BINARY_FILE if "b" in letters or (is_archive and "t" not in letters) else Kind.TEXT_FILE

    def _returns(self, function: ast.Name) -> list[ast.expr]:
        definitions = [one for one in self.tree.bindings(function) if isinstance(one, ast.FunctionDef)]
        inside = (node for definition in definitions for node in ast.walk(definition))
        return [node.value for node in inside if isinstance(node, ast.Return) and node.value]
