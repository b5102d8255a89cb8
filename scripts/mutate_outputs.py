"""Drop one thing at a time from each migrated test program, and count what the output check misses."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "check"))

from mutations import judged_mutants
from tf1_programs import find_programs


def main() -> int:
    counts = Counter()
    for program in find_programs():
        with tempfile.TemporaryDirectory() as folder:
            for mutant, is_authors, is_noticed in judged_mutants(program, Path(folder)):
                writer = "the author" if is_authors else "the codemod"
                counts[writer, is_noticed] += 1
                if not is_noticed:
                    print(f"{program.name}: {mutant.kind} of {writer}: {mutant.dropped}")
    for writer in ("the author", "the codemod"):
        print(f"Written by {writer}: {counts[writer, True]} noticed, {counts[writer, False]} missed")
    return int(counts["the author", False] > 0)


if __name__ == "__main__":
    sys.exit(main())
