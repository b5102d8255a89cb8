"""The expected values here are what the TF1 originals gave on TensorFlow 1.15.5."""

import collections
import hashlib
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tensorflow as tf

from compat_shims import data, readers
from compat_shims.data import pipelines
from compat_shims.data.generators import from_generator

Dataset = tf.data.Dataset
Pair = collections.namedtuple("Pair", ["second", "first"])

# range(7) with a buffer of 4 and seed 3.
TWO_FUSED_EPOCHS = [3, 4, 2, 0, 6, 5, 1, 0, 2, 3, 5, 6, 1, 4]
ONE_UNFUSED_EPOCH = [0, 3, 2, 1, 5, 4, 6]
# range(4) with a buffer of 3 and seed 3.
TWO_SHORT_EPOCHS = [2, 0, 1, 3, 2, 3, 0, 1]

WORDS = ["the", "sat", "dog", "emu", "cat"]
PIXELS = np.array([[[0, 50, 100], [150, 200, 250]], [[10, 20, 30], [255, 128, 64]]])


@pytest.fixture(autouse=True)
def no_graph_seed():
    tf.random.set_seed(None)
    yield
    tf.random.set_seed(None)


@pytest.fixture
def vocabulary(tmp_path: Path) -> str:
    path = tmp_path / "vocabulary.txt"
    path.write_text("the\ncat\nsat\n")
    return str(path)


def elements(dataset: tf.data.Dataset) -> list[Any]:
    return [element.numpy().tolist() for element in dataset]


def int64(value: Any) -> tf.Tensor:
    return tf.constant(value, tf.int64)


def sparse_at(position: Any) -> tf.SparseTensor:
    return tf.SparseTensor([[position]], [position], [9])


def look_up(table: Any, keys: Any) -> list[Any]:
    return table.lookup(tf.convert_to_tensor(keys)).numpy().tolist()


class TestToNumpy:
    def test_scalars_are_numpy_scalars_or_bytes(self):
        fetched = data.to_numpy((tf.constant(3), tf.constant(0.5), tf.constant("x"), None))
        assert fetched == (3, 0.5, b"x", None)
        assert [type(value) for value in fetched] == [np.int32, np.float32, bytes, type(None)]

    def test_an_array_is_a_writable_copy(self):
        tensor = tf.constant([1, 2])
        array = data.to_numpy(tensor)
        array += 10
        assert array.tolist() == [11, 12]
        assert data.to_numpy(tensor).tolist() == [1, 2]

    @pytest.mark.parametrize("mapping", [dict, collections.OrderedDict])
    def test_containers_keep_their_types_and_order(self, mapping):
        one = tf.constant(1)
        fetches = mapping(z=[one, (one,)], a=Pair(one, one + 1))
        fetched = data.to_numpy(fetches)
        assert type(fetched) is mapping
        assert list(fetched.items()) == [("z", [1, (1,)]), ("a", (1, 2))]
        assert type(fetched["a"].first) is np.int32
        assert fetches["a"].second is one

    def test_sparse_stays_sparse(self):
        value = data.to_numpy(sparse_at(4))
        assert isinstance(value, tf.compat.v1.SparseTensorValue)
        assert [part.tolist() for part in value] == [[[4]], [4], [9]]

    def test_ragged_stays_ragged_at_every_level(self):
        value = data.to_numpy(tf.ragged.constant([[[1], []], [[2, 3]]]))
        assert isinstance(value, tf.compat.v1.ragged.RaggedTensorValue)
        assert value.row_splits.tolist() == [0, 2, 3]
        assert value.values.row_splits.tolist() == [0, 1, 1, 3]
        assert value.values.values.tolist() == [1, 2, 3]


class TestFresh:
    def test_every_pass_replays_seeded_ops(self):
        def with_noise(number):
            return tf.stack([number, tf.cast(tf.random.uniform([], 0, 99, tf.int32, seed=4), tf.int64)])

        dataset = data.fresh(lambda: Dataset.range(7).shuffle(7, 2).map(with_noise))
        expected = [[3, 49], [6, 58], [5, 15], [1, 96], [0, 43], [4, 59], [2, 34]]
        assert [elements(dataset), elements(dataset)] == [expected, expected]

    def test_stages_start_anew_through_apply(self):
        shuffled = Dataset.range(7).apply(data.fresh_shuffle(7, seed=2))
        assert [elements(shuffled), elements(shuffled)] == [[3, 6, 5, 1, 0, 4, 2]] * 2

        readings = iter([[1], [2]])
        source = Dataset.from_generator(lambda: next(readings), output_signature=tf.TensorSpec([], tf.int32))
        cached = source.apply(data.fresh_stages(lambda dataset: dataset.cache().repeat(2)))
        assert [elements(cached), elements(cached)] == [[1, 1], [2, 2]]

    def test_every_pass_drops_the_cache(self):
        readings = iter([[1], [2]])
        source = Dataset.from_generator(lambda: next(readings), output_signature=tf.TensorSpec([], tf.int32))
        dataset = data.fresh(source.cache)
        assert [elements(dataset), elements(dataset)] == [[1], [2]]

    def test_every_pass_draws_a_new_unseeded_order(self):
        dataset = data.fresh(lambda: Dataset.range(40).shuffle(40, reshuffle_each_iteration=False))
        assert elements(dataset) != elements(dataset)


class TestFromGenerator:
    def test_each_iterator_has_its_own_generator_and_closes_it(self):
        closed = []

        def numbers():
            try:
                yield from range(9)
            finally:
                closed.append(True)

        dataset = data.without_read_ahead(from_generator(numbers, tf.int32, []))
        first, second = iter(dataset), iter(dataset)
        assert [int(next(iterator)) for iterator in (first, first, second)] == [0, 1, 0]
        del first
        assert closed == [True]

    @pytest.mark.parametrize("value", [(1,), [1, 2], (1, [2])])
    def test_another_structure_or_shape_is_an_error(self, value):
        with pytest.raises(tf.errors.InvalidArgumentError, match="`generator` yielded"):
            list(from_generator(lambda: [value], (tf.int32, tf.int32), ([], [])))


class TestShuffleAndRepeat:
    @pytest.mark.parametrize(
        ("arguments", "expected"),
        [
            ((4, 2, 3), TWO_FUSED_EPOCHS),
            ((4, 1, 3), TWO_FUSED_EPOCHS[:7]),
            ((4, 2, 2**40 + 5), [0, 3, 1, 6, 5, 4, 2, 3, 2, 1, 4, 5, 0, 6]),
        ],
    )
    def test_order_of_every_iterator(self, arguments, expected):
        dataset = Dataset.range(7).apply(data.shuffle_and_repeat(*arguments))
        assert [elements(dataset), elements(dataset)] == [expected, expected]

    @pytest.mark.parametrize(
        ("graph_seed", "seed", "expected"),
        [
            (11, 3, [0, 3, 5, 2, 6, 1, 4, 0, 2, 4, 1, 6, 3, 5]),
            (0, 0, [2, 3, 5, 0, 4, 1, 6, 1, 3, 0, 4, 5, 2, 6]),
        ],
    )
    def test_graph_seed_counts_also_inside_fresh(self, graph_seed, seed, expected):
        def build():
            return Dataset.range(7).apply(data.shuffle_and_repeat(4, 2, seed))

        tf.random.set_seed(graph_seed)
        assert [elements(build()), elements(data.fresh(build))] == [expected, expected]

    def test_two_fresh_shuffles_under_a_graph_seed_differ(self):
        tf.random.set_seed(1)
        first, second = (Dataset.range(20).apply(data.fresh_shuffle(20)) for _ in range(2))
        assert elements(first) == elements(first) != elements(second)

    @pytest.mark.parametrize("count", [None, -1])
    def test_endless(self, count):
        dataset = Dataset.range(3).apply(data.shuffle_and_repeat(100, count, seed=0))
        assert elements(dataset.take(15)) == [0, 2, 1, 2, 0, 1, 2, 1, 0, 0, 2, 1, 2, 1, 0]

    def test_empty_input_ends(self):
        assert elements(Dataset.range(0).apply(data.shuffle_and_repeat(4, seed=3))) == []

    def test_endless_input(self):
        dataset = Dataset.range(5).repeat().apply(data.shuffle_and_repeat(4, seed=3))
        assert elements(dataset.take(12)) == [3, 4, 2, 0, 2, 0, 1, 1, 4, 0, 2, 1]

    @pytest.mark.parametrize(
        ("length", "buffer_size", "digest"),
        [
            (5001, 1, "f8baf82c6276cba1e173121f0bfae920"),
            (5001, 700, "89c61317d5e066fe8506945db22b606a"),
            (2048, 1024, "26c18f1682358d84604b44cf81feafb8"),
            (20011, 6000, "c0e56bd6563f15084082e4798a43cdb6"),
            (3000, 10000, "25ce6e9dcdc09e68466cbefefc76c7a1"),
        ],
    )
    def test_order_across_many_blocks(self, length, buffer_size, digest):
        dataset = Dataset.range(length).apply(data.shuffle_and_repeat(buffer_size, 3, seed=9))
        order = dataset.batch(4 * length).get_single_element().numpy()
        assert hashlib.md5(order.astype("<i8").tobytes()).hexdigest() == digest

    def test_a_source_that_is_read_in_step_has_the_same_order_and_elements(self):
        def describe(n):
            return {"varying": tf.range(n), "sparse": sparse_at(n), "noise": tf.random.uniform([])}

        source = Dataset.range(4).map(describe)
        assert not pipelines.is_replayable(source)
        dataset = source.apply(data.shuffle_and_repeat(3, 2, 3))
        assert dataset.element_spec == source.element_spec
        for n, first, second in zip(TWO_SHORT_EPOCHS, dataset, dataset, strict=True):
            assert first["varying"].numpy().tolist() == second["varying"].numpy().tolist() == list(range(n))
            assert first["sparse"].indices.numpy().tolist() == [[n]]

    def test_a_batch_after_it_reads_no_further_than_it_needs(self):
        numbers = iter(range(99))
        source = Dataset.from_generator(lambda: numbers, output_signature=tf.TensorSpec([], tf.int32))
        iterator = iter(data.without_read_ahead(source.apply(data.shuffle_and_repeat(4, 2, 3)).batch(2)))
        next(iterator)
        # Long enough for a prefetching thread to get ahead.
        time.sleep(0.05)
        assert next(numbers) == 5

    def test_no_python_is_called_so_a_graph_can_be_exported(self):
        build = tf.function(lambda: Dataset.range(4).apply(data.shuffle_and_repeat(3, 2, 3)), autograph=False)
        graph = str(build.get_concrete_function().graph.as_graph_def())
        assert "ScanDataset" in graph
        assert "PyFunc" not in graph

    def test_options_of_the_source_are_kept(self):
        source = data.without_read_ahead(Dataset.range(4))
        for dataset in source.apply(data.shuffle_and_repeat(3, 2, 3)), data.fresh(lambda: source.shuffle(2)):
            assert dataset.options().experimental_optimization.inject_prefetch is False

    def test_elements_of_fixed_shape(self):
        dataset = Dataset.range(4).map(lambda n: {"big": n > 1, "names": (tf.as_string(n),)})
        fetched = data.to_numpy(list(dataset.apply(data.shuffle_and_repeat(3, 2, 3))))
        assert fetched == [{"big": n > 1, "names": (b"%d" % n,)} for n in TWO_SHORT_EPOCHS]

    def test_elements_of_any_shape_and_class(self):
        def describe(n):
            ragged = tf.RaggedTensor.from_row_lengths(tf.range(n), [0, n])
            return {"varying": tf.range(n), "composite": Pair(sparse_at(n), ragged)}

        source = Dataset.range(4).map(describe)
        dataset = source.apply(data.shuffle_and_repeat(3, 2, 3))
        assert dataset.element_spec == source.element_spec
        for n, element in zip(TWO_SHORT_EPOCHS, data.to_numpy(list(dataset)), strict=True):
            assert element["varying"].tolist() == list(range(n))
            assert element["composite"].second.indices.tolist() == [[n]]
            assert element["composite"].first.to_list() == [[], list(range(n))]

    @pytest.mark.parametrize("widen", [tf.identity, tf.range], ids=["fixed shape", "varying shape"])
    def test_a_bad_element_takes_no_other_with_it(self, widen):
        texts = Dataset.from_tensor_slices(["0", "1", "2", "3", "4", "bad", "6", "7"])
        dataset = texts.map(lambda text: widen(tf.strings.to_number(text, tf.int32)))
        survivors = dataset.apply(data.shuffle_and_repeat(4, 2, 3)).ignore_errors()
        assert elements(survivors) == [
            widen(n).numpy().tolist() for n in [3, 4, 2, 0, 7, 6, 1, 0, 2, 3, 6, 7, 1, 4]
        ]

    def test_without_a_seed_each_epoch_has_a_new_order(self):
        first, second = elements(Dataset.range(40).apply(data.shuffle_and_repeat(40, 2)).batch(40))
        assert first != second
        assert sorted(first) == sorted(second) == list(range(40))

    def test_empty_buffer_is_an_error(self):
        with pytest.raises(tf.errors.InvalidArgumentError, match="buffer_size"):
            Dataset.range(7).apply(data.shuffle_and_repeat(0, 2, 3))


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda: tf.data.TFRecordDataset(["a"]).map(tf.strings.length).batch(2), True),
        (lambda: Dataset.from_tensors("a").interleave(tf.data.TextLineDataset), True),
        (lambda: Dataset.range(3).map(tf.square, num_parallel_calls=2).cache(), True),
        (lambda: Dataset.range(3).map(tf.square, num_parallel_calls=2, deterministic=False), False),
        (lambda: Dataset.range(3).cache().prefetch(1), False),
        (lambda: Dataset.range(3).cache("cached"), False),
        (lambda: Dataset.from_generator(list, output_signature=tf.TensorSpec([])), False),
        (lambda: Dataset.range(3).shuffle(3, seed=1), False),
        (lambda: Dataset.range(3).flat_map(lambda n: Dataset.range(n).shuffle(3)), False),
        (lambda: Dataset.range(3).map(lambda n: tf.cond(n > 1, tf.timestamp, tf.timestamp)), False),
        (lambda: data.fresh(Dataset.range(3).shuffle(3).repeat), False),
    ],
)
def test_only_a_source_without_state_is_read_ahead(build, expected):
    assert pipelines.is_replayable(build()) is expected


class TestShuffleThenRepeat:
    @pytest.mark.parametrize("convert", [int, int64])
    @pytest.mark.parametrize(("count", "expected"), [(1, ONE_UNFUSED_EPOCH), (2, TWO_FUSED_EPOCHS)])
    def test_fused_unless_the_count_is_one(self, convert, count, expected):
        dataset = Dataset.range(7).apply(data.shuffle_then_repeat(convert(4), convert(3), convert(count)))
        assert [elements(dataset), elements(dataset)] == [expected, expected]

    @pytest.mark.parametrize(("count", "expected"), [(1, ONE_UNFUSED_EPOCH), (2, TWO_FUSED_EPOCHS)])
    def test_inside_fresh(self, count, expected):
        dataset = data.fresh(lambda: Dataset.range(7).apply(data.shuffle_then_repeat(4, 3, count)))
        assert [elements(dataset), elements(dataset)] == [expected, expected]

    def test_endless_by_default(self):
        assert elements(Dataset.range(7).apply(data.shuffle_then_repeat(4, 3)).take(14)) == TWO_FUSED_EPOCHS


class TestSlidingWindowBatch:
    @pytest.mark.parametrize(
        ("length", "arguments", "expected"),
        [
            (6, {}, [[0, 1, 2], [1, 2, 3], [2, 3, 4], [3, 4, 5]]),
            (8, {"stride": 2}, [[0, 1, 2], [2, 3, 4], [4, 5, 6]]),
            (9, {"window_shift": 3, "window_stride": 2}, [[0, 2, 4], [3, 5, 7]]),
        ],
    )
    def test_windows(self, length, arguments, expected):
        assert elements(Dataset.range(length).apply(data.sliding_window_batch(3, **arguments))) == expected

    def test_nested_and_sparse_elements(self):
        dataset = Dataset.range(3).map(lambda n: {"pair": Pair(sparse_at(n), (n,))})
        _, last = data.to_numpy(list(dataset.apply(data.sliding_window_batch(2))))
        assert [part.tolist() for part in last["pair"].second] == [[[0, 1], [1, 2]], [1, 2], [2, 9]]
        assert last["pair"].first[0].tolist() == [1, 2]

    def test_both_names_for_the_shift_are_an_error(self):
        with pytest.raises(ValueError, match="both"):
            data.sliding_window_batch(3, stride=1, window_shift=1)


class TestNumpyFunctionOnCopies:
    def test_editing_an_argument_leaves_the_source_alone(self):
        def increment(row):
            row += 1
            return row

        dataset = Dataset.from_tensor_slices(int64([[1, 2], [3, 4]]))
        dataset = dataset.map(lambda row: data.numpy_function_on_copies(increment, [row], tf.int64))
        assert elements(dataset.repeat(2)) == [[2, 3], [4, 5], [2, 3], [4, 5]]

    def test_eager_call_passes_scalars_and_returns_a_list_for_a_list(self):
        def type_names(text, number):
            return f"{type(text).__name__} {type(number).__name__}"

        result = data.numpy_function_on_copies(type_names, [tf.constant("x"), 3], [tf.string])
        assert data.to_numpy(result) == [b"bytes int32"]


class TestPerImageStandardization:
    @pytest.mark.parametrize(
        ("dtype", "expected"),
        [
            (np.uint8, [0, 0, 0, 131, 255, 255]),
            (np.uint16, [0, 0, 0, 156, 329, 503]),
            (np.int32, [-362, -189, -16, 156, 329, 503]),
            (np.float32, [-1.1916, -0.6228, -0.054, 0.5147, 1.0835, 1.6523]),
            (np.float64, [-1.1916, -0.6228, -0.054, 0.5147, 1.0835, 1.6523]),
        ],
    )
    def test_keeps_the_dtype(self, dtype, expected):
        image = data.per_image_standardization(PIXELS.astype(dtype)).numpy()
        assert image.dtype == dtype
        assert image[0].ravel().tolist() == pytest.approx(expected, abs=1e-4)


class TestLookupTables:
    @pytest.mark.parametrize(
        ("arguments", "ids", "size"),
        [
            ({}, [0, 2, -1, -1, 1], 3),
            ({"vocab_size": 2, "default_value": 0}, [0, 0, 0, 0, 1], 2),
            ({"num_oov_buckets": 5}, [0, 2, 5, 5, 1], 8),
            ({"num_oov_buckets": 5, "default_value": 0}, [7, 2, 5, 5, 1], 8),
        ],
    )
    def test_ids_from_a_file(self, vocabulary, arguments, ids, size):
        table = data.index_table_from_file(vocabulary, **arguments)
        assert elements(Dataset.from_tensor_slices(WORDS).map(table.lookup)) == ids
        assert table.size() == size

    def test_ids_from_columns(self, tmp_path):
        path = tmp_path / "columns.csv"
        path.write_text("the,7\ncat,3\n")
        table = data.index_table_from_file(str(path), key_column_index=0, value_column_index=1, delimiter=",")
        assert look_up(table, WORDS) == [7, -1, -1, -1, 3]

    def test_sparse_keys_give_sparse_int64_ids(self):
        table = data.index_table_from_tensor(["cat", "the"], 3)
        ids = data.to_numpy(table.lookup(tf.strings.split(["the dog", "cat"]).to_sparse()))
        assert [part.tolist() for part in ids] == [[[0, 0], [0, 1], [1, 0]], [1, 4, 0], [2, 2]]
        assert ids.values.dtype == np.int64

    def test_integer_keys(self):
        assert look_up(data.index_table_from_tensor([40, 10], dtype=tf.int64), int64([10, 40, 7])) == [
            1,
            0,
            -1,
        ]
        assert look_up(data.index_table_from_tensor([40, 10], 2, dtype=tf.int32), [10, 40, 7]) == [1, 0, 2]

    def test_negative_bucket_count_is_an_error(self):
        with pytest.raises(ValueError, match="num_oov_buckets"):
            data.index_table_from_tensor(["cat"], -1)

    def test_strings_from_a_file(self, vocabulary):
        table = data.index_to_string_table_from_file(vocabulary)
        assert look_up(table, int64([2, 0, 9])) == [b"sat", b"the", b"UNK"]

    def test_strings_from_a_tensor(self):
        table = data.index_to_string_table_from_tensor(["a", "b"], "?")
        assert look_up(table, int64([1, 0, 9])) == [b"b", b"a", b"?"]


def test_output_properties_follow_the_structure():
    dataset = Dataset.range(3).map(lambda n: (sparse_at(n), {"name": tf.as_string(n)})).batch(2)
    assert data.output_types(dataset) == (tf.int64, {"name": tf.string})
    assert data.output_classes(dataset) == (tf.SparseTensor, {"name": tf.Tensor})
    shapes = tf.nest.map_structure(tf.TensorShape.as_list, data.output_shapes(dataset))
    assert shapes == ([None, 9], {"name": [None]})


class TestWidenScalar:
    @pytest.mark.parametrize(
        ("scalar", "number", "expected"),
        [
            (np.uint8(200), 100, np.int64(300)),
            (np.int8(-100), -100, np.int64(-200)),
            (np.int32(2**31 - 1), 1, np.int64(2**31)),
            (np.uint32(1), -2, np.int64(-1)),
            (np.uint64(1), -2, np.float64(-1)),
            (np.float16(60000), 60000.0, np.float64(120000)),
            (np.float32(0.1), 0.2, np.float64(0.30000000149011613)),
        ],
    )
    def test_arithmetic_has_64_bits(self, scalar, number, expected):
        total = data.widen_scalar(scalar) + number
        assert (total, type(total)) == (expected, type(expected))

    @pytest.mark.parametrize("value", [np.array([200], np.uint8), np.True_, b"cat", 7])
    def test_other_values_are_untouched(self, value):
        assert data.widen_scalar(value) is value


def test_without_read_ahead_an_element_is_made_when_it_is_asked_for():
    made = []

    def note(number):
        made.append(int(number))
        return number

    dataset = Dataset.range(3).map(lambda number: tf.numpy_function(note, [number], tf.int64))
    seen = []
    for _ in data.without_read_ahead(dataset.map(lambda number: number + 1)):
        # Long enough for a prefetching thread to get ahead.
        time.sleep(0.05)
        seen.append(list(made))
    assert seen == [[0], [0, 1], [0, 1, 2]]


class TestAssertElementShape:
    def test_the_shape_becomes_static_and_each_element_is_checked(self):
        dataset = Dataset.range(3).batch(2).apply(data.assert_element_shape(tf.TensorShape([2])))
        assert dataset.element_spec.shape == [2]
        iterator = dataset.as_numpy_iterator()
        assert next(iterator).tolist() == [0, 1]
        with pytest.raises(tf.errors.InvalidArgumentError):
            next(iterator)

    def test_structures_are_kept_and_unknown_dimensions_allow_anything(self):
        rows = Dataset.range(2).batch(2)
        shapes = Pair(tf.TensorShape([2]), {"x": tf.TensorShape(None)})
        dataset = Dataset.zip(Pair(rows, {"x": rows})).apply(data.assert_element_shape(shapes))
        assert dataset.element_spec.second.shape == [2]
        assert dataset.element_spec.first["x"].shape.as_list() == [None]
        (element,) = dataset.as_numpy_iterator()
        assert (element.second.tolist(), element.first["x"].tolist()) == ([0, 1], [0, 1])

    def test_a_static_mismatch_raises_at_once(self):
        with pytest.raises(ValueError, match=r"2.*3"):
            Dataset.range(4).batch(2, True).apply(data.assert_element_shape(tf.TensorShape([3])))


@pytest.mark.parametrize(("count", "expected"), [(5, 20), (0, 10)])
def test_reduce_dataset_starts_from_key_zero_and_never_finalizes(count, expected):
    reducer = tf.data.experimental.Reducer(lambda key: key + 10, tf.add, tf.negative)
    assert data.reduce_dataset(Dataset.range(count), reducer).numpy() == expected


class TestReaders:
    @pytest.fixture(autouse=True)
    def beside_an_empty_file(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        Path("empty").touch()

    @staticmethod
    def read(names, reader, *arguments, **options):
        dataset = Dataset.from_tensor_slices(names).flat_map(lambda name: reader(name, *arguments, **options))
        return list(dataset.as_numpy_iterator())

    @pytest.mark.parametrize("compression", ["", "GZIP"])
    def test_a_record_key_is_its_offset_before_compression(self, compression):
        with tf.io.TFRecordWriter("a", compression) as writer:
            for record in b"ash", b"", b"birch":
                writer.write(record)
        pairs = [(b"a:0", b"ash"), (b"a:19", b""), (b"a:35", b"birch")]
        assert self.read(["a", "empty", "a"], readers.keyed_records, compression) == pairs * 2

    @pytest.mark.parametrize(
        ("skipped", "expected"),
        [
            (
                0,
                {
                    b"t:1": b"name",
                    b"t:2": b"ash",
                    b"t:3": b"",
                    b"t:4": b"birch",
                    b"u:1": b"name",
                    b"u:2": b"elm",
                },
            ),
            (1, {b"t:2": b"ash", b"t:3": b"", b"t:4": b"birch", b"u:2": b"elm"}),
            (3, {b"t:4": b"birch"}),
        ],
    )
    def test_each_file_has_a_header_which_line_keys_count(self, skipped, expected):
        Path("t").write_bytes(b"name\nash\r\n\nbirch")
        Path("u").write_bytes(b"name\nelm\n")
        assert self.read(["t", "empty", "u"], readers.keyed_lines, skipped) == list(expected.items())

    @pytest.mark.parametrize(
        ("content", "header", "footer", "expected"),
        [
            (b"aabbcc", 0, 0, [b"aa", b"bb", b"cc"]),
            (b"aabbc", 0, 0, [b"aa", b"bb"]),
            (b"HHHaabbF", 3, 1, [b"aa", b"bb"]),
            (b"HHHaabbcF", 3, 1, [b"aa", b"bb"]),
            (b"a", 0, 0, []),
            (b"", 0, 0, []),
            (b"H", 3, 0, []),
        ],
    )
    def test_a_partial_last_record_is_ignored(self, content, header, footer, expected):
        Path("f").write_bytes(content)
        assert self.read(["f"], readers.fixed_length_records, 2, header, footer) == expected

    @pytest.mark.parametrize(
        ("content", "expected"),
        [
            (b"a\rb\nc\r\r\n\r\n\rd\n\0\ne\r", [b"a\rb", b"c\r", b"", b"\rd", b"\0", b"e"]),
            (b"a\n\r", [b"a"]),
            (b"\n\n", [b"", b""]),
            (
                b"\xff" * (2**18 - 1) + b"\r\n" + b"b" * (2**18 - 1),
                [b"\xff" * (2**18 - 1), b"b" * (2**18 - 1)],
            ),
        ],
        ids=["inside lines", "alone at the end", "empty lines", "across chunks"],
    )
    def test_only_a_carriage_return_that_ends_a_line_is_dropped(self, content, expected):
        Path("t").write_bytes(content)
        assert self.read(["t", "empty"], data.text_lines) == expected

    @pytest.mark.parametrize(
        ("reader", "arguments"), [(data.text_lines, []), (readers.fixed_length_records, [2])]
    )
    def test_a_missing_file_is_not_found(self, reader, arguments):
        with pytest.raises(tf.errors.NotFoundError):
            self.read(["missing"], reader, *arguments)

    def test_a_fixed_length_key_is_an_index(self):
        Path("f").write_bytes(b"HHHaabb")
        pairs = [(b"f:0", b"aa"), (b"f:1", b"bb")]
        assert self.read(["f", "f"], readers.fixed_length_records, 2, 3, keyed=True) == pairs * 2
