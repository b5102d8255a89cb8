"""Find the paths at which the system refused a run something, even if the program carried on."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from migrate_tfdata.verify.recording import Recording

_QUOTED = re.compile(r"""(?<![\w'"])b?['"`\u2018]([^'"\u2019]+)['"\u2019]""")


def refused_paths(recording: Recording, stderr: Path, folder: Path, errors: Sequence[int]) -> list[Path]:
    """Python's errors have paths. TensorFlow and subprocesses give only text, with paths below `folder`."""
    notes = recording.noted("refused")
    paths = [Path(path) for note in notes for path in note.get("paths", ())]
    texts = [(note["message"], Path(note["folder"])) for note in notes if "message" in note]
    phrases = [os.strerror(error) for error in errors]
    with stderr.open(errors="surrogateescape") as lines:
        texts += [(line, folder) for line in lines if any(phrase in line for phrase in phrases)]
    for text, base in texts:
        for line in text.splitlines():
            paths += [base / name for phrase in phrases for name in _names(line, phrase, base)]
    return list(dict.fromkeys(paths))


def _names(line: str, phrase: str, folder: Path) -> Iterator[str]:
    """Tools put the name in quotes, or else right before the system's words for the error."""
    before, found, _ = line.replace("\0", "").partition(phrase)
    if not found:
        return
    if quoted := [name for name in _QUOTED.findall(line.replace("\0", "")) if phrase not in name]:
        yield from quoted
    elif words := before.rstrip(":;, ([").split(" "):
        # The name may have spaces in it.
        endings = (" ".join(words[start:]) for start in range(len(words)))
        yield next((name for name in endings if _starts_well(name, folder)), words[-1])


def _starts_well(name: str, folder: Path) -> bool:
    return bool(name) and ": " not in name and os.path.lexists(folder / name.partition("/")[0])


def nearest_existing(path: Path) -> Path:
    return next(step for step in (path, *path.parents) if os.path.lexists(step))


def user_may_change(path: Path) -> bool:
    """If not, the program would have been refused without us too."""
    nearest = nearest_existing(path)
    return os.access(nearest, os.W_OK) or (nearest == path and os.access(path.parent, os.W_OK))
