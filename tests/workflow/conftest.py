import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import sync_playwright
from small_programs import write

from migrate_tfdata.cli import main

# CHROMIUM names a browser that is not on the PATH.
BROWSERS = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the command, with the real codemod, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)

    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return Done(stop.value.code, *capsys.readouterr())

    return command


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser, tmp_path, monkeypatch):
    """Opens r.html from file://. Any error, refusal by its policy or other request fails the test."""
    monkeypatch.chdir(tmp_path)
    problems, contexts = [], []

    def opened(**options):
        contexts.append(browser.new_context(offline=True, **options))
        page, address = contexts[-1].new_page(), Path("r.html").resolve().as_uri()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: problems.extend({request.url.partition("#")[0]} - {address}))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def report_of(command, opened):
    def report_of(files, **options):
        write(files)
        command("--check", ".", "--report", "r.html")
        return opened(**options)

    return report_of
