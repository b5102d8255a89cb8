"""Put a module on the shim without its tree, where its summary shows that one import is all that changes.

That holds for most files of a large model. Any other module goes through `shim_imports` and the other rules.
"""

import re
from typing import NamedTuple

from compat_shims.provided import provides
from migrate_tfdata.analysis.keras import keras_package
from migrate_tfdata.analysis.modules import Dialect, Module
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.rules.shim_imports import KEEPS_ITS_GRAPH
from migrate_tfdata.symbols.fates import SHIM, Fate, api_name, is_private, verdict

_ANY_IMPORT = re.compile(r"(?:import|from|,) +tensorflow\b")
_PLAIN_IMPORT = re.compile(r"^import (tensorflow(?:\.compat\.v1)?) as \w+ *(?:#.*)?$", re.MULTILINE)


class Swap(NamedTuple):
    text: str
    explanation: Finding


def swap_of_import(module: Module) -> Swap | None:
    """For a module that keeps its graph, has no flow, and is left alone by the rules of other libraries."""
    source = module.modules.read(module.path)
    text = source.text
    found = _PLAIN_IMPORT.search(text)
    if found is None or len(_ANY_IMPORT.findall(text)) > 1 or not _reaches_only_the_shim(module, found[1]):
        return None
    line = text.count("\n", 0, found.start()) + 1
    is_code = module.summary.imports.get(found[1], (0, 0))[0] == line
    if not (is_code and module.modules.options.allows(Code.SHIM_IMPORT, source, line)):
        return None
    new_text = text[: found.start(1)] + SHIM + text[found.end(1) :]
    return Swap(new_text, Finding(module.path, line, 1, Code.SHIM_IMPORT, KEEPS_ITS_GRAPH))


def _reaches_only_the_shim(module: Module, package: str) -> bool:
    """Whether all its TensorFlow names come through this package, and are right once that is the shim."""
    summary = module.summary
    is_tf1 = module.dialect is Dialect.TF1 or (module.dialect.builds_graphs and package != "tensorflow")
    if not is_tf1 or summary.stars or module.graph_sources or module.is_on_shim or keras_package(module):
        return False
    for dotted in (*summary.imports, *summary.aliased, *summary.uses):
        api = api_name(module.modules.outside_name(module, dotted) or "")
        if api is None:
            continue
        if dotted != f"{package}.{api.name}".rstrip(".") or is_private(api.name):
            return False
        if dotted in summary.aliased and verdict(api.name).fate is Fate.GONE and not provides(api.name):
            return False  # An alias of a missing name may have to go.
    return True
