import pytest
from confining import CONFINING, only

from migrate_tfdata.verify.confinement.methods import Method


@pytest.fixture(params=[*CONFINING, Method.COPY], ids=lambda method: method.name)
def method(request, monkeypatch):
    only(monkeypatch, request.param)
    return request.param
