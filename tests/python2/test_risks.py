"""Which converted lines need a person. Each line that ends in `# !` does, and no other."""

import textwrap

import pytest

PROGRAMS = {
    "division": """
        import time
        import numpy as np
        def mean(values, count, parts=4):
            total = 0
            for value in values:
                total += float(value)
            half = count / 2  # !
            count /= parts  # !
            print total / count, count / 2.0, float(count) / parts, count // 2, np.sqrt(count) / 2
            print int(count / 2), (time.time() - count) / 60
            print int((count - 9) / 2)  # !
            return [1,
                    len(values) / parts]  # !
        """,
    "division that is already true": """
        from __future__ import division
        print 7 / 2
        """,
    "rounding and the text of floats": """
        def name(share, size):
            rate = 0.1 * 3
            count = int(round(size * 0.5))  # !
            print round(share), str(rate)
            digits = round(share, 3), str(0.001)
            return "model-" + str(rate)  # !
        """,
    "what a session gives": """
        import tensorflow as tf
        vocabulary = {"cat": 0}
        names = tf.constant(["cat", "dog"])
        name, number = sess.run([names[0], tf.range(3)])
        if name == "cat":  # !
            print number, number == 2, len(name)
        vocabulary[name]  # !
        name in vocabulary  # !
        name.split(",")  # !
        "dir/" + name  # !
        str(name)  # !
        print name  # !
        text = name.decode("utf-8")
        text == "cat", vocabulary[text], name == b"cat"
        if sess.run(reader.label()).startswith("a"):  # !
            pass
        """,
    "files and codecs": """
        import cPickle, csv, hashlib
        cPickle.load(open("a", "rb"))  # !
        cPickle.dump(1, open("a", "w"))  # !
        cPickle.dump(1, open("a", "wb"))
        csv.reader(open("a", "rb"))  # !
        csv.reader(open("a"))
        hashlib.md5("a")  # !
        for line in open("a"):
            line.split(",")
            line.decode("utf-8")  # !
        with file("a", "rb") as source:
            data = source.read()
        ord(data[0])  # !
        data[:4], model.decode(codes)
        len("é")  # !
        len(u"é"), len("e")
        """,
    "order": """
        import collections
        def ids(words, table):
            counts = collections.Counter(words)
            vocabulary = dict((w, i) for i, w in enumerate(set(words)))  # !
            common = counts.most_common(9)  # !
            pairs = sorted(counts.items(), key=lambda pair: -pair[1])  # !
            pairs = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
            names = sorted(set(words)), len(table.keys()), sum(table.values())
            inverse = dict(zip(table.values(), table.keys()))
            for key, value in table.iteritems():
                inverse[value] = key
            for key in counts:  # !
                pairs.append(key)
            keys = table.keys()
            keys.sort()
            ordered = collections.OrderedDict(pairs)
            first = ordered.keys()[0], keys[0]
            return table.keys()  # !
        """,
    "seeded picks": """
        import random
        import numpy as np
        random.seed(1)
        random.shuffle(rows)  # !
        random.random(), random.uniform(0, 1), np.random.shuffle(rows)
        generator = random.Random(2)
        generator.randint(0, 9)  # !
        """,
    "picks without a seed": """
        import random
        import numpy as np
        np.random.seed(1)
        random.shuffle(rows)
        """,
    "None and leaked variables": """
        best = limit = None
        squares = [i * i for i in rows]
        print i  # !
        rows = [row for row in rows]
        for row in rows:
            if row > best:  # !
                best = row
            if limit is not None and row > limit:
                break
        class Row:
            def __cmp__(self, other):  # !
                pass
        """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_marked_lines_are_reported(run, name):
    program = "#!/usr/bin/python2" + textwrap.dedent(PROGRAMS[name])
    marked = [number for number, line in enumerate(program.split("\n"), 1) if line.endswith("# !")]
    summary = run(program, "--python2", "--check")
    assert [finding["line"] for finding in summary.findings if finding["code"] == "M108"] == marked
    assert not any(code.startswith("E") for code in summary.codes)
