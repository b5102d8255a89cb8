"""Other ways for a value to get from where it is made to where it is used."""

import ast
from itertools import count, pairwise
from random import Random

from respelling.trees import (
    Trees,
    add_after_imports,
    add_import,
    assigns_plumbing,
    blocks,
    expression,
    replace,
    statements,
    uses,
)

WRAPPED_METHODS = ("get_next", "make_one_shot_iterator", "make_initializable_iterator", "batch", "run")


def add_temporaries(trees: Trees, random: Random) -> None:
    """`x = a.f().g()` becomes `part_1 = a.f()` and `x = part_1.g()`."""
    numbers = count(1)
    for body in blocks(*trees.values()):
        for statement in list(body):
            if not isinstance(statement, (ast.Assign, ast.Expr, ast.Return)) or not statement.value:
                continue
            while (first := _evaluated_first(statement.value)) and random.random() < 0.7:
                # A file is closed, and so flushed, only when nothing holds it any more.
                if uses(first, "open"):
                    break
                name = f"part_{next(numbers)}"
                replace(statement, first, ast.Name(name))
                body.insert(body.index(statement), ast.Assign([ast.Name(name)], first))


def _evaluated_first(node: ast.expr) -> ast.expr | None:
    """A call or a display inside `node`, before which nothing happens but the reading of names."""
    if isinstance(node, ast.Call):
        parts = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
    elif isinstance(node, (ast.Attribute, ast.Subscript)):
        parts = [node.value]
    elif isinstance(node, (ast.List, ast.Tuple)):
        parts = node.elts
    else:
        return None
    for part in parts:
        if not isinstance(part, ast.Constant) and not _root_of(part):
            can_move = isinstance(part, (ast.Call, ast.List, ast.Tuple, ast.Dict))
            return _evaluated_first(part) or (part if can_move else None)
    return None


def _root_of(node: ast.expr) -> str | None:
    """The first name of a dotted name."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def join_chains(trees: Trees, random: Random) -> None:
    """`x = a` and `x = x.f()` become `x = a.f()`."""
    for body in blocks(*trees.values()):
        for first, second in pairwise(list(body)):
            match first, second:
                case (
                    ast.Assign([ast.Name(name)], value),
                    ast.Assign([ast.Name(again)], ast.Call(ast.Attribute(ast.Name(receiver)) as method)),
                ) if name == again == receiver and len(uses(second.value, name)) == 1:
                    method.value = value
                    body.remove(first)


def pass_through_tuples(trees: Trees, random: Random) -> None:
    """`x = a` becomes `pair_1 = (a, "note")` and `x = pair_1[0]`, or the pair is unpacked."""
    numbers = count(1)
    for body in blocks(*trees.values()):
        for statement in [statement for statement in body if assigns_plumbing(statement)]:
            pair = f"pair_{next(numbers)}"
            packing = statements(f"{pair} = ({ast.unparse(statement.value)}, 'note')")
            body.insert(body.index(statement), *packing)
            if len(statement.targets) == 1 and random.random() < 0.5:
                statement.targets = [ast.Tuple([statement.targets[0], ast.Name(f"{pair}_note")])]
                statement.value = expression(pair)
            else:
                statement.value = expression(f"{pair}[0]")


def keep_in_a_dict(trees: Trees, random: Random) -> None:
    """The variable `x` becomes `kept["x"]`."""
    for tree in trees.values():
        _move_variables(tree, "kept = {}", "kept['{}']", is_script=tree is trees["main.py"])


def keep_in_attributes(trees: Trees, random: Random) -> None:
    """The variable `x` becomes `held.x`."""
    for tree in trees.values():
        holder = random.choice(["Holder", "types.SimpleNamespace"])
        if _move_variables(tree, f"held = {holder}()", "held.{}", is_script=tree is trees["main.py"]):
            add_import(tree, "class Holder(object):\n    pass" if holder == "Holder" else "import types")


def _move_variables(tree: ast.Module, opening: str, home: str, *, is_script: bool) -> bool:
    """Another module may read a library's globals, so those stay. Return whether any variable moved."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    has_moved = False
    for scope in [tree, *functions] if is_script else functions:
        if names := _movable_variables(scope):
            for use in [use for name in names for use in uses(scope, name)]:
                replace(scope, use, expression(home.format(use.id)))
            add_after_imports(scope, opening)
            has_moved = True
    return has_moved


def _movable_variables(scope: ast.Module | ast.FunctionDef) -> list[str]:
    """Those that hold plumbing, that only assignments bind, and that no inner scope mentions."""
    names, pinned = set(), set()
    for node in ast.walk(scope):
        if assigns_plumbing(node):
            names.update(
                part.id for part in ast.walk(node) if isinstance(part, ast.Name) and _is_stored(part)
            )
        if (
            isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension))
            and node is not scope
        ):
            pinned.update(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
        match node:
            case ast.arg(name) | ast.FunctionDef(name) | ast.ExceptHandler(name=name):
                pinned.add(name)
            case ast.withitem(optional_vars=ast.Name(name)) | ast.For(ast.Name(name)):
                pinned.add(name)
            case ast.alias(name, alias):
                pinned.add(alias or name)
            case ast.Global(declared) | ast.Nonlocal(declared):
                pinned.update(declared)
    # Such a name may mean the builtin before it is assigned.
    return sorted(names - pinned - {"_", "iter", "next"})


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def call_through_helpers(trees: Trees, random: Random) -> None:
    """`a.get_next()` becomes `call_get_next_1(a)`. Calls of one form share their helper."""
    methods = random.sample(WRAPPED_METHODS, 3)
    numbers = count(1)
    for tree in trees.values():
        helpers: dict[str, str] = {}
        for call in [node for node in ast.walk(tree) if _is_method_call(node, methods)]:
            positional = [f"argument_{number}" for number in range(len(call.args))]
            named = [keyword.arg for keyword in call.keywords]
            passed = ", ".join(positional + [f"{name}={name}" for name in named])
            definition = (
                f"({', '.join(['owner', *positional, *named])}): return owner.{call.func.attr}({passed})"
            )
            if definition not in helpers:
                helpers[definition] = f"call_{call.func.attr}_{next(numbers)}"
                add_after_imports(tree, f"def {helpers[definition]}{definition}")
            call.args.insert(0, call.func.value)
            call.func = ast.Name(helpers[definition])


def _is_method_call(node: ast.AST, methods: list[str]) -> bool:
    match node:
        case ast.Call(ast.Attribute(owner, method), arguments, keywords) if method in methods:
            is_spread = any(isinstance(argument, ast.Starred) for argument in arguments)
            return _root_of(owner) != "tf" and not is_spread and all(keyword.arg for keyword in keywords)
    return False
