"""Check the finished text of one program against its old text."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path

from migrate_tfdata.check.flaw import Flaw
from migrate_tfdata.check.links.attributes import unset_attributes
from migrate_tfdata.check.links.calls import wrong_calls
from migrate_tfdata.check.links.graph_scope import ops_in_the_wrong_scope
from migrate_tfdata.check.links.libraries import missing_names
from migrate_tfdata.check.links.model_steps import wrong_model_steps
from migrate_tfdata.check.links.variables import hidden_builtins, undefined_names
from migrate_tfdata.check.losses.lines import keeps_every_line
from migrate_tfdata.check.losses.rewrite import Rewrite
from migrate_tfdata.check.losses.statements import lost_code
from migrate_tfdata.check.outline import Outline, outline_after_swap, outline_of
from migrate_tfdata.check.version import Locate, Version
from migrate_tfdata.files.source import parse
from migrate_tfdata.workers import in_background


class OutputCheck:
    def __init__(
        self,
        old_texts: Mapping[Path, str],
        locate: Locate,
        jobs: int = 1,
        outlines: Mapping[Path, Outline] | None = None,
    ) -> None:
        """`outlines` are those of the old texts that someone has had to parse already."""
        known = outlines or {}
        self._outlines = {text: known[path] for path, text in old_texts.items() if path in known}
        self._old, self._jobs = Version(old_texts, locate, self._outlines), jobs

    def add_outlines(self, outlines: Mapping[str, Outline]) -> None:
        """For new texts that someone has had time to parse already."""
        self._outlines.update(outlines)

    def flaws(self, changes: Mapping[Path, str], judged: Collection[Path]) -> list[Flaw]:
        """`judged` are the modules that must link. The others only tell what their names are."""
        old = self._old
        new = Version({**old.texts, **changes}, old.locate, self._outlines)
        changed = [path for path, text in new.texts.items() if text != old.texts[path]]
        edited = [path for path in changed if not self._only_swaps_import(old.texts[path], changes[path])]
        self._outline_in_parallel([new.texts[path] for path in judged])
        broken_links = partial(_broken_links, old, new)
        with in_background(broken_links, list(judged), self._jobs, is_busy=True) as links:
            found = [*_losses(old, new, edited), *chain.from_iterable(links or map(broken_links, judged))]
        return list(dict.fromkeys(found))

    def _only_swaps_import(self, old: str, new: str) -> bool:
        if old in self._outlines and (outline := outline_after_swap(self._outlines[old], old, new)):
            self._outlines[new] = outline
            return True
        return False

    def _outline_in_parallel(self, texts: list[str]) -> None:
        wanted = [text for text in texts if text not in self._outlines]
        with in_background(lambda text: outline_of(parse(text)), wanted, self._jobs) as outlines:
            self._outlines.update(zip(wanted, outlines or (), strict=False))


def _losses(old: Version, new: Version, edited: list[Path]) -> Iterator[Flaw]:
    rewritten = [path for path in edited if not keeps_every_line(old.texts[path], new.texts[path])]
    rewrite = Rewrite(old, new, rewritten)
    yield from lost_code(rewrite, edited)
    yield from wrong_model_steps(rewrite.new)
    yield from wrong_calls(old, new, rewritten)
    yield from unset_attributes(old, new, rewritten)
    for path in rewritten:
        yield from hidden_builtins(old, new, path)


def _broken_links(old: Version, new: Version, path: Path) -> list[Flaw]:
    return [
        *undefined_names(old, new, path),
        *missing_names(old, new, path),
        *ops_in_the_wrong_scope(new, path),
    ]
