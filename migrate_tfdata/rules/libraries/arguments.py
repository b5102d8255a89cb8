"""Arguments that NumPy's functions no longer take, or now read in another way.

np.array(x, copy=False), np.vstack(map(f, rows))  ->  np.asarray(x), np.vstack(list(map(f, rows)))
"""

import ast
import re

from compat_shims.libraries.moved import MOVED
from migrate_tfdata.analysis.arrays.functions import DTYPE_POSITIONS
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.values import Container, atoms, numpy_values
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.rules.libraries.context import Context, argument
from migrate_tfdata.symbols.curated import names

_QUANTILES = names("nanpercentile nanquantile percentile quantile")
_HISTOGRAMS = names("histogram histogram2d histogramdd")
_NEW_KEYWORDS = {
    **dict.fromkeys(_QUANTILES, ("interpolation", "method")),
    **dict.fromkeys(_HISTOGRAMS, ("normed", "density")),
}
_IGNORED_KEYWORDS = {"corrcoef": ("bias", "ddof"), "save": ("fix_imports",)}
_STACKING = names("column_stack dstack hstack row_stack stack vstack")
_TEXT_READERS = names("genfromtxt loadtxt")
_ITERATOR_MAKERS = names("filter items keys map reversed set values zip")
_FAMILIES = {"float": "floating", "int": "signedinteger"}
_ABSTRACT_TYPES = {"floating": "float64", "integer": "int64", "signedinteger": "int64"}
_CAPITALIZED_TYPES = names("Bool Float16 Float32 Float64 Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64")
_RENAMED_TYPES = names("bool8 cfloat complex_ float_ longfloat string_ unicode_")
_TYPE_STRINGS = {name: name.lower() for name in _CAPITALIZED_TYPES}
_TYPE_STRINGS |= {name: MOVED[f"numpy.{name}"].removeprefix("numpy.") for name in _RENAMED_TYPES}
_DTYPE_SPELLING = re.compile(rf"[\"']({'|'.join(_TYPE_STRINGS)})[\"']|\.({'|'.join(_ABSTRACT_TYPES)})\b")
_KEYWORDS = names("bias converters copy ddof fix_imports interpolation newshape normed")
_CALLS = _TEXT_READERS | {"issubdtype"}
_SUM_OF_GENERATOR = re.compile(r"sum\((.*\n){0,3}.*\bfor\b")


def applies_to(module: Module) -> bool:
    uses = {
        name.removeprefix("numpy."): use for name, use in module.outside_uses if name.startswith("numpy.")
    }
    if any(name in _CALLS or use.keywords & _KEYWORDS for name, use in uses.items()):
        return True
    text = module.modules.read(module.path).text if uses else ""
    collects = not _STACKING.isdisjoint(uses) or ("sum" in uses and _SUM_OF_GENERATOR.search(text))
    return bool(collects or _DTYPE_SPELLING.search(text))


def rewrite(context: Context) -> None:
    for call, _ in context.numpy_calls(frozenset(["array"])):
        _copy_if_needed(context, call)
    for call, name in context.numpy_calls(frozenset([*_NEW_KEYWORDS, *_IGNORED_KEYWORDS, "reshape"])):
        _rewrite_keywords(context, call, name)
    for call, name in context.numpy_calls(_STACKING | {"sum"}):
        _collect_iterator(context, call, name)
    for call, _ in context.numpy_calls(_TEXT_READERS):
        _read_bytes(context, call)
    for call, _ in context.numpy_calls(frozenset(["issubdtype"])):
        _ask_for_the_family(context, call)
    if _DTYPE_SPELLING.search(context.draft.text.text):
        for node in context.draft.syntax.parents:
            if isinstance(node, ast.Call):
                _rewrite_dtype(context, node)


def _remove(context: Context, call: ast.Call, keywords: list[ast.keyword]) -> None:
    text = context.draft.text
    spans = text.arguments(call)
    context.draft.edits += text.removing(list(spans.values()), [spans[keyword] for keyword in keywords])


def _copy_if_needed(context: Context, call: ast.Call) -> None:
    copy = next((keyword for keyword in call.keywords if keyword.arg == "copy"), None)
    if copy is None or (isinstance(copy.value, ast.Constant) and copy.value.value is not False):
        return
    draft, why = context.draft, "`copy=False` now forbids a copy, where it only avoided one"
    others = {keyword.arg for keyword in call.keywords} - {"copy", "dtype", "order"}
    if isinstance(copy.value, ast.Constant) and not others and len(call.args) in (1, 2):
        if context.allows(call, why):
            draft.edits.append(draft.text.edit(call.func, f"{draft.numpy}.asarray"))
            _remove(context, call, [copy])
    elif "CopyMode" not in ast.unparse(copy.value):
        # This is the one spelling of "if needed" that NumPy 1.26 and NumPy 2 both take.
        if_needed = f"{draft.numpy}._CopyMode.IF_NEEDED"
        condition = () if isinstance(copy.value, ast.Constant) else ("(", copy.value, ") or ")
        context.rewrite(copy.value, why, *condition, if_needed)


def _rewrite_keywords(context: Context, call: ast.Call, name: str) -> None:
    text = context.draft.text
    ignored = [keyword for keyword in call.keywords if keyword.arg in _IGNORED_KEYWORDS.get(name, ())]
    if ignored and context.allows(call, f"`{name}` no longer takes `{ignored[0].arg}`"):
        _remove(context, call, ignored)
    old, new = _NEW_KEYWORDS.get(name, (None, None))
    for index, keyword in enumerate(call.keywords):
        why = f"`{name}` no longer takes `{keyword.arg}`"
        is_in_place = (
            name == "reshape" and ["a", "newshape", None][min(len(call.args) + index, 2)] == keyword.arg
        )
        if keyword.arg and (keyword.arg == old or is_in_place) and context.allows(keyword, why):
            label = Span(text.span(keyword).start, text.arguments(call)[keyword].start + len(keyword.arg))
            equals = text.text.index("=", label.end) + 1
            edit = text.edit(Span(label.start, equals)) if is_in_place else text.edit(label, new or "")
            context.draft.edits.append(edit)


def _collect_iterator(context: Context, call: ast.Call, name: str) -> None:
    if not call.args:
        return
    given, why = call.args[0], f"`{name}` no longer takes an iterator"
    is_generator = isinstance(given, ast.GeneratorExp)
    if name == "sum":
        # It left a generator to the builtin.
        if is_generator:
            context.rewrite(call.func, why, context.draft.builtin("sum"))
        return
    maker = ast.unparse(given.func).rpartition(".")[2] if isinstance(given, ast.Call) else ""
    is_iterator = any(one.kind in ("iterable", "set") for one in atoms(context.value(given), Container))
    if is_generator:
        start, end = context.draft.text.span(given)
        inner = ("[", Span(start + 1, end - 1), "]")
        is_only_argument = end == context.draft.text.span(call).end
        context.rewrite(given, why, *(("(", *inner, ")") if is_only_argument else inner))
    elif maker in _ITERATOR_MAKERS or is_iterator:
        context.wrap(given, context.draft.builtin("list"), why)


def _read_bytes(context: Context, call: ast.Call) -> None:
    """Text came as bytes: to the converters, and in the columns whose type was to be found out."""
    dtype = argument(call, "dtype", 1)
    finds_types = isinstance(dtype, ast.Constant) and dtype.value is None
    is_open = any(keyword.arg in (None, "encoding") for keyword in call.keywords)
    if (finds_types or argument(call, "converters")) and not is_open:
        option = f"encoding={context.draft.literal('bytes')}"
        context.add_argument(call, option, "NumPy 2 reads text as `str`, not as `bytes`")


def _ask_for_the_family(context: Context, call: ast.Call) -> None:
    for given in call.args[1:]:
        name = ast.unparse(given).rpartition(".")[2]
        if family := _FAMILIES.get(name):
            context.rewrite(
                given, f"`{name}` now stands for 64 bits alone", f"{context.draft.numpy}.{family}"
            )


def _rewrite_dtype(context: Context, call: ast.Call) -> None:
    function, why = context.library_calls.get(call, ""), "NumPy 2 no longer takes this as a dtype"
    if function.startswith("numpy."):
        name = function.removeprefix("numpy.")
        dtype, is_for_an_array = (
            argument(call, "dtype", 0 if name == "dtype" else DTYPE_POSITIONS.get(name)),
            True,
        )
    elif isinstance(call.func, ast.Attribute) and call.func.attr == "astype":
        dtype, is_for_an_array = (
            argument(call, "dtype", 0),
            bool(numpy_values(context.value(call.func.value))),
        )
    else:
        return
    if isinstance(dtype, ast.Attribute) and dtype.attr in _ABSTRACT_TYPES:
        context.rewrite(dtype, why, dtype.value, f".{_ABSTRACT_TYPES[dtype.attr]}")
    spelling = dtype.value if isinstance(dtype, ast.Constant) and isinstance(dtype.value, str) else ""
    # pandas has types with capitals of its own.
    if dtype and spelling in _TYPE_STRINGS and (is_for_an_array or spelling.islower()):
        context.rewrite(dtype, why, context.draft.literal(_TYPE_STRINGS[spelling]))
