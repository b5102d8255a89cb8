from pathlib import Path

import pytest
from migrating import migrate_and_summarize


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Writes the files into an empty folder, and migrates it. A string stands for main.py."""
    monkeypatch.chdir(tmp_path)

    def run(files, *options):
        for name, content in ({"main.py": files} if isinstance(files, str) else files).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return migrate_and_summarize(Path(), *options)

    return run
