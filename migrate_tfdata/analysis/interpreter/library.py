"""Calls of builtins and of libraries other than TensorFlow."""

import ast
from collections.abc import Callable

from migrate_tfdata.analysis.arrays import arithmetic, functions, sources
from migrate_tfdata.analysis.interpreter import containers, holders, objects, printing
from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.tensorflow import datasets, tensors
from migrate_tfdata.analysis.tensorflow.looks import look_at
from migrate_tfdata.analysis.trace import ANY_ATTRIBUTE
from migrate_tfdata.analysis.values import (
    NONE,
    NUMBER,
    TEXT,
    UNKNOWN,
    Arguments,
    Class,
    Const,
    Container,
    Dataset,
    External,
    Fetched,
    Form,
    Instance,
    Method,
    Opaque,
    Partial,
    Static,
    Super,
    Tensor,
    Value,
    atoms,
    exact_items,
    is_take,
    join,
    leaves,
    numpy_values,
    only,
    sources_of,
)
from migrate_tfdata.files.notebook import SHOW
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import api_name
from migrate_tfdata.symbols.keras import works_on_arrays
from migrate_tfdata.symbols.libraries import is_library_helper

_FILE_READERS = ("fixed_length_records", "keyed_lines", "keyed_records", "text_lines")
_PURE_MODULES = ("collections.", "copy.", "itertools.", "json.dumps", "math.", "operator.", "os.path.", "re.")
_PURE_METHODS = names(
    """astype copy decode encode endswith flatten format get index items join keys lower lstrip max mean min
    replace reshape rstrip split startswith std strip sum tolist transpose upper values"""
)
_TENSORFLOW_LIBRARIES = ("compat_shims.data.", "keras.", "tensorflow_", "tf_")
_GRAPH_INPUTS = names("Feeder graph_iterator inputs", "compat_shims.")
_ERRORS = ("Error", "Exception")
_SAME_ARRAY = names("copy flatten reshape transpose")
_NUMBERS = names("bool callable float hasattr int isinstance len ord round", "builtins.")
_ARITHMETIC = names("divmod pow", "builtins.")
_TEXTS = names("builtins.format builtins.print builtins.repr builtins.str pprint.pprint")
_LOGGING = names("critical debug error exception fatal format info warn warning")
Model = Callable[[Machine, ast.AST, Arguments], Value]


def call(machine: Machine, node: ast.AST, dotted: str, arguments: Arguments) -> Value:
    dotted = dotted.replace("six.moves.", "builtins.").replace("builtins.xrange", "builtins.range")
    leaf = dotted.rpartition(".")[2]
    if dotted in _MODELS:
        return _MODELS[dotted](machine, node, arguments)
    if dotted in _TEXTS or (dotted.startswith(("logging.", "absl.logging.")) and leaf in _LOGGING):
        if leaf not in ("format", "repr", "str"):
            machine.note_effect(node)
        return printing.as_text(machine, node, arguments.values())
    if dotted == "builtins.hasattr" and any(
        api_name(one.dotted) for one in atoms(arguments.first(), External)
    ):
        machine.doubt(node, "what it does depends on which names TensorFlow has")
    if dotted in _NUMBERS:
        if leaf in ("isinstance", "len"):
            look_at(machine, node, arguments.first())
        if leaf in ("bool", "isinstance"):
            tensors.note_unknown_size_test(machine, node, arguments.first())
        asked = atoms(arguments.first(), Dataset) if leaf == "len" else []
        machine.trace.length_questions += [(machine.site(node), last) for last in asked]
        return (leaf == "round" and arithmetic.rounded(machine, node, arguments)) or NUMBER
    if dotted.startswith("numpy.") or dotted == "random.shuffle":
        if "random" in dotted or leaf.startswith(("load", "save", "fromfile", "genfromtxt")):
            machine.note_effect(node)
        _hand_over(machine, node, arguments)
        return functions.call(machine, node, dotted, arguments)
    if dotted in _ARITHMETIC and (results := arithmetic.builtin_result(machine, node, leaf, arguments)):
        return results
    if dotted.startswith(_PURE_MODULES) or (dotted.startswith("builtins.") and leaf.endswith(_ERRORS)):
        return _pure(machine, node, arguments)
    if dotted.startswith("compat_shims.") and leaf in _FILE_READERS:
        return datasets.read_file(machine, node, leaf.startswith("keyed") or "keyed" in arguments.keywords)
    if dotted in _GRAPH_INPUTS:
        return machine.graph_state(node, may_read_inputs=True)
    if dotted.startswith(_TENSORFLOW_LIBRARIES) and not (
        is_library_helper(dotted) or works_on_arrays(dotted)
    ):
        machine.note_op(node)
    if dotted == "builtins.open":
        note_file_use(machine, node, arguments)
    result = call_unknown(machine, node, arguments, dotted)
    return sources.image(machine, node, dotted) or result


def note_file_use(machine: Machine, node: ast.AST, arguments: Arguments) -> None:
    mode = arguments.named(["file", "mode"]).get("mode")
    if mode and any(set(str(atom.value)) & set("wax") for atom in atoms(mode.value, Const)):
        machine.trace.file_writes.append((machine.site(node), arguments.first()))


def _hand_over(machine: Machine, node: ast.AST, arguments: Arguments) -> None:
    """Plain code can work on a tensor's shape, but not on the tensor."""
    given = tuple(leaves(join(*arguments.values())))
    machine.escape(node, tuple(atom for atom in given if not isinstance(atom, (Static, Fetched))))


def _pure(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    machine.escape(node, join(*arguments.values()))
    return machine.opaque(node)


def call_unknown(machine: Machine, node: ast.AST, arguments: Arguments, origin: str = "") -> Value:
    machine.note_effect(node)
    machine.escape(node, join(*arguments.values()))
    return join(machine.opaque(node, origin), _possible_tensor(machine, node, arguments))


def _possible_tensor(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    """Unknown code that is given an element, such as a Keras layer, may build on it."""
    given = tuple(atoms(leaves(join(*arguments.values())), Tensor))
    if not any(map(is_take, sources_of(given))) or machine.frame.module.leaves_its_runs_to_keras:
        return ()
    state = machine.graph_state(node, may_read_inputs=True)
    return (tensors.uncertain(tensors.derived([given, state], Form.UNKNOWN)),)


def call_method(machine: Machine, node: ast.AST, method: Method, arguments: Arguments) -> Value:
    """A method of an object that neither the project nor TensorFlow defines."""
    receiver, name = method.receiver, method.name
    if name in _LOGGING:
        if name != "format":
            machine.note_effect(node)
        return printing.as_text(machine, node, arguments.values())
    if name == "join" and isinstance(receiver, Const):
        return printing.as_text(machine, node, [containers.members(machine, node, arguments.first())])
    if isinstance(receiver, Instance) and name.startswith("assert"):
        machine.note_effect(node)
        _hand_over(machine, node, arguments)
        return NONE
    if name in containers.CHANGING_METHODS:
        machine.change(node, receiver)
    if name == "shuffle":
        for atom in arguments.first():
            machine.change(node, atom)
    if not isinstance(receiver, (Opaque, Const, Instance)):
        machine.escape(node, (receiver,))
    origin = receiver.origin if isinstance(receiver, Opaque) else ""
    if name == "astype":
        return functions.converted(machine, node, (receiver,), arguments.first())
    if name == "split" and not origin.startswith("sklearn"):
        machine.escape(node, join(*arguments.values()))
        return (machine.container(node, "list", rest=machine.opaque(node)),)
    if name in _PURE_METHODS and "random" not in origin:
        machine.escape(node, join(*arguments.values()))
        is_array = isinstance(receiver, Opaque) and origin.startswith("numpy") and name in _SAME_ARRAY
        return (receiver,) if is_array else machine.opaque(node)
    return call_unknown(machine, node, arguments, origin)


def _collection(kind: str, keeps_order: bool = True) -> Model:
    def model(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
        source = arguments.positional[0].value if arguments.positional else ()
        members = containers.members(machine, node, source)
        if "key" in arguments.keywords:
            machine.call(node, arguments.keywords["key"].value, Arguments.of(members))
        items = exact_items(source) if keeps_order and kind != "iterable" else None
        return (
            machine.container(node, kind, rest=members)
            if items is None
            else machine.sequence(node, kind, items),
        )

    return model


def _mapping(machine: Machine, node: ast.AST, arguments: Arguments, kind: str = "dict") -> Value:
    mapping = machine.container(node, kind, {Const(k): a.value for k, a in arguments.keywords.items()})
    for argument in arguments.positional:
        containers.update(machine, node, mapping, argument.value)
    mapping.rest = join(mapping.rest, arguments.spread)
    return (mapping,)


def _namespace(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    if arguments.values():
        return _mapping(machine, node, arguments, "namespace")
    return holders.new_holder(machine, node, is_dict=False)


def _default_dict(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    return (machine.container(node, "dict", rest=machine.call(node, arguments.first(), Arguments())),)


def _counter(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    counter = machine.container(node, "dict", rest=NUMBER)
    counter.keys = join(counter.keys, containers.members(machine, node, arguments.first()))
    return (counter,)


def _zip(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    columns = [containers.members(machine, node, argument.value) for argument in arguments.positional]
    if named_rows := _named_rows(machine, node, arguments, columns):
        return (machine.container(node, "iterable", rest=named_rows),)
    row = machine.sequence((node, "row"), "tuple", columns)
    row.rest = join(row.rest, containers.members(machine, node, arguments.spread))
    return (machine.container(node, "iterable", rest=(row,)),)


def _named_rows(machine: Machine, node: ast.AST, arguments: Arguments, columns: list[Value]) -> Value:
    """The rows of `zip(names, values)` stay apart, since they often become the entries of a dict."""
    keys = exact_items(arguments.first()) or []
    if len(columns) != 2 or arguments.spread or not all(map(containers.is_known_key, keys)):
        return ()
    values = exact_items(arguments.positional[1].value) or [columns[1]] * len(keys)
    pairs = enumerate(zip(keys, values, strict=False))
    return tuple(machine.sequence((node, "row", index), "tuple", pair) for index, pair in pairs)


def _enumerate(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    row = machine.sequence(
        (node, "row"), "tuple", [NUMBER, containers.members(machine, node, arguments.first())]
    )
    return (machine.container(node, "iterable", rest=(row,)),)


def _map(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    columns = [containers.members(machine, node, value) for value in arguments.values()[1:]]
    with machine.looping(node):
        results = machine.call(node, arguments.first(), Arguments.of(*columns))
    return (machine.container(node, "iterable", rest=results),)


def _one_of(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    """next, min and max."""
    given = [argument.value for argument in arguments.positional]
    members = containers.members(machine, node, arguments.first())
    if "key" in arguments.keywords:
        machine.call(node, arguments.keywords["key"].value, Arguments.of(members))
    return join(members, *given[1:], *(given[:1] if len(given) > 1 else []))


def _extreme(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    """Given several arguments, min and max do not look inside them."""
    found = _one_of(machine, node, arguments)
    given = [argument.value for argument in arguments.positional]
    return join(*given) if len(given) > 1 else found


def _next(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    machine.note_effect(node)
    return _one_of(machine, node, arguments)


def _on_any_values(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    """sum, abs, any and all, which work on tensors and arrays too."""
    given = tuple(leaves(join(*arguments.values())))
    if atoms(given, Tensor):
        return tensors.operator_result(ast.Add(), [given])
    _hand_over(machine, node, arguments)
    return machine.opaque(node)


def _sum(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    result = _on_any_values(machine, node, arguments)
    if atoms(result, Opaque) and numpy_values(leaves(arguments.first())):
        terms = containers.members(machine, node, arguments.first())
        return arithmetic.total(machine, node, terms, arguments) or result
    return result


def _abs(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    result = _on_any_values(machine, node, arguments)
    if atoms(result, Opaque) and numpy_values(arguments.first()):
        return arithmetic.operator_result(machine, node, ast.USub(), [arguments.first()])
    return result


def _random_choice(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    return _drawn(machine, node, arguments) or machine.opaque(node, "random.choice")


def _random_sample(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    if members := _drawn(machine, node, arguments):
        return (machine.container(node, "list", rest=members),)
    return machine.opaque(node, "random.sample")


def _drawn(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    call_unknown(machine, node, arguments)
    population = only(arguments.first(), Container)
    return containers.members(machine, node, (population,)) if population else ()


def _range(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    _hand_over(machine, node, arguments)
    return (machine.container(node, "iterable", rest=NUMBER),)


def _named_tuple(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    given = arguments.values()[1] if len(arguments.values()) > 1 else ()
    words = [only(item, Const) for item in exact_items(given) or [given]]
    if not all(words):
        return UNKNOWN
    fields = " ".join(str(word.value) for word in words if word).replace(",", " ").split()
    return (machine.allocate(node, lambda: Class(None, fields=tuple(fields))),)


def _partial(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    partial = machine.allocate(node, lambda: Partial((), Arguments()))
    partial.callee = join(partial.callee, arguments.first())
    partial.arguments = Arguments(arguments.positional[1:], arguments.keywords, arguments.spread)
    return (partial,)


def _get_attribute(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    owner, name, *default = [*arguments.values(), ()]
    if constant := only(name, Const):
        return join(
            objects.as_data(objects.get_attribute(machine, node, owner, str(constant.value))), *default
        )
    if any(api_name(atom.dotted) for atom in atoms(owner, External)):
        machine.doubt(node, "it looks up a TensorFlow name that is known only at run time")
    return call_unknown(machine, node, arguments)


def _set_attribute(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    machine.trace.attribute_stores.setdefault(ANY_ATTRIBUTE, []).append((arguments.first(), machine.tick()))
    return call_unknown(machine, node, arguments)


def _change_first(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    for atom in arguments.first():
        machine.change(node, atom)
    return call_unknown(machine, node, arguments)


def _show(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    """The last line of a notebook's cell. A graph value there was only shown by its name."""
    value = join(*arguments.values())
    printing.as_text(
        machine, node, [(machine.container(node, "list", rest=tuple(atoms(leaves(value), Fetched))),)]
    )
    return value


def _type(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    """The type of one of the project's objects can make another, out of sight."""
    given = join(*arguments.values())
    if others := tuple(atom for atom in look_at(machine, node, given) if not isinstance(atom, Container)):
        return call_unknown(machine, node, Arguments.of(others), "builtins.type")
    return machine.opaque(node, "builtins.type")


def _copy(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    original = only(arguments.first(), Container)
    if original and original.kind in ("dict", "list"):
        return containers.call_method(machine, node, original, "copy", Arguments())
    return _pure(machine, node, arguments)


def _super(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    frame = machine.frame
    cls = frame.closure.receiver if frame.closure else None
    if isinstance(frame.receiver, Instance) and isinstance(cls, Class):
        return (Super(frame.receiver, cls),)
    return UNKNOWN


def _dict_view(name: str) -> Model:
    def model(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
        return join(*(machine.call_method(node, atom, name, Arguments()) for atom in arguments.first()))

    return model


_MODELS: dict[str, Model] = {
    "builtins.list": _collection("list"),
    "builtins.sorted": _collection("list", keeps_order=False),
    "builtins.tuple": _collection("tuple"),
    **dict.fromkeys(names("frozenset iter reversed set", "builtins."), _collection("iterable")),
    **dict.fromkeys(names("collections.deque itertools.cycle itertools.islice"), _collection("iterable")),
    **dict.fromkeys(names("tqdm.tqdm tqdm.auto.tqdm"), _collection("iterable")),
    **dict.fromkeys(names("builtins.dict collections.OrderedDict"), _mapping),
    **dict.fromkeys(names("builtins.max builtins.min"), _extreme),
    **dict.fromkeys(names("all any", "builtins."), _on_any_values),
    **dict.fromkeys(names("builtins.range itertools.count"), _range),
    **dict.fromkeys(names("heapify heappop heappush heappushpop heapreplace", "heapq."), _change_first),
    **dict.fromkeys(names("insort insort_left insort_right", "bisect."), _change_first),
    SHOW: _show,
    "builtins.abs": _abs,
    "builtins.chr": lambda *_: TEXT,
    "builtins.enumerate": _enumerate,
    "builtins.getattr": _get_attribute,
    "builtins.map": _map,
    "builtins.next": _next,
    "builtins.setattr": _set_attribute,
    "builtins.sum": _sum,
    "builtins.super": _super,
    "builtins.type": _type,
    "builtins.zip": _zip,
    "copy.copy": _copy,
    "random.choice": _random_choice,
    "random.sample": _random_sample,
    "collections.Counter": _counter,
    "collections.defaultdict": _default_dict,
    "collections.namedtuple": _named_tuple,
    "functools.partial": _partial,
    "six.iteritems": _dict_view("items"),
    "six.iterkeys": _dict_view("keys"),
    "six.itervalues": _dict_view("values"),
    "types.SimpleNamespace": _namespace,
}
