"""Variables, modules, classes and instances: what `a.b` is."""

import ast
from itertools import chain

from migrate_tfdata.analysis.arrays import members as array_members
from migrate_tfdata.analysis.arrays import sources
from migrate_tfdata.analysis.interpreter import containers, unknown_objects
from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.state import Binding
from migrate_tfdata.analysis.tensorflow import api, sessions, windows
from migrate_tfdata.analysis.trace import Definition, Variable
from migrate_tfdata.analysis.values import (
    UNKNOWN,
    Arguments,
    Array,
    Atom,
    BoundMethod,
    Class,
    Const,
    Container,
    Deferred,
    External,
    Fetched,
    Function,
    Instance,
    Method,
    Model,
    Opaque,
    Plumbing,
    ProjectModule,
    Super,
    Value,
    atoms,
    join,
    leaves,
    risks_of,
    sources_of,
)


def read(machine: Machine, node: ast.AST, variable: Variable) -> Value:
    binding = machine.state.get(variable)
    if binding is None:
        return ()
    frame, value = machine.frame, unknown_objects.as_filled(machine, binding.value)
    definitions = (*frame.reaching.get(node, ()), *binding.definitions, *_changes(machine, value))
    frame.reaching[node] = tuple(dict.fromkeys(definitions))
    if variable.owner is not frame:
        frame.captured[node] = None
    if machine.tracings and (sources := sources_of(value)):
        machine.tracings[-1].sources.update(sources)
        machine.tracings[-1].risks.update(risks_of(value))
    return value


def _changes(machine: Machine, value: Value) -> list[Definition]:
    """The statements that have changed the containers in a value."""
    found: list[Definition] = []
    seen = atoms(value, Container)
    for container in seen:
        if container.changed_at and (binding := machine.state.get(container)):
            found += binding.definitions
        if len(seen) < 50:
            members = (*chain.from_iterable(container.items.values()), *container.rest)
            seen += {inner: None for inner in atoms(members, Container) if inner not in seen}
    return found


def resolve_import(machine: Machine, node: ast.AST, dotted: str) -> Value:
    place, rest = machine.modules.imported_place(machine.frame.module, dotted)
    return _imported(machine, node, place, rest) if place else (External(dotted),)


def _imported(machine: Machine, node: ast.AST, place: tuple[str, ...], rest: list[str]) -> Value:
    value: Value = (ProjectModule(place),)
    for name in rest:
        value = get_attribute(machine, node, value, name)
    return value


def through_stars(machine: Machine, node: ast.AST, module: Module, name: str) -> Value:
    if not module.summary.stars:
        return ()
    if outside := machine.modules.outside_name(module, f"*.{name}"):
        return (External(outside),)
    pending, seen = [module], {module}
    while pending:
        importer = pending.pop()
        for star in importer.summary.stars:
            place = machine.modules.load(importer, star + "*")[1]
            home = machine.modules.at(place) if place else None
            if home and place and name in home.summary.exports:
                return _module_attribute(machine, node, ProjectModule(place), name)
            if home and home not in seen:
                seen.add(home)
                pending.append(home)
    return ()


def get_attribute(machine: Machine, node: ast.AST, owner: Value, name: str) -> Value:
    return join(*(_attribute(machine, node, atom, name) for atom in owner))


def _attribute(machine: Machine, node: ast.AST, owner: Atom, name: str) -> Value:
    if isinstance(owner, Model):
        return (owner,)
    if isinstance(owner, External):
        return (External(f"{owner.dotted}.{name}"),)
    if isinstance(owner, ProjectModule):
        return _module_attribute(machine, node, owner, name) or UNKNOWN
    if isinstance(owner, Instance):
        if machine.state.get(Variable(owner, None, name)):
            return read(machine, node, Variable(owner, None, name))
        return _inherited(machine, node, owner, owner.cls.lineage(), name)
    if isinstance(owner, Super):
        lineage = owner.instance.cls.lineage()
        later = lineage[lineage.index(owner.after) + 1 :] if owner.after in lineage else []
        return _inherited(machine, node, owner.instance, later, name)
    if isinstance(owner, Class):
        return _inherited(machine, node, owner, owner.lineage(), name)
    if isinstance(owner, Container):
        if unknown_objects.unknown_part(owner):
            is_stored = Const(name) in owner.items
            return unknown_objects.entry(machine, owner, Const(name)) if is_stored else (Method(owner, name),)
        is_own = hasattr(dict, name) or hasattr(tuple, name) or owner.cls is not None
        if not is_own and (stage := windows.window_stage(owner)):
            return get_attribute(machine, node, windows.as_zipped(machine, node, stage), name)
        if owner.cls and owner.cls.fields and name in owner.cls.fields:
            return join(owner.items.get(Const(owner.cls.fields.index(name)), ()), owner.rest)
        if owner.kind == "namespace":
            return join(owner.items.get(Const(name), ()), owner.rest)
        return _inherited(machine, node, owner, owner.cls.lineage() if owner.cls else [], name)
    if isinstance(owner, (Fetched, Array)):
        return array_members.attribute(machine, node, owner, name)
    if results := sources.hook_results(machine, node, owner, name):
        return results
    if owner == Const(None):
        return ()
    return api.attribute(machine, node, owner, name) or (Method(owner, name),)


def _module_attribute(machine: Machine, node: ast.AST, owner: ProjectModule, name: str) -> Value:
    module = machine.modules.at(owner.place)
    if module and module.summary.exports.get(name, "") is None:
        routine = next((one for one in module.summary.routines if one.name == name and not one.owner), None)
        is_skipped = machine.skips(module) and not isinstance(machine.scope.node, ast.Module)
        if is_skipped or (routine and (module, routine.line) in machine.focus.models):
            return (Model(module),)
        if routine and not machine.focus.starts_in(module):
            return (Deferred(owner.place, name),)
    return loaded_attribute(machine, node, owner, name)


def loaded_attribute(machine: Machine, node: ast.AST, owner: ProjectModule, name: str) -> Value:
    module = machine.modules.at(owner.place)
    if module and name in module.summary.exports:
        if frame := machine.module_frame(module):
            if value := read(machine, node, Variable(frame, frame.scope, name)):
                return value
        elif alias := module.summary.exports[name]:
            if outside := machine.modules.outside_name(module, alias):
                return (External(outside),)
            place, rest = machine.modules.origin(module, alias)
            if place:
                return _imported(machine, node, place, rest)
    inner = (*owner.place, name)
    if machine.modules.is_hidden_by_star(inner):
        return _module_attribute(machine, node, ProjectModule(inner), name)
    if machine.modules.exists(inner):
        return (ProjectModule(inner),)
    return through_stars(machine, node, module, name) if module else ()


def _inherited(machine: Machine, node: ast.AST, receiver: Atom, lineage: list[Class], name: str) -> Value:
    for cls in lineage:
        if cls.frame and (value := read(machine, node, Variable(cls.frame, cls.frame.scope, name))):
            return join(*(_bound(machine, node, atom, receiver) for atom in value))
    return (Method(receiver, name),)


def _bound(machine: Machine, node: ast.AST, member: Atom, receiver: Atom) -> Value:
    if not isinstance(member, Function) or "staticmethod" in member.decorators:
        return (member,)
    if "classmethod" in member.decorators:
        return (BoundMethod(member, receiver.cls if isinstance(receiver, Instance) else receiver),)
    if isinstance(receiver, Class):
        return (member,)
    if member.decorators & {"property", "cached_property"}:
        return machine.call(node, (BoundMethod(member, receiver),), Arguments(), is_direct=True)
    return (BoundMethod(member, receiver),)


def set_attribute(machine: Machine, node: ast.expr, owner: Value, name: str, value: Value) -> None:
    machine.trace.attribute_stores.setdefault(name, []).append((owner, machine.tick()))
    machine.note_effect(node)
    key = (Const(name),)
    for atom in unknown_objects.ready_to_hold(machine, node, owner, key, value):
        if isinstance(atom, Instance):
            atom.holds_more |= not all(isinstance(one, (Const, Opaque)) for one in leaves(value))
            variable = Variable(atom, None, name)
            binding = Binding(value, (machine.definition(node, variable, value),))
            (machine.state.set if len(owner) == 1 else machine.state.add)(variable, binding)
        elif isinstance(atom, Container) and atom.kind == "namespace":
            atom.items[Const(name)] = join(atom.items.get(Const(name), ()), value)
            machine.change(node, atom)
        elif isinstance(atom, Container) and unknown_objects.unknown_part(atom):
            containers.put(machine, atom, key, value, is_certain=len(owner) == 1)
            machine.change(node, atom)
        elif isinstance(atom, Plumbing):
            machine.definition(node, None, (atom,))
        elif isinstance(atom, Fetched):
            machine.change(node, atom)
        else:
            machine.escape(node, value)


def enter(machine: Machine, node: ast.AST, manager: Value) -> Value:
    """What `with manager as x` binds."""

    def entered(atom: Atom) -> Value:
        if isinstance(atom, Instance):
            value = machine.call_method(node, atom, "__enter__", Arguments())
            machine.call_method(node, atom, "__exit__", Arguments(spread=UNKNOWN))
            return value
        if isinstance(atom, Container):
            return atom.members()
        return sessions.entered(atom)

    return join(*map(entered, manager)) or UNKNOWN


def tuple_fields(node: ast.ClassDef, bases: Value) -> tuple[str, ...] | None:
    if External("typing.NamedTuple") in bases:
        fields = (statement.target for statement in node.body if isinstance(statement, ast.AnnAssign))
        return tuple(field.id for field in fields if isinstance(field, ast.Name))
    return next((base.fields for base in atoms(bases, Class) if base.fields is not None), None)


def as_data(value: Value) -> Value:
    """An attribute that the project does not define is only a method where it is called."""
    if not atoms(value, Method):
        return value
    return join(*((_data_of(atom) if isinstance(atom, Method) else (atom,)) for atom in value))


def _data_of(method: Method) -> Value:
    if isinstance(method.receiver, Opaque):
        return (unknown_objects.part_of(method.receiver),)
    if isinstance(method.receiver, Container) and unknown_objects.unknown_part(method.receiver):
        return method.receiver.rest
    return UNKNOWN if isinstance(method.receiver, (Instance, Class, Const)) else (method,)
