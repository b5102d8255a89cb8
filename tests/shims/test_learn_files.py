"""The files that `contrib.learn` downloads and restores. Each test downloads from its own server."""

import functools
import gzip
import struct
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from compat_shims import tf1
from compat_shims.contrib.learn import datasets

CONTENT = {
    "images-idx3-ubyte.gz": struct.pack(">4I", 2051, 2, 1, 2) + bytes([0, 51, 102, 255]),
    "labels-idx1-ubyte.gz": struct.pack(">2I", 2049, 2) + bytes([7, 3]),
}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Return a folder with the four files of MNIST, and the address that serves it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "served"
    folder.mkdir()
    for part in ("train", "t10k"):
        for name, content in CONTENT.items():
            (folder / f"{part}-{name}").write_bytes(gzip.compress(content))
    with HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def read_mnist(folder, url):
    input_data = tf1.examples.tutorials.mnist.input_data
    return input_data.read_data_sets(str(folder), validation_size=1, source_url=url)


def test_only_the_absent_files_are_downloaded(served, tmp_path, capsys):
    folder, url = served
    (tmp_path / "data").mkdir()
    (folder / "train-labels-idx1-ubyte.gz").rename(tmp_path / "data" / "train-labels-idx1-ubyte.gz")
    mnist = read_mnist(tmp_path / "data", url)
    assert (mnist.train.labels.tolist(), mnist.test.labels.tolist()) == ([3], [7, 3])
    assert capsys.readouterr().out.count("Successfully downloaded") == 3


def test_a_failed_download_says_which_files_to_put_where(served, tmp_path):
    folder, url = served
    (folder / "t10k-images-idx3-ubyte.gz").unlink()
    with pytest.raises(OSError, match="404") as failure:
        read_mnist(tmp_path / "data", url)
    first_line, *wanted = str(failure.value).splitlines()
    assert first_line.endswith(f"Put these files in {tmp_path / 'data'}:")
    assert wanted == [f"  t10k-{name}, from {url}t10k-{name}" for name in CONTENT]
    assert sorted(path.name for path in (tmp_path / "data").iterdir()) == [
        f"train-{name}" for name in CONTENT
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"<html>",
        gzip.compress(CONTENT["images-idx3-ubyte.gz"][:-1]),
        gzip.compress(CONTENT["labels-idx1-ubyte.gz"] * 2),
    ],
    ids=["not gzip", "cut", "labels"],
)
def test_a_damaged_file_is_named(served, content):
    folder, url = served
    (folder / "train-images-idx3-ubyte.gz").write_bytes(content)
    with pytest.raises(ValueError, match=r"train-images-idx3-ubyte\.gz is not a whole MNIST file"):
        read_mnist(folder, url)


def test_a_sample_table_is_downloaded_once(served, tmp_path, monkeypatch):
    folder, url = served
    monkeypatch.setattr(datasets, "SAMPLES_URL", url)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder / "iris.csv").write_text("1,2\n0.5,1.5,2\n")
    assert datasets.load_dataset("iris").data.tolist() == [[0.5, 1.5]]
    (folder / "iris.csv").unlink()
    assert datasets.load_iris().target.tolist() == [2]


def test_a_vocabulary_that_1_15_saved_restores():
    """The file is from `VocabularyProcessor(3).fit(["a b b"]).save(...)` on TensorFlow 1.15.5."""
    path = Path(__file__).with_name("vocabulary_of_1_15.pickle")
    words = tf1.contrib.learn.preprocessing.VocabularyProcessor.restore(str(path))
    assert list(words.reverse(words.transform(["b c a"]))) == ["b <UNK> a"]
