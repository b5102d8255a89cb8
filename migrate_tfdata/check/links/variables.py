"""Every variable that is read is bound by then, and every name that is imported from the project is there."""

from collections.abc import Iterator
from pathlib import Path

from migrate_tfdata.check.flaw import BrokenLink
from migrate_tfdata.check.outline import ALWAYS_BOUND
from migrate_tfdata.check.scopes import LATER, Read, Reference, joined
from migrate_tfdata.check.version import Version


def undefined_names(old: Version, new: Version, path: Path) -> Iterator[BrokenLink]:
    if undefined := _undefined(new, path):
        before = _undefined(old, path)
        for name, line in undefined.items():
            if name not in before:
                yield BrokenLink(path, line, f"`{name}` would be undefined")


def hidden_builtins(old: Version, new: Version, path: Path) -> Iterator[BrokenLink]:
    """New code calls a builtin, such as `next`, where a variable of the author's has that name."""
    called_before = {read.name for read in _calls_of_hidden_builtins(old, path)}
    for read in _calls_of_hidden_builtins(new, path):
        if read.name not in called_before:
            yield BrokenLink(path, read.node.lineno, f"`{read.name}` would not be the builtin")


def _calls_of_hidden_builtins(version: Version, path: Path) -> Iterator[Read]:
    scopes = version.scopes(path)
    for read in scopes.reads:
        if read.call and not read.attributes and read.name in ALWAYS_BOUND:
            reference = scopes.reference(read)
            if reference is None or any(target.file for target in version.targets(path, reference)):
                yield read


def _undefined(version: Version, path: Path) -> dict[str, int]:
    outline = version.outline(path)
    undefined = dict(outline.unbound)
    for name in outline.public or ():
        if not version.targets(path, Reference(name, (), LATER)):
            undefined.setdefault(name, 1)
    for (reference, *_), line in outline.uses.items():
        if reference.name in ALWAYS_BOUND:
            continue
        if not version.targets(path, reference):
            is_bound = version.targets(path, reference._replace(attributes=()))
            undefined.setdefault(joined(reference.name, reference.attributes if is_bound else ()), line)
        elif version.hopes_for_a_star(path, reference):
            undefined.setdefault(reference.name, line)
    return undefined
