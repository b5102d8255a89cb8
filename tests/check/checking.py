"""Run the output check on texts, with no codemod in between."""

import textwrap
from pathlib import Path

from migrate_tfdata.analysis.modules import Modules, Syntax
from migrate_tfdata.driver.checking import ProgramCheck
from migrate_tfdata.files.source import Source

ROOT = Path("/project")


class Checker:
    def __init__(self, old_texts):
        sources = {ROOT / name: Source(ROOT / name, b"", text) for name, text in old_texts.items()}
        self.modules = Modules(ROOT, sources.__getitem__)
        program = [self.modules.add(path, Syntax(source).summary()) for path, source in sources.items()]
        self.check = ProgramCheck(program, {module: sources[module.path].text for module in program})

    def objections(self, new_texts):
        changes = {self.modules.by_path[ROOT / name]: text for name, text in new_texts.items()}
        return [flaw.message for flaw in self.check.flaws(changes, list(self.modules))]


def objections(old, new):
    """Each side is the text of main.py, or a dict of files. Files that the new side lacks are unchanged."""
    old, new = ({"main.py": side} if isinstance(side, str) else side for side in (old, new))
    old, new = ({name: textwrap.dedent(text) for name, text in side.items()} for side in (old, new))
    return Checker(old).objections(new)
