"""Parameters and returned values: graph values are dropped, and datasets or cursors cross in their place."""

import ast

from migrate_tfdata.analysis.passes import readers_of
from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.trace import Frame, Site
from migrate_tfdata.analysis.values import Atom, Initializer, IteratorKind, leaves
from migrate_tfdata.edits.lowering.context import Lowering, iterators_in, pulled_tensors, quoted, refuse
from migrate_tfdata.edits.lowering.cursors import Cursors, first_statement
from migrate_tfdata.edits.lowering.ports import Port, Via, entry_of, is_mappable, returns_of
from migrate_tfdata.edits.lowering.streams import function_code, mapped_code
from migrate_tfdata.edits.raising.markers import START
from migrate_tfdata.edits.spans import Span

_NOT_MAPPABLE = "the returned tensors are not computed from one element of one dataset alone"


def lower_parameters(lowering: Lowering, cursors: Cursors, frame: Frame) -> None:
    node, caller, call = frame.scope.node, frame.caller, frame.call
    graph = {
        name: argument for name, argument in frame.arguments.items() if lowering.is_graph(argument.value)
    }
    if not graph or not isinstance(node, FUNCTIONS):
        return
    assert frame.function
    if not (frame.is_direct and caller and isinstance(call, ast.Call)) or frame.function.escapes:
        raise refuse(
            frame,
            node,
            f"`{node.name}` takes graph values, and is also called by code that cannot be rewritten",
        )
    text, caller_text = lowering.draft(frame).text, lowering.draft(caller).text
    defaults = dict(zip(reversed(node.args.args), reversed(node.args.defaults), strict=False))
    parameters = {
        p.arg: Span(
            text.span(p).start, text.with_parentheses(defaults[p]).end if p in defaults else text.span(p).end
        )
        for p in node.args.args
    }
    arguments = caller_text.arguments(call)
    holders: dict[ast.AST | None, ast.AST] = {
        getattr(item, "value", None) if isinstance(item, ast.keyword) else item: item for item in arguments
    }
    carriers = {
        port.node.arg: port
        for port in cursors.ports.own.values()
        if port.frame is frame and isinstance(port.node, ast.arg) and _carries(port)
    }
    for name, argument in graph.items():
        if name not in parameters or argument.node not in holders:
            raise refuse(caller, call, f"`{name}` gets a graph value in a way that cannot be rewritten")
        assert argument.node
        lowering.edits[caller].settled.add(argument.node)
        if port := carriers.get(name):
            renamed = _receive(lowering, cursors, port)
            lowering.edits[frame].spans.append(
                text.edit(parameters[name], renamed + ("=None" if "=" in text[parameters[name]] else ""))
            )
            code = _give(
                lowering,
                cursors,
                port,
                entry_of(frame)._replace(frame=caller, node=call),
                [given for slot in port.slots if (given := graph[slot].node)],
            )
            lowering.replace(
                caller,
                holders[argument.node],
                f"{renamed}={code}" if isinstance(holders[argument.node], ast.keyword) else code,
            )
    dropped = [name for name in graph if name not in carriers]
    lowering.edits[frame].spans += text.removing(
        list(parameters.values()), [parameters[name] for name in dropped]
    )
    lowering.edits[caller].spans += caller_text.removing(
        list(arguments.values()), [arguments[holders[graph[name].node]] for name in dropped]
    )


def _carries(port: Port) -> bool:
    """The datasets of a `from_structure` iterator travel by themselves, as its initializers did."""
    return port.is_running or port.iterator.kind is not IteratorKind.FROM_STRUCTURE


def _receive(lowering: Lowering, cursors: Cursors, port: Port) -> str:
    frame, first = port.frame, first_statement(port.frame)
    held = _held(cursors, port, first)
    name = held.rpartition(".")[2].lstrip("_")
    if port.store:
        name = lowering.name(frame.scope, lowering.draft(frame), port.node, [name])
        lowering.insert(frame, first, [f"{held} = {name}"])
    if port.starts_at_entry:
        lowering.insert(frame, first, [cursors.start(frame, port.iterator, first, name)])
    return name


def _held(cursors: Cursors, port: Port, at: ast.AST) -> str:
    if port.is_running:
        return cursors.cursor(port.frame, port.iterator, at, assigns=True)
    return cursors.dataset(port.frame, port, at, assigns=True)


def _give(lowering: Lowering, cursors: Cursors, port: Port, site: Site, slots: list[ast.expr]) -> str:
    """What the side that has the iterator hands to `port`."""
    frame, source = site.frame, port.other
    assert source
    if port.is_running and port.mapping is not port:
        return cursors.cursor(frame, port.iterator, site.node)
    dataset = cursors.dataset(frame, source, site.node)
    if port.mapping is not port:
        return dataset
    if not lowering.is_unconditional(frame, site.node):
        raise refuse(frame, site.node, "tensors cross a call that stands inside an expression")
    if not any(last.sources for last in port.iterator.datasets):
        mapped = mapped_code(lowering, cursors.ports, site, source, dataset, slots)
        return f"{START}({mapped})" if port.is_running else mapped
    if port.is_running:
        raise refuse(frame, site.node, "tensors cross a call after their fed iterator has been started")
    draft = lowering.draft(frame)
    fed = lowering.name(frame.scope, draft, "fed", ["fed"])
    mapped = mapped_code(lowering, cursors.ports, site, source, f"{dataset}(**{fed})", slots)
    name = lowering.name(
        frame.scope, draft, (site.node, slots[0], "builder"), ["make_batches", "make_tensors"]
    )
    lowering.insert(
        frame, site.node, [function_code(lowering, frame, name, [f"**{fed}"], [f"return {mapped}"])]
    )
    return name


def lower_returns(lowering: Lowering, cursors: Cursors, frame: Frame) -> None:
    if not frame.function or not lowering.is_graph(frame.returned):
        return
    caller, call, name = frame.caller, frame.call, getattr(frame.scope.node, "name", "")
    if caller is None or call is None:
        raise refuse(
            frame, None, f"`{name}` returns graph values, and nothing in the project that runs them calls it"
        )
    if not frame.is_direct or frame.function.escapes or frame.scope.is_generator:
        raise refuse(frame, None, f"`{name}` returns graph values to code that cannot be rewritten")
    ports = [
        port
        for port in cursors.ports.own.values()
        if port.via is Via.RETURNED and port.other and port.other.frame is frame
    ]
    if ports and not lowering.is_unconditional(caller, call):
        raise refuse(
            caller, call, "an iterator is made inside an expression that may run any number of times"
        )
    if cursors.ports.is_unpacked(frame):
        _lower_unpacked(lowering, cursors, frame, ports)
        return
    plain = [atom for atom in leaves(frame.returned) if not lowering.is_graph_atom(atom)]
    if ports and (len(ports) > 1 or plain):
        _refuse_mixture(frame, ports, plain)
    for node in returns_of(frame):
        if node.value and ports and _carries(ports[0]):
            lowering.replace(frame, node.value, _returned(lowering, cursors, ports[0], node, [node.value]))
        elif node.value:
            _drop_return(lowering, frame, node)
    if ports and _carries(ports[0]):
        lowering.insert(caller, call, [f"{_held(cursors, ports[0], call)} = {lowering.code(caller, call)}"])
        lowering.edits[caller].hoisted.update(ast.walk(call))


def _refuse_mixture(frame: Frame, ports: list[Port], plain: list[Atom]) -> None:
    what = (
        "several iterators"
        if len(ports) > 1
        else "initializers"
        if any(isinstance(a, Initializer) for a in plain)
        else "other values"
    )
    raise refuse(
        frame,
        returns_of(frame)[0],
        f"tensors are returned together with {what}, and the caller does not unpack them",
    )


def _returned(
    lowering: Lowering, cursors: Cursors, port: Port, node: ast.Return, slots: list[ast.expr]
) -> str:
    assert port.other
    frame = port.other.frame
    slots = [slot for slot in slots if pulled_tensors(frame.values[slot], port.iterator)]
    if port.mapping is port:
        has_read = any(run.site.frame in frame.below() for run in readers_of(lowering.trace, port.iterator))
        if has_read or not is_mappable(port.iterator, [frame.values[slot] for slot in slots]):
            raise refuse(frame, node, _NOT_MAPPABLE)
    assert node.value
    last = (
        max(found.site.time for inner in frame.below() for found in inner.definitions.values())
        if frame.definitions
        else port.iterator.site.time
    )
    site = Site(frame, node.value, max(last, port.iterator.site.time) + 1, port.iterator.site.loops)
    return _give(lowering, cursors, port, site, slots)


def _drop_return(lowering: Lowering, frame: Frame, node: ast.Return) -> None:
    assert node.value
    lowering.edits[frame].settled.add(node.value)
    if node is frame.body[-1]:
        lowering.edits[frame].removed.add(node)
    else:
        lowering.edits[frame].spans.append(lowering.draft(frame).text.edit(node, "return"))


def _lower_unpacked(lowering: Lowering, cursors: Cursors, frame: Frame, ports: list[Port]) -> None:
    """`a, b, n = f()`: each iterator keeps the first of its places, and plain values keep theirs."""
    caller, call = frame.caller, frame.call
    assert caller
    assert call
    (node,), statement = returns_of(frame), lowering.statement(caller, call)
    assert isinstance(statement, ast.Assign)
    assert node.value
    slots, targets = getattr(node.value, "elts", []), getattr(statement.targets[0], "elts", [])
    given, taken, waiting = [], [], [port for port in ports if _carries(port)]
    for slot, target in zip(slots, targets, strict=True):
        value = frame.values[slot]
        port = next((port for port in ports if port.iterator in iterators_in(value)), None)
        if port and (
            len(iterators_in(value)) > 1 or any(not lowering.is_graph_atom(atom) for atom in leaves(value))
        ):
            raise refuse(frame, slot, f"{quoted(slot)} mixes an iterator's tensors with other values")
        if port in waiting:
            assert port
            waiting.remove(port)
            given.append(_returned(lowering, cursors, port, node, slots))
            taken.append(_held(cursors, port, call))
        elif not lowering.is_graph(value):
            given.append(_mapped_initializer(lowering, cursors, frame, ports, slot, slots))
            taken.append(lowering.code(caller, target))
            lowering.edits[frame].hoisted.update(ast.walk(slot))
    if not given:
        _drop_return(lowering, frame, node)
        return
    lowering.replace(frame, node.value, ", ".join(given))
    lowering.replace(caller, statement.targets[0], ", ".join(taken))
    lowering.edits[caller].settled.add(statement)
    lowering.edits[caller].hoisted.add(call)


def _mapped_initializer(
    lowering: Lowering,
    cursors: Cursors,
    frame: Frame,
    ports: list[Port],
    slot: ast.expr,
    slots: list[ast.expr],
) -> str:
    """An initializer is its dataset by now, and must yield what the tensors returned beside it were."""
    code = lowering.code(frame, slot)
    for port in ports:
        initializers = [
            atom
            for atom in leaves(frame.values[slot])
            if isinstance(atom, Initializer) and atom.iterator is port.iterator
        ]
        if initializers and port.mapping is port and port.other:
            tensors = [other for other in slots if pulled_tensors(frame.values[other], port.iterator)]
            if len(initializers) != len(frame.values[slot]) or not is_mappable(
                port.iterator, [frame.values[t] for t in tensors]
            ):
                raise refuse(frame, slot, _NOT_MAPPABLE)
            last = max(found.site.time for found in frame.definitions.values())
            return mapped_code(
                lowering,
                cursors.ports,
                Site(frame, slot, last + 1, port.iterator.site.loops),
                port.other,
                code,
                tensors,
            )
    return code
