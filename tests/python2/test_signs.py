"""Python 2 that happens to parse is reported, and code for both Pythons is not."""

import json
from pathlib import Path

import pytest
from migrating import migrate_and_summarize
from notebooks import saved

from migrate_tfdata.python2.hints import may_have_signs
from migrate_tfdata.python2.names import BUILTINS, CALLED_BUILTINS, MEMBERS, METHODS, MODULES

RENAMED = "import tensorflow as tf\nprint(tf.log(1.0))\n"


def places(summary):
    return [(finding["line"], finding["code"]) for finding in summary.findings]


@pytest.mark.parametrize(
    "code",
    [
        "#!/usr/bin/env python2.7",
        "for i in xrange(3): pass",
        "isinstance(1, (int, long))",
        "x = long if True else int",
        "import os, cPickle as pickle",
        "from urllib2 import urlopen",
        "from itertools import (\n    chain,\n    izip)",
        "import urllib as web\nweb.urlretrieve('a')",
        "from urllib import request\nimport sys\nsys.maxint",
        "for k, v in table.iteritems(): pass",
        "table.has_key(1)",
        "from numpy import *\nreduce(max, [1])",
        "import csv\nrows = csv.reader([])\nrows.next()",
        "def batches(): yield 1\nbatches().next()",
        "import sys\nprint >>sys.stderr, 'a'",
        "print('%d') % 3",
        "sorted([], cmp=max)",
        "range(len(rows) / 2)",
        "table.keys()[0]",
        "dict(a.items() + b.items())",
        "import random\nrandom.shuffle(table.keys())",
        "import numpy as np\nnp.array(map(float, 'a'))",
        "zip(*pairs)[0]",
        "try:\n    n = 0\n    for i in xrange(3): pass\nexcept Exception: pass",
        "try:\n    import cPickle\nexcept ImportError: raise SystemExit",
        "def f(xrange): pass\nxrange(3)",
    ],
)
def test_python2_on_the_last_line_is_reported_there(run, code):
    summary = run(code + "\n")
    line = next((number for number, text in enumerate(code.split("\n"), 1) if text.startswith("except")), 0)
    assert (summary.status, places(summary)) == (1, [(line - 1 if line else code.count("\n") + 1, "M107")])


@pytest.mark.parametrize(
    "code",
    [
        "#!/usr/bin/env python",
        "from six.moves import xrange, cPickle, urllib\nxrange(3), cPickle.load, urllib.request.urlopen",
        "import six\nsix.iteritems({}), six.moves.xrange(3)",
        "from past.builtins import basestring, long\nlong(basestring)",
        "from past.builtins import *\nxrange(3)",
        "from functools import *\nreduce(max, [1])",
        "from builtins import range, map\nmap(str, 'a')[0]",
        "try:\n    import cPickle as pickle\nexcept ImportError:\n    import pickle",
        "try:\n    import queue\nexcept:\n    import Queue as queue",
        "try:\n    input = raw_input\nexcept NameError:\n    pass",
        "try: import urllib.request as urllib\nexcept ImportError: import urllib\nurllib.urlopen('a')",
        "import sys\nif sys.version_info[0] < 3:\n    reload(sys)\n    sys.setdefaultencoding('utf8')",
        "import sys\nOLD = sys.version_info < (3,)\ntext = unicode if OLD else str",
        "import six\nsix.PY2 and isinstance(1, unicode)",
        "def f(x):\n    if six.PY3:\n        return x\n    return unicode(x)",
        "items = d.iteritems() if hasattr(d, 'iteritems') else d.items()",
        "@skipIf(PY3, 'old')\ndef test(): long(1)",
        "xrange = range\nxrange(3)",
        "def f(file, long, buffer): return file(long), buffer(1)",
        "class Table:\n    def has_key(self, key): pass\nTable().has_key(1)",
        "'xrange(3)'  # cPickle, unicode(x)",
        "images.next(), tensor.long(), pool.apply(f)",
        "order = range(3)\nprint(order[0], len(order))",
        "sizes = map(int, 'a')\nsizes = list(sizes)\nsizes[0]",
        "import pandas\nframe.iteritems(), frame.keys()[0]",
        "op.values()[0], hparams.values()['rate']",
    ],
)
def test_code_for_both_pythons_is_not_reported(run, code):
    assert run(code + "\n") == (0, [], [])


def test_every_name_in_the_tables_gets_past_the_quick_look():
    uses = [*(f"{name}(x)" for name in {**BUILTINS, **CALLED_BUILTINS}), *(f"x.{name}()" for name in METHODS)]
    uses += [*(f"import {name}" for name in MODULES), *(f"x = {name}" for name in MEMBERS)]
    assert [use for use in uses if not may_have_signs(use)] == []


def test_a_list_that_a_variable_should_hold_is_reported_where_it_is_made(run):
    assert places(run("import random\norder = range(9)\nrandom.shuffle(order)\n")) == [(2, "M107")]


@pytest.mark.parametrize(("helpers", "status"), [("from six.moves import xrange\n", 0), ("import os\n", 1)])
def test_a_star_import_is_followed_into_the_project(run, helpers, status):
    files = {"main.py": "from ops import *\nxrange(3)\n", "ops.py": "from helpers import *\n"}
    assert run(files | {"helpers.py": helpers}).status == status


def test_a_module_of_the_project_may_have_an_old_name(run):
    assert run({"main.py": "import commands\n", "commands.py": ""}).status == 0


@pytest.mark.parametrize(("main", "status"), [("import data.reader\n", 1), ("", 0)])
def test_a_sibling_needs_a_dot_only_if_its_importer_is_loaded_through_the_package(run, main, status):
    package = {"data/__init__.py": "", "data/reader.py": "import vocab\n", "data/vocab.py": ""}
    assert run(package | {"main.py": main}).status == status


def test_a_name_costs_its_first_line_and_holds_nothing_back(run):
    unused = (
        "def unused(x):\n    unicode(x)  # migrate-tfdata: ignore[M107]\n    unicode(x)\n    unicode(x)\n"
    )
    summary = run({"main.py": "import a, b\n" + RENAMED, "a.py": RENAMED + unused, "b.py": "print 1\n"})
    assert places(summary) == [(5, "M107"), (1, "E002")]
    assert all("`--python2`" in finding["message"] for finding in summary.findings)
    assert all("tf.math.log" in Path(name).read_text() for name in ("main.py", "a.py"))


@pytest.mark.parametrize("code", ["print 1\n", "xrange(3)\n"])
def test_python2_outside_the_given_paths_is_reported_at_its_import(run, code):
    run({"main.py": "import os\nimport a\n", "a.py": "import b\n", "b.py": code, "other.py": code})
    (finding,) = migrate_and_summarize(Path("main.py")).findings
    assert (finding["line"], finding["message"].startswith("this loads b.py")) == (2, True)


@pytest.mark.parametrize(
    ("kernel", "version", "status"), [("python2", "3.6", 1), ("tf", "2.7.15", 1), ("python3", "2.7.15", 0)]
)
def test_a_python2_kernel_is_reported_and_replaced(run, kernel, version, status):
    metadata = {"kernelspec": {"name": kernel}, "language_info": {"name": "python", "version": version}}
    assert run({"n.ipynb": saved("x = 1", metadata=metadata)}).status == status
    assert run({}, "--python2").status == 0
    assert json.loads(Path("n.ipynb").read_text())["metadata"]["kernelspec"]["name"] == "python3"
