"""Every name of TensorFlow 1.15 goes through the codemod, and what comes out exists."""

import ast
import importlib
import inspect
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import pytest

from migrate_tfdata.files.project import find_projects
from migrate_tfdata.findings import Severity
from migrate_tfdata.migrate import migrate
from migrate_tfdata.options import Options
from migrate_tfdata.symbols.curated import RENAMED_PARAMETERS
from migrate_tfdata.symbols.fates import Fate, verdict
from migrate_tfdata.symbols.table import Symbol, lookup, rows

SYMBOLS = [lookup(name) for name in rows()]


class Rewrite(NamedTuple):
    code: str
    severity: Severity


def positional_parameters(symbol: Symbol) -> Iterator[str]:
    """Those that one call can give. A TF1 signature often ends in second spellings, such as `keep_dims`."""
    meanings = {"_sentinel"}
    for name in filter(str.isidentifier, symbol.old_parameters):
        spellings = {name, *RENAMED_PARAMETERS.get(name, ())}
        if spellings & meanings:
            return
        meanings |= spellings
        yield name


def use_of(symbol: Symbol) -> str:
    """Arguments go by position, since that is where the versions differ most."""
    parameters = ", ".join(positional_parameters(symbol))
    call = f"({parameters})" if symbol.kind in ("function", "class") else ""
    return f"import tensorflow as tf\n\n\ndef use({parameters}):\n    return tf.{symbol.name}{call}\n"


@pytest.fixture(scope="module")
def rewrites(tmp_path_factory) -> dict[str, Rewrite]:
    folder = tmp_path_factory.mktemp("symbols").resolve()
    symbols = {folder / f"use_{number}.py": one for number, one in enumerate(SYMBOLS) if one.in_tf1}
    for path, symbol in symbols.items():
        path.write_text(use_of(symbol))
    (project,) = find_projects([folder])

    result = migrate(project, Options(assume="tf1"), lambda: None)

    texts = {change.source.path: change.text for group in result.changes for change in group}
    findings = sorted(result.findings, key=lambda finding: finding.code.severity.value)
    severities = {finding.path: finding.code.severity for finding in findings}
    return {
        symbol.name: Rewrite(texts.get(path, use_of(symbol)), severities.get(path, Severity.NOTE))
        for path, symbol in symbols.items()
    }


def imported_by(tree: ast.Module) -> dict[str, object]:
    names = {}
    for node in tree.body:
        if isinstance(node, ast.Import):
            names |= {one.asname or one.name: importlib.import_module(one.name) for one in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = importlib.import_module(node.module)
            names |= {one.asname or one.name: getattr(module, one.name) for one in node.names}
    return names


def faults_in(code: str) -> list[str]:
    """The names that do not exist, and the calls that their function does not accept."""
    tree = ast.parse(code)
    imported, faults = imported_by(tree), []
    calls = {node.func: node for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        first, *attributes = ast.unparse(node).split(".") if isinstance(node, ast.Attribute) else [""]
        if first not in imported or not all(map(str.isidentifier, attributes)):
            continue
        try:
            found = reduce(getattr, attributes, imported[first])
            if (call := calls.get(node)) and call.args and inspect.isfunction(found):
                keywords = {keyword.arg: None for keyword in call.keywords}
                inspect.signature(found).bind_partial(*call.args, **keywords)
        except (AttributeError, TypeError) as error:
            faults.append(f"{ast.unparse(node)}: {error}")
    return faults


def test_the_table_is_whole():
    assert sum(symbol.in_tf1 for symbol in SYMBOLS) > 2000


def test_only_names_that_tf2_lacks_are_gone():
    gone = [symbol for symbol in SYMBOLS if verdict(symbol.name).fate is Fate.GONE]

    assert gone
    assert [symbol.name for symbol in gone if symbol.in_compat or symbol.in_tf2] == []


def test_no_name_breaks_the_codemod(rewrites):
    assert [name for name, rewrite in rewrites.items() if rewrite.severity is Severity.FAILED] == []
    for name, rewrite in rewrites.items():
        assert isinstance(ast.parse(rewrite.code, name).body[-1], ast.FunctionDef), name


def test_only_names_that_are_gone_need_a_person(rewrites):
    reported = [name for name, rewrite in rewrites.items() if rewrite.severity is Severity.NEEDS_PERSON]

    assert reported
    assert [name for name in reported if verdict(name).fate is not Fate.GONE] == []


def test_every_name_that_is_written_exists_and_takes_its_arguments(rewrites):
    faults = {
        name: faults_in(code) for name, (code, severity) in rewrites.items() if severity is Severity.NOTE
    }

    assert {name: found for name, found in faults.items() if found} == {}
