"""Each TF1 program prints its 1.15.5 output on the shim, unedited or with only its imports changed.

The references in programs/ are the standard output of each script on TensorFlow 1.15.5.
"""

import re
from pathlib import Path

import numpy as np
import pytest
from forked import ScriptRunner
from launch import run_on_shim
from migrating import assert_same_output
from tf1_programs import Program, find_programs

SHIM_PROGRAMS = map(Program, sorted(Path(__file__).with_name("programs").glob("*.py")))
# Swapping `import tensorflow` does not reach their standalone Keras, private imports or scripts without one.
NEED_THE_CODEMOD = {
    "keras/session_set_through_backend_module",
    "keras/standalone_package",
    "meaning/model_from_a_registry",
    "meaning/plain_script_loads_a_model",
    "meaning/script_works_on_a_graph",
    "meaning/subclass_in_a_plain_script",
    "meaning/unused_imports_of_lost_modules",
}
CASES = [(program, "runner") for program in find_programs()]
CASES += [(program, "import") for program in find_programs() if program.name not in NEED_THE_CODEMOD]
CASES += [(program, "import") for program in SHIM_PROGRAMS]
KNOWN_DIFFERENCES = {
    "silent/ragged_array_literal": "NumPy refuses ragged rows since 1.24",
}
if not np.__version__.startswith("1."):
    for name in ("silent/narrow_scalar_arithmetic", "silent/narrow_sum_in_plain_module"):
        KNOWN_DIFFERENCES[name] = "NumPy 2 keeps the narrow type"
    KNOWN_DIFFERENCES["flows/scalars_as_printed_keys"] = "NumPy 2 prints the type of a scalar inside a dict"
IMPORT = re.compile(r"^([ \t]*)(import|from) tensorflow\b(?!\.python)(\.[\w.]+)?(.*?)(\r?)$", re.MULTILINE)


def with_shim_imports(source: str) -> str:
    def swap(match: re.Match[str]) -> str:
        indent, keyword, submodule, rest, carriage_return = match.groups("")
        if keyword == "import" and not re.match(r"\s+as\b", rest):
            submodule, rest = "", " as tensorflow" + rest
        return f"{indent}{keyword} compat_shims.v1{submodule}{rest}{carriage_return}"

    return IMPORT.sub(swap, source)


@pytest.mark.parametrize(("program", "way"), CASES, ids=lambda value: getattr(value, "name", None))
def test_prints_what_tensorflow_1_printed(
    program: Program, way: str, tmp_path: Path, script_runner: ScriptRunner, request: pytest.FixtureRequest
) -> None:
    if reason := KNOWN_DIFFERENCES.get(program.name):
        request.applymarker(pytest.mark.xfail(strict=True, reason=reason))
    script = program.copy_to(tmp_path)
    if way == "runner":
        run = run_on_shim(script_runner, tmp_path, str(script))
    else:
        for path in script.parent.rglob("*.py"):
            path.write_bytes(with_shim_imports(path.read_bytes().decode()).encode())
        run = script_runner.run(script, tmp_path)
    assert run.exit_code == 0, run.stderr
    assert_same_output(run.stdout, program.reference.read_text("utf-8"))
