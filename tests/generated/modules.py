"""The spreading of a program over files, and the ways in which they import each other."""

import re

from sketch import Lines, Sketch

DEFINITION = re.compile(r"(?:def |class |(?=Example =))(\w+)")


def split_into_files(
    sketch: Sketch, library: list[Lines], main: list[Lines], global_roles: list[str]
) -> dict[str, str]:
    """`library` builds the graph. `global_roles` are the variables that it sets at the top of its module."""
    tensorflow = "import tensorflow.compat.v1 as tf" if sketch.chance(0.1) else "import tensorflow as tf"
    # A module imports only from those before it.
    modules = {"data_input": list(sketch.input_definitions), "network": list(sketch.model_definitions)}
    modules["network" if sketch.model_definitions else "data_input"] += library
    if not (global_roles or sketch.chance(0.55 if sketch.model_definitions else 0.35)):
        modules, main = {}, [*modules["data_input"], *modules["network"], *main]
    files: dict[str, str] = {}
    exports: dict[str, list[str]] = {}
    for module, parts in {**modules, "main": main}.items():
        if not parts:
            continue
        code = "\n\n\n".join("\n".join(part) for part in parts)
        own_imports = []
        for other, names in exports.items():
            if used := [name for name in names if _uses_of(name).search(code)]:
                statement, code = _import(sketch, other, used, code, files)
                own_imports.append(statement)
        imports = [f"import {name}" for name in sorted(sketch.imports) if _uses_of(name).search(code)]
        if "np." in code:
            imports.append("import numpy as np")
        starred = [line.split()[1] for line in own_imports if line.endswith("*")]
        inherits_tf = any(tensorflow in files[f"{name}.py"] for name in starred) and sketch.chance(0.5)
        if "tf." in code and not inherits_tf:
            imports.append(tensorflow)
        files[f"{module}.py"] = ("\n".join(imports + own_imports) + f"\n\n\n{code}\n").lstrip()
        exports[module] = [match[1] for part in parts if (match := DEFINITION.match(part[0]))]
        if library and library[0] in parts:
            exports[module] += [f"${role}" for role in global_roles]
    return files


def _uses_of(name: str) -> re.Pattern[str]:
    return re.compile(rf'(?<![\w.$"]){re.escape(name)}\b')


def _import(
    sketch: Sketch, module: str, names: list[str], code: str, files: dict[str, str]
) -> tuple[str, str]:
    """Return the import statement, and the code as it then reads. A package that re-exports joins `files`."""
    has_variables = any(name.startswith("$") for name in names)
    kind = sketch.weighted(named=5, qualified=0 if has_variables else 3, star=2, package=1.5)
    if kind == "qualified":
        for name in names:
            code = _uses_of(name).sub(f"{module}.{name}", code)
        return f"import {module}", code
    if kind == "star":
        return f"from {module} import *", code
    if kind == "package":
        path = f"{module}_api/__init__.py"
        exported = sketch.one_of(", ".join(names), "*")
        files[path] = files.get(path, "") + f"from {module} import {exported}\n"
        module += "_api"
    return f"from {module} import {', '.join(names)}", code
