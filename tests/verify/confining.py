"""Choose how the programs are confined."""

import sys

import pytest

from migrate_tfdata.verify.confinement import methods
from migrate_tfdata.verify.confinement.methods import Method

CONFINING = [Method.OVERLAY, Method.SEATBELT if sys.platform == "darwin" else Method.LANDLOCK]


def only(monkeypatch, *wanted):
    if not all(method is Method.COPY or methods.works(method) for method in wanted):
        pytest.skip(f"this system lacks one of {wanted}")
    monkeypatch.setattr(methods, "works", lambda method: method in wanted)
