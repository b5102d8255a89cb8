"""Sessions, graphs and placeholders, and what a run takes and gives."""

import ast
from collections.abc import Hashable, Sequence

from migrate_tfdata.analysis.machine import DEFAULT_SESSION, Machine
from migrate_tfdata.analysis.state import Binding
from migrate_tfdata.analysis.tensorflow.operations import DEFAULT_GRAPH, map_tensors
from migrate_tfdata.analysis.tensorflow.removed_keys import without_removed_keys
from migrate_tfdata.analysis.tensorflow.tensors import dtype_named
from migrate_tfdata.analysis.trace import Run, Start
from migrate_tfdata.analysis.values import (
    NONE,
    NUMBER,
    Argument,
    Arguments,
    Atom,
    Container,
    DataIterator,
    External,
    Fetched,
    GraphState,
    Handle,
    Initializer,
    Instance,
    Opaque,
    Placeholder,
    Plumbing,
    Pull,
    Session,
    Source,
    Table,
    Tensor,
    Value,
    atoms,
    in_order,
    join,
    leaves,
    only,
    sources_of,
)
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import api_name

_KERAS_SESSION = "Keras session"
_RUN_PARAMETERS = ("fetches", "feed_dict", "options", "run_metadata")


def call(
    machine: Machine, node: ast.AST, name: str, arguments: Arguments, parameters: Sequence[str]
) -> Value:
    named = arguments.named(parameters)
    if name in curated.SESSIONS or name in curated.MONITORED_SESSIONS:
        return (open_session(machine, node, name, named),)
    if name in curated.PLACEHOLDERS:
        return (_placeholder(machine, node, named),)
    if not machine.frame.module.dialect.builds_graphs:
        return ()
    if name in ("get_default_session", "get_default_graph"):
        key = DEFAULT_SESSION if name == "get_default_session" else DEFAULT_GRAPH
        machine.note_plumbing()
        return machine.state.value(key) or plumbing(machine, node, "graph")
    if name == "reset_default_graph":
        machine.state.set(DEFAULT_GRAPH, Binding(plumbing(machine, node, "graph")))
    machine.trace.is_eager |= name == "enable_eager_execution"
    if name == "Graph":
        return plumbing(machine, node, "graph")
    if name.partition(".")[0] in curated.SESSION_OPTIONS:
        return plumbing(machine, node, "options")
    if name in curated.IDLE_INITIALIZERS and machine.trace.variables_read_inputs:
        return machine.graph_state(node, may_read_inputs=True)
    if name in ("group", "no_op") and machine.controls:
        return ()
    if name in curated.IDLE_INITIALIZERS or name in curated.MODE_SWITCHES or name == "no_op":
        idle = plumbing(machine, node, "idle")
        machine.trace.local_initializers.update(idle if "local_variables" in name else ())
        return idle
    if name == "group" and not atoms(leaves(join(*arguments.values())), Tensor):
        return plumbing(machine, node, "idle", tuple(leaves(join(*arguments.values()))))
    return ()


def call_keras(machine: Machine, node: ast.AST, name: str, arguments: Arguments) -> Value:
    """Keras has one session for the whole program, unless it is given another."""
    if name.endswith("set_session"):
        machine.state.set(_KERAS_SESSION, Binding(arguments.first()))
        return plumbing(machine, node, "idle")
    if not machine.state.value(_KERAS_SESSION):
        session = open_session(machine, node, "cached", {})
        session.site = session.site._replace(time=0, loops=())
        machine.state.set(_KERAS_SESSION, Binding((session,)))
    machine.note_plumbing()
    return machine.state.value(_KERAS_SESSION)


def plumbing(machine: Machine, node: ast.AST, kind: str, of: Value = ()) -> Value:
    machine.note_plumbing()
    made = machine.allocate((node, kind), lambda: Plumbing(kind))
    made.of = join(made.of, of)
    return (made,)


def open_session(
    machine: Machine, node: ast.AST, kind: str, named: dict[str, Argument], key: Hashable = None
) -> Session:
    def make() -> Session:
        machine.trace.sessions.append(Session(machine.site(node), kind))
        return machine.trace.sessions[-1]

    machine.note_plumbing()
    for parameter in sorted(named.keys() - {"config", "graph", "use_gpu"}):
        if named[parameter].value != NONE:
            machine.doubt(node, f"the session is given `{parameter}`, which has no eager counterpart")
    session = machine.allocate(key or node, make)
    session.graph = named["graph"].value if "graph" in named else machine.state.value(DEFAULT_GRAPH)
    if kind == "InteractiveSession":
        machine.state.set(DEFAULT_SESSION, Binding((session,)))
    return session


def _placeholder(machine: Machine, node: ast.AST, named: dict[str, Argument]) -> Tensor:
    def make() -> Placeholder:
        machine.trace.placeholders.append(Placeholder(machine.site(node), named))
        return machine.trace.placeholders[-1]

    machine.note_plumbing()
    if "input" in named and sources_of(named["input"].value):
        machine.doubt(node, "a placeholder's default is itself computed at run time")
    placeholder = machine.allocate(node, make)
    shape = only(named["shape"].value, Container) if "shape" in named else None
    dtype = dtype_named(named["dtype"].value) if "dtype" in named else None
    sources = frozenset[Source]([placeholder])
    rank = len(shape.items) if shape and not shape.rest else None
    return Tensor(dtype=dtype, rank=rank, sources=sources, certain=sources, origin=placeholder)


def attribute(machine: Machine, node: ast.AST, owner: Atom, name: str) -> Value:
    if isinstance(owner, Session) and name == "graph":
        return owner.graph or plumbing(machine, node, "graph")
    if isinstance(owner, Plumbing) and owner.kind == "options":
        return (owner,)
    if isinstance(owner, Plumbing) and owner.kind == "supervisor" and name == "coord":
        return (owner,)
    if isinstance(owner, Table) and name in ("init", "initializer"):
        return plumbing(machine, node, "idle")
    return ()


def defaults_inside(manager: Value) -> dict[Hashable, Value]:
    """The default session and graph inside `with manager:`, where it sets them."""
    defaults: dict[Hashable, Value] = {}
    for atom in join(manager, *(scope.of for scope in atoms(manager, Plumbing) if scope.kind == "scope")):
        if isinstance(atom, Session):
            defaults[DEFAULT_SESSION] = (atom,)
            defaults[DEFAULT_GRAPH] = atom.graph
        elif isinstance(atom, Plumbing) and atom.kind == "graph" and atom not in manager:
            defaults[DEFAULT_GRAPH] = (atom,)
    return defaults


def entered(manager: Atom) -> Value:
    return manager.of if isinstance(manager, Plumbing) and manager.kind == "scope" else (manager,)


def call_method(machine: Machine, node: ast.AST, owner: Atom, name: str, arguments: Arguments) -> Value:
    if isinstance(owner, (Session, Plumbing)) and name == "as_default":
        return plumbing(machine, node, "scope", (owner,))
    if isinstance(owner, (Session, Plumbing)) and name in ("close", "finalize"):
        return plumbing(machine, node, "idle")
    if isinstance(owner, Session) and name == "should_stop":
        return NUMBER
    if isinstance(owner, Instance) and _is_test_case(owner) and machine.frame.module.dialect.builds_graphs:
        return _call_test_method(machine, node, owner, name, arguments)
    # A supervisor's session is only known as something that the graph gave.
    is_managed = isinstance(owner, Tensor) and atoms(owner.sources, GraphState) and arguments.positional
    if name == "run" and (is_managed or isinstance(owner, (Session, Opaque))):
        named = arguments.named(_RUN_PARAMETERS)
        fetches = named.get("fetches", Argument(arguments.spread))
        if isinstance(owner, Opaque) and not _looks_fetchable(fetches.value, named):
            return ()
        if arguments.spread or "run_metadata" in named:
            machine.doubt(node, "the arguments of this run cannot be told apart")
        return run(machine, node, (owner,), fetches, named.get("feed_dict"))
    is_op = isinstance(owner, (Tensor, Initializer, Plumbing, Handle))
    if name in ("eval", "run") and (is_op or (name == "eval" and _may_be_tensor(machine, owner, arguments))):
        named = arguments.named(("feed_dict", "session"))
        session = named["session"].value if "session" in named else machine.state.value(DEFAULT_SESSION)
        receiver = (
            node.func.value if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None
        )
        return run(machine, node, session, Argument((owner,), receiver), named.get("feed_dict"))
    return ()


def _looks_fetchable(fetches: Value, named: dict[str, Argument]) -> bool:
    return "feed_dict" in named or any(
        isinstance(atom, (Tensor, Initializer, Plumbing)) for atom in leaves(fetches)
    )


def _may_be_tensor(machine: Machine, owner: Atom, arguments: Arguments) -> bool:
    """Other libraries have an `eval` too, but none that is called like this in graph code."""
    is_graph_code = (
        isinstance(owner, Opaque) and not owner.origin and machine.frame.module.dialect.builds_graphs
    )
    return is_graph_code and (
        not arguments.values() or bool(arguments.keywords.keys() & {"feed_dict", "session"})
    )


def _is_test_case(instance: Instance) -> bool:
    bases = (api_name(base.dotted) for cls in instance.cls.lineage() for base in atoms(cls.bases, External))
    return any(base and base.name == "test.TestCase" for base in bases)


def _call_test_method(
    machine: Machine, node: ast.AST, test: Instance, name: str, arguments: Arguments
) -> Value:
    if name == "evaluate":
        session = machine.state.value(DEFAULT_SESSION) or (_cached_session(machine, node, test),)
        return run(machine, node, session, next(iter(arguments.named(["tensors"]).values())), None)
    if name not in ("session", "cached_session", "test_session"):
        return ()
    named = arguments.named(("graph", "config", "use_gpu"))
    if name == "session" or "graph" in named:
        return (open_session(machine, node, "Session", named),)
    return (_cached_session(machine, node, test),)


def _cached_session(machine: Machine, node: ast.AST, test: Instance) -> Session:
    """One session serves a whole test method, as though it had been opened before it."""
    machine.note_plumbing()
    *_, method = machine.frame.callers()
    with machine.inside(method, method.scope):
        session = open_session(machine, node, "cached", {}, key=test)
    session.site = session.site._replace(time=0, loops=())
    return session


def run(machine: Machine, node: ast.AST, session: Value, fetches: Argument, feed: Argument | None) -> Value:
    fetches = Argument(without_removed_keys(machine, node, fetches.value), fetches.node)

    def make() -> Run:
        machine.trace.runs.append(Run(machine.site(node), fetches, feed))
        return machine.trace.runs[-1]

    machine.note_plumbing()
    machine.note_effect(node)
    run = machine.allocate((node, Run), make)
    run.sessions = join(run.sessions, session)
    run.fetches = Argument(join(run.fetches.value, fetches.value), fetches.node)
    for pull in in_order(sources_of(fetches.value), Pull):
        for iterator in iterators_behind(pull.iterator, feed.value if feed else ()):
            run.reads[iterator] = join(run.reads.get(iterator, ()), machine.state.value(iterator))
    initializers = initializers_in(fetches.value)
    for initializer in initializers:
        start = run.starts.setdefault(initializer.iterator, Start(run.site, initializer.iterator))
        datasets = initializer.datasets or initializer.iterator.datasets
        start.datasets = tuple(dict.fromkeys(start.datasets + datasets))
        machine.state.set(initializer.iterator, Binding((start,)))

    def fetched(atom: Atom) -> Value:
        if isinstance(atom, Tensor):
            # What a model computes is never of a narrow integer type, unless it is cast to one.
            unknown = "wide" if atoms(atom.sources, GraphState) else None
            return (Fetched(run, atom.dtype or unknown, atom.rank),)
        return (atom,) if isinstance(atom, Handle) else (Fetched(run),) if isinstance(atom, Opaque) else NONE

    return map_tensors(machine, node, fetches.value, fetched) or NONE


def initializers_in(value: Value) -> list[Initializer]:
    groups = atoms(leaves(value), Plumbing)
    return atoms(leaves(value), Initializer) + [
        found for group in groups for found in initializers_in(group.of)
    ]


def iterators_behind(iterator: DataIterator, feed: Value) -> list[DataIterator]:
    """The iterators that a pull really advances: those whose handles are fed, if it has a handle."""
    if iterator.handle is None:
        return [iterator]
    return [
        handle.iterator
        for mapping in atoms(feed, Container)
        for key, item in mapping.items.items()
        if isinstance(key, Tensor) and key.origin is iterator.handle
        for handle in atoms(item, Handle)
    ]
