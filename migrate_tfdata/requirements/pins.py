"""Find the lines that install TensorFlow 1, in requirement files and in notebooks' commands."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_PACKAGE = r"(?:intel[-_])?tensorflow(?:[-_](?:cpu|gpu|mkl|rocm))?"
_CLAUSE = r"(?:[<>]=?|[~!]=|={1,3})\s*\d[\w.*+]*"
_EXTRAS = r"(?:\[[\w,\s-]*\])?"
_VERSIONS = rf"(?P<versions>{_CLAUSE}(?:\s*,\s*{_CLAUSE})*)"
_REQUIREMENT = rf"(?P<pin>{_PACKAGE}{_EXTRAS}\s*(?P<bracket>\()?{_VERSIONS}(?(bracket)\)))"
# What may stand in front of a requirement, so that prose which mentions one is passed over.
_IN_QUOTES = r"""(?:["']|^\s*)"""
_STARTS = {".py": _IN_QUOTES, ".toml": _IN_QUOTES, ".cfg": r"(?:^|^[\w.-]+\s*=|;)\s*", ".txt": r"^\s*"}
_WHEEL = rf"(?<![\w-])(?P<pin>{_PACKAGE}-(?P<versions>\d[\w.]*))-[\w.-]+\.whl"
_POETRY_VERSIONS = r"""(?P<table>\{.*?\bversion\s*=\s*)?["'](?P<versions>[^"']+)["'](?(table).*\})"""
_POETRY = rf"""^\s*(?P<pin>["']?{_PACKAGE}["']?\s*=\s*{_POETRY_VERSIONS})"""
_COMMENT = re.compile(r"(?:^|\s)#.*")
_INSTALL = re.compile(r"\b(?:pip[\d.]*|conda|mamba|micromamba|uv)\b[^;&|]*?\s(?:install|add)\s[^;&|]*")
_COLAB_VERSION = re.compile(r"%tensorflow_version\s+1\S*")


class Pin(NamedTuple):
    line: int
    column: int
    text: str
    is_poetry: bool = False


def text_of(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError:
        return ""
    # PowerShell saves the output of `pip freeze` as UTF-16, and pip reads that.
    return raw.decode("utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")


def pins_in_file(path: Path) -> Iterator[Pin]:
    patterns = [_STARTS[path.suffix] + _REQUIREMENT, _WHEEL]
    if path.suffix == ".toml":
        patterns.append(_POETRY)
    for number, line in enumerate(re.split(r"\r\n?|\n", text_of(path)), 1):
        if "tensorflow" in line.lower():
            for pattern in patterns:
                for match in _tf1_matches(pattern, _COMMENT.sub("", line)):
                    yield Pin(number, match.start("pin") + 1, match["pin"], pattern is _POETRY)


def pins_in_command(command: str, first_line: int) -> Iterator[Pin]:
    """`command` is a magic or a shell line, which may be continued over several lines."""
    command = _COMMENT.sub("", command)
    found = [(match.start(), match[0]) for match in _COLAB_VERSION.finditer(command)]
    for install in _INSTALL.finditer(command):
        for pattern in (r"""(?<=[\s"':])""" + _REQUIREMENT, _WHEEL):
            matches = _tf1_matches(pattern, install[0])
            found += [(install.start() + match.start("pin"), match["pin"]) for match in matches]
    for start, text in found:
        yield Pin(first_line + command.count("\n", 0, start), start - command.rfind("\n", 0, start), text)


def _tf1_matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    for match in re.finditer(pattern, text, re.IGNORECASE):
        if not any(map(_allows_tf2, match["versions"].split("||"))):
            yield match


def _allows_tf2(versions: str) -> bool:
    """True as well for what cannot be understood."""
    from packaging.specifiers import SpecifierSet
    from packaging.version import Version

    try:
        allowed = SpecifierSet(",".join(map(_standard_clause, versions.split(","))))
        # A range that holds any TF2 release holds the first, or one at or just above one of its bounds.
        bounds = [Version(clause.version.removesuffix(".*")) for clause in allowed]
        candidates = [Version("2.0"), *bounds, *(Version(f"{bound.base_version}.0.1") for bound in bounds)]
    except ValueError:
        return True
    return any(version.major >= 2 and allowed.contains(version, prereleases=True) for version in candidates)


def _standard_clause(clause: str) -> str:
    """Conda's `=1.15` and Poetry's `^1.15`, `~1.15` and `1.15` each stay within one major version."""
    other = re.match(r"\s*[=^~]?\s*(\d+)", clause)
    return f"=={other[1]}.*" if other else clause
