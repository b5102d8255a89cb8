"""Python 2 had one type for bytes and text. Sessions, binary files and `encode` now give the former."""

import ast
import re
from collections.abc import Iterator

from migrate_tfdata.python2.risks.calls import Kind, is_codec_call
from migrate_tfdata.python2.risks.kinds import Kinds, Risk
from migrate_tfdata.python2.tree import last_name

_BYTES = {Kind.BYTES, Kind.HOLDS_BYTES}
_TEXT = {Kind.TEXT, Kind.WIDE_TEXT}
_TAKE_TEXT = {"count", "endswith", "find", "index", "lstrip", "partition", "replace", "rsplit", "rstrip"}
_TAKE_TEXT |= {"split", "startswith", "strip"}
_STRING_TENSORS = re.compile(r"tf\.string\b|TextLine|WholeFileReader|decode_csv|string_split|list_files")
_PICKLES = ("cPickle", "pickle", "six.moves.cPickle")
_DECODE = "decode the bytes first"


def bytes_and_text(kinds: Kinds, program: list[str]) -> Iterator[Risk]:
    finder = _Finder(kinds, any(map(_STRING_TENSORS.search, program)))
    for node in kinds.tree.parents:
        if isinstance(node, ast.expr) and (words := finder.risk(node)):
            yield node, words.replace("{}", kinds.tree.quote(node), 1)


class _Finder:
    """In the words of a risk, `{}` stands for its code."""

    def __init__(self, kinds: Kinds, has_string_tensors: bool) -> None:
        self.kinds, self.tree = kinds, kinds.tree
        self.likely_bytes = _BYTES | {Kind.FETCHED} if has_string_tensors else _BYTES

    def _is(self, node: ast.AST, kinds: set[Kind]) -> bool:
        return not kinds.isdisjoint(self.kinds.of(node))

    def _mixes(self, one: ast.AST, other: ast.AST) -> bool:
        """What a session gave must have been a string, if it meets text."""
        pairs = ((one, other), (other, one))
        return any(
            self._is(a, _BYTES | {Kind.FETCHED}) and self.kinds.of(b) <= _TEXT and self.kinds.of(b)
            for a, b in pairs
        )

    def _is_bytes_key(self, key: ast.AST, table: ast.AST) -> bool:
        """A table that is filled under such keys agrees with them."""
        if self._is(table, _BYTES | {Kind.FETCHED}) or self._is_filled_with_bytes(table):
            return False
        is_table = self._is(table, {Kind.DICT, Kind.ORDERED_DICT, Kind.SET})
        return self._is(key, self.likely_bytes if is_table else _BYTES)

    def _is_filled_with_bytes(self, table: ast.AST) -> bool:
        return any(
            isinstance(node, ast.Subscript)
            and isinstance(node.ctx, ast.Store)
            and last_name(node.value) == last_name(table)
            and self._is(node.slice, self.likely_bytes)
            for node in self.tree.parents
        )

    def risk(self, node: ast.expr) -> str | None:
        match node:
            case ast.Compare(left, [ast.In() | ast.NotIn()], [right]) if self._is_bytes_key(left, right):
                return f"bytes matched text, so {{}} could be true; {_DECODE}"
            case ast.Compare(left, _, [right]) if self._mixes(left, right):
                return f"bytes matched text, so {{}} could be true; {_DECODE}"
            case ast.BinOp(left, ast.Add(), right) if self._mixes(left, right):
                return f"bytes were text, where {{}} now raises; {_DECODE}"
            case ast.BinOp(ast.Constant(str() as form), ast.Mod(), values) if "%s" in form and self._is(
                values, _BYTES
            ):
                return f"{{}} showed bytes without b'...'; {_DECODE}"
            case ast.Subscript(table, key, ast.Load()) if not isinstance(
                key, ast.Slice
            ) and self._is_bytes_key(key, table):
                return f"bytes found the keys that are text in {{}}; {_DECODE}"
            case ast.Subscript(value, index) if self._is(value, {Kind.BYTES}) and not isinstance(
                index, ast.Slice
            ):
                return "{} was a string and not a number; take a slice, or drop the `ord`"
            case ast.Call():
                return self._in_library_call(node) or self._in_method_call(node)
        if self._is(node, {Kind.WIDE_TEXT}) and self._is_measured(node):
            return "{} was counted in bytes and not in characters; check its length and its indexes"
        return None

    def _is_measured(self, node: ast.expr) -> bool:
        match self.tree.parents[node]:
            case ast.Call(ast.Name("enumerate" | "len" | "list" | "set")):
                return True
            case ast.Subscript(value) | ast.For(_, value) | ast.comprehension(_, value):
                return value is node
        return False

    def _in_library_call(self, call: ast.Call) -> str | None:
        function = self.tree.dotted(call.func)
        module, _, name = function.rpartition(".")
        # Code for both Pythons imports pickle in two ways, and then the name alone is known.
        is_pickle = module in _PICKLES or (
            isinstance(call.func, ast.Attribute) and last_name(call.func.value) in _PICKLES
        )
        name = name or last_name(call.func)
        first = call.args[0] if call.args else call
        if (
            is_pickle
            and name in ("dump", "load")
            and any(self._is(one, {Kind.TEXT_FILE}) for one in call.args)
        ):
            return '{} took a file in text mode; open it with "b"'
        if is_pickle and name in ("load", "loads") and not call.keywords:
            return '{} read any string; for a pickle that Python 2 wrote, add `encoding="latin1"`'
        if module == "csv" and self._is(first, {Kind.BINARY_FILE}):
            return '{} took a binary file; open it without "b", and with `newline=""`'
        if name == "StringIO" and not (call.args and self._is(first, _TEXT)) and module != "io":
            return "{} held bytes too; use `io.BytesIO` if it does"
        if function in ("str", "unicode") and call.args[1:] and not self._is(first, self.likely_bytes):
            return "{} decoded a string, where it now raises for text; drop it, unless that is bytes"
        if function in ("print", "str", "unicode") and not (function != "print" and call.args[1:]):
            shown = self.likely_bytes if function != "print" else _BYTES
            if any(self._is(one, shown) for one in call.args):
                return f"{{}} showed bytes without b'...'; {_DECODE}"
        if function == "ord" and self._is(first, _BYTES):
            return "the items of bytes were strings; drop the `ord` in {}"
        if (module == "hashlib" or name == "BytesList") and self._gets_text(call):
            return "{} took text, where it now raises; encode the text first"
        if function == "input":
            return "{} evaluated what was typed; convert the text, as with `int`"
        return None

    def _gets_text(self, call: ast.Call) -> bool:
        return any(
            self._is(one, _TEXT) for one in (*call.args, *(keyword.value for keyword in call.keywords))
        )

    def _in_method_call(self, call: ast.Call) -> str | None:
        if not isinstance(call.func, ast.Attribute) or self.tree.dotted(call.func.value):
            return None
        name, receiver = call.func.attr, call.func.value
        if name == "decode" and is_codec_call(call) and not self._is(receiver, _BYTES | {Kind.FETCHED}):
            is_own_method = last_name(receiver) == "self"
            return (
                None
                if is_own_method
                else "text had a `decode`, where {} now raises; drop it, unless that is bytes"
            )
        if not call.args:
            return None
        first = call.args[0]
        if name in (*_TAKE_TEXT, "join") and self._mixes(receiver, first):
            return f"bytes were text, where {{}} now raises; {_DECODE}"
        if name == "format" and any(self._is(one, _BYTES) for one in call.args):
            return f"{{}} showed bytes without b'...'; {_DECODE}"
        if name in ("get", "has_key") and self._is_bytes_key(first, receiver):
            return f"bytes found the keys that are text in {{}}; {_DECODE}"
        if name == "write" and self._is(receiver, {Kind.BINARY_FILE}) and self._is(first, _TEXT):
            return '{} wrote text to a binary file; open it without "b"'
        if name == "write" and self._is(receiver, {Kind.TEXT_FILE}) and self._is(first, _BYTES):
            return '{} wrote bytes to a text file; open it with "b"'
        return None
