"""Whether the installed TensorFlow still has a private name. Its files are read, never imported."""

import ast
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from compat_shims.provided.private import STALE

_STALE_PREFIXES = tuple(f"{module}." for module in STALE)


@cache
def private_name_exists(name: str) -> bool:
    """A leftover that no longer works with the rest of TensorFlow 2 counts as gone."""
    spec = find_spec("tensorflow")
    if spec is None or spec.origin is None or f"{name}.".startswith(_STALE_PREFIXES):
        return False
    place, parts = Path(spec.origin).parent, name.split(".")
    while parts and (place / parts[0]).is_dir():
        place /= parts.pop(0)
    if not parts:
        return True
    module = place / f"{parts[0]}.py"
    module, members = (module, parts[1:]) if module.is_file() else (place / "__init__.py", parts)
    return not members or members[0] == "*" or members[0] in _defined_in(module)


@cache
def _defined_in(module: Path) -> set[str]:
    if not module.is_file():
        return set()
    text = module.read_text(encoding="utf-8")
    names = set(re.findall(r"(?m)^(?:def |class |from \S+ import (?:\w+ as )?)?(\w+)", text))
    if descriptor := re.search(r"(?m)^DESCRIPTOR = .*AddSerializedFile\((b'.*')\)$", text):
        names |= _declared_in(ast.literal_eval(descriptor[1]))
    for star in re.findall(r"(?m)^from tensorflow\.(\S+) import \*", text):
        root = next(folder for folder in module.parents if folder.name == "tensorflow")
        names |= _defined_in(root.joinpath(*star.split(".")).with_suffix(".py"))
    return names


def _declared_in(descriptor: bytes) -> set[str]:
    """A module of protocol buffers builds its classes and constants at import, from this."""
    from google.protobuf.descriptor_pb2 import FileDescriptorProto

    file = FileDescriptorProto.FromString(descriptor)
    names = {message.name for message in file.message_type} | {enum.name for enum in file.enum_type}
    return names | {value.name for enum in file.enum_type for value in enum.value}
