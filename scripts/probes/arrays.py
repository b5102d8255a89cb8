"""Arithmetic, shapes, sparse and ragged tensors."""

import numpy as np

from probes.probe import Probe, Unsized, each

FLOATS = np.float32([0, -0.0, 0.5, 1.5, 2.5, -0.5, -2.5, 1, -1, 1e-20, 7, 30, -30, 200])
SPECIAL = np.float32([np.inf, -np.inf, np.nan])
INTEGERS = np.int32([0, 1, -1, 2, -2, 3, -3, 7, -7, 8, 30, -30, 5, 100])
NUMBERS = [FLOATS, SPECIAL, FLOATS.astype("float64"), INTEGERS, np.abs(INTEGERS).astype("uint8")]
MATRIX = np.float32([[3, 1, 3, 0], [2, 2, -1, 2], [0, 0, 0, 0]])
MATRICES = [MATRIX, MATRIX.astype("int32"), Unsized(MATRIX), MATRIX[:0]]
SPARSE = "tf.SparseTensor([[0, 1], [0, 3], [2, 0]], values, [4, 5])"
UNORDERED = "tf.SparseTensor([[2, 0], [0, 3], [0, 1]], values, [4, 5])"
SPARSE_VALUES = [np.int64([1, 0, 3]), np.float32([-1, 2, 0.5])]
RAGGED = "tf.ragged.constant([[3, 1, 4], [], [5, 9], [2]])"
IDS = np.int32([0, 0, 3])

PROBES = [
    *each(
        """abs sign round rint floor ceil sqrt rsqrt square exp expm1 log log1p sigmoid log_sigmoid tanh sin cos
        atan acos asin erf lgamma reciprocal negative is_nan is_finite cumsum cumprod nn.relu nn.relu6 nn.elu
        nn.selu nn.softplus nn.softsign nn.leaky_relu nn.softmax nn.log_softmax nn.l2_normalize norm
        reduce_sum reduce_mean reduce_prod reduce_logsumexp math.reduce_std math.reduce_variance count_nonzero
        unique unique_with_counts zeros_like ones_like""",
        "tf.OP(x)",
        x=NUMBERS,
    ),
    *each(
        "sort argsort argmax argmin reduce_max reduce_min",
        "tf.OP(x)",
        x=[FLOATS, INTEGERS, NUMBERS[4], np.zeros(70, "float32")],
    ),
    *each(
        """add subtract multiply div divide truediv floordiv floor_div mod floormod truncatediv truncatemod
        realdiv div_no_nan pow maximum minimum squared_difference atan2 math.xlogy math.xdivy equal less""",
        "tf.OP(x, tf.cast(y, x.dtype))",
        x=[FLOATS, INTEGERS, NUMBERS[4]],
        y=[2, 0],
    ),
    *each(
        "/ // % * - **",
        "tf.constant(x) OP y",
        x=[FLOATS, INTEGERS, NUMBERS[4]],
        y=[2, 2.0, -3, np.float64(3), np.int64(3)],
    ),
    *each("/ // % -", "y OP tf.constant(x)", x=[FLOATS[2:], INTEGERS[1:]], y=[7, 7.0]),
    *each(
        "cast saturate_cast",
        "tf.OP(x, dtype)",
        x=[np.abs(FLOATS[:-1]), np.abs(INTEGERS), FLOATS > 0],
        dtype=["uint8", "int32", "int64", "float16", "bfloat16", "bool"],
    ),
    Probe(
        "tf.saturate_cast(x, dtype)",
        x=[np.float32([-1e20, -300, 300, 1e20]), np.int64([-(2**40), 2**40])],
        dtype=["uint8", "int8", "int16", "float16"],
    ),
    *each(
        "constant convert_to_tensor",
        "tf.OP(x)",
        x=[
            1,
            2**31,
            1.0,
            [1, 2.5],
            [],
            [True, 2],
            1e50,
            [np.float64(1), 2],
            [np.int64(1), 2],
            [np.float32(1), 2.5],
            [np.uint8(1), 300],
            [np.zeros(2), [1, 2]],
            np.array(["a"]),
            range(3),
            [np.int32(1), np.int64(2)],
            [np.float64(1)],
            [np.float32(1), np.float64(2)],
            [np.zeros(2, "int64"), np.zeros(2, "int32")],
        ],
    ),
    Probe(
        "tf.constant(x, dtype)",
        x=[1, 1.5, 2.0, True, np.float64([1.5]), np.int64([3]), [1, 0]],
        dtype=["int32", "float32", "bool", "uint8"],
    ),
    Probe("tf.constant(x, shape=shape)", x=[7, [7], [1, 2], [1, 2, 3, 4], []], shape=[[4], [2, 2]]),
    Probe(
        "tf.range(*limits)",
        limits=[(5,), (5, 0, -2), (0, 1, 0.1), (0, 0.3, 0.1), (1, 1), (3, 1), (0, 100, 0.01), (0.0, 2)],
    ),
    Probe(
        "tf.range(0, limit, dtype=dtype)", limit=[3, 2.5, np.int64(3)], dtype=["int32", "int64", "float32"]
    ),
    *each("linspace lin_space", "tf.OP(*limits)", limits=[(0.0, 1.0, 7), (0.1, 0.9, 1), (5.0, -5.0, 2)]),
    Probe(
        "tf.cast(tf.linspace(0.0, stop, count), tf.int32)",
        stop=[9.0, 29.0, 63.0, 99.0, 255.0],
        count=[4, 10, 16, 30, 50],
    ),
    Probe("tf.cast(tf.range(0.0, 30.0, step), tf.int32)", step=[0.1, 0.2, 0.3, 0.7]),
    Probe("tf.clip_by_value(x, low, high)", x=[FLOATS, INTEGERS], low=[0, 5], high=[3]),
    Probe("tf.clip_by_norm(x, 2.0, axes)", x=[MATRIX], axes=[None, [1]]),
    *each(
        "reduce_sum reduce_mean reduce_max reduce_prod argmax argmin",
        "tf.OP(x, axis)",
        x=MATRICES,
        axis=[0, -1],
    ),
    Probe(
        "tuple(tf.nn.top_k(x, k, ordered))",
        x=[MATRIX, np.float32(np.arange(60) % 4)],
        k=[1, 3, 4],
        ordered=[True, False],
    ),
    *each("sort argsort", "tf.OP(x, axis, 'DESCENDING')", x=MATRICES[:3], axis=[0, -1]),
    Probe("tf.nn.in_top_k(x, [2, 0, 3], k)", x=[MATRIX], k=[1, 2]),
    Probe("tuple(tf.nn.moments(tf.constant(x), axes))", x=[MATRIX], axes=[[0], [0, 1]]),
    Probe("tf.one_hot(x, 3, on, off)", x=[INTEGERS, NUMBERS[4], 1], on=[None, 5], off=[None, -1]),
    Probe("tf.sequence_mask(x, length)", x=[[0, 2, -1], [[1], [3]], 2, [0], [1.5]], length=[None, 2]),
    Probe(
        "tf.bincount(x, minlength=least, maxlength=most)",
        x=[IDS, IDS[:0], IDS[None]],
        least=[None, 6],
        most=[None, 2],
    ),
    Probe("tf.bincount(x, weights)", x=[IDS], weights=SPARSE_VALUES),
    Probe("tf.histogram_fixed_width(x, [0.0, 7.0], bins)", x=[FLOATS], bins=[7, 14]),
    Probe("tf.histogram_fixed_width_bins(x, [0.0, 7.0], bins)", x=[FLOATS], bins=[7, 14]),
    Probe("tf.searchsorted([0.0, 1, 1, 7], x, side)", x=[FLOATS], side=["left", "right"]),
    Probe("tf.confusion_matrix(x, x[::-1], classes)", x=[IDS], classes=[None, 5]),
    *each(
        "segment_sum segment_mean segment_max segment_min segment_prod",
        "tf.OP(x, ids)",
        x=MATRICES[:2],
        ids=[IDS],
    ),
    *each(
        "sum mean max min prod sqrt_n",
        "tf.unsorted_segment_OP(x, ids, 5)",
        x=MATRICES[:2],
        ids=[IDS, [1, -1, 1]],
    ),
    Probe(
        "tf.pad(x, [[1, 0], [2, 1]], mode, constant_values=4)",
        x=MATRICES[:3],
        mode=["CONSTANT", "reflect", "SYMMETRIC"],
    ),
    Probe(
        "tf.gather(x, indices, axis=axis)",
        x=MATRICES[:1],
        indices=[1, [], [[2], [0]], [-1], [9]],
        axis=[0, -1],
    ),
    Probe("tf.gather(x, [[1], [0], [3]], batch_dims=1)", x=MATRICES[:3]),
    Probe("tf.batch_gather(x, [[1], [0], [3]])", x=MATRICES[:3]),
    Probe("tf.gather_nd(x, indices)", x=MATRICES[:1], indices=[[1], [[2, 1]], [[]]]),
    Probe("tf.scatter_nd([[1], [1], [3]], x, [5, 4])", x=MATRICES[:2]),
    Probe("tf.boolean_mask(x, mask)", x=MATRICES[:3], mask=[[True, False, True], [1, 0, 2], MATRIX > 1]),
    Probe("tf.where(mask, x, -x)", x=[MATRIX[:, :3]], mask=[[True, False, True], True]),
    Probe("tf.where(x)", x=[MATRIX, MATRIX > 1, True]),
    Probe(
        "tf.constant(x)[index]",
        x=[MATRIX],
        index=[-1, slice(9, None), slice(None, None, -2), (Ellipsis, None, 1), True, MATRIX > 1, np.int64(1)],
    ),
    Probe("tf.slice(x, [1, 1], size)", x=MATRICES[:3], size=[[-1, 2], [0, -1]]),
    Probe("tf.split(x, parts, 1)", x=MATRICES[:3], parts=[1, 2, [1, -1], [4, 0]]),
    Probe("tf.squeeze(x, axis)", x=[MATRIX[:1, :1], Unsized(MATRIX[:1])], axis=[None, 0, []]),
    *each(
        "stack concat",
        "tf.OP(x, 0)",
        x=[
            [MATRIX],
            [[1], [2.5]],
            [[], [1]],
            [MATRIX, MATRIX.astype("float64")],
            MATRIX,
            [[1], np.int64([2])],
        ],
    ),
    *each("unstack transpose shape size rank diag_part trace", "tf.OP(x)", x=[MATRIX[:, :3], 3.0]),
    Probe("tf.roll(x, shift, 1)", x=MATRICES, shift=[-5, 1]),
    Probe("tf.reverse_sequence(x, [0, 2, 4], 1)", x=MATRICES[:3]),
    Probe("tf.repeat(x, counts, axis)", x=MATRICES[:3], counts=[2, [0, 1, 2]], axis=[0, None]),
    Probe("tf.meshgrid([1, 2], [3, 4, 5], indexing=indexing)", indexing=["xy", "ij"]),
    Probe("tf.dynamic_partition(x, ids, 4)", x=MATRICES[:1], ids=[IDS]),
    Probe("tf.dynamic_stitch([ids, [1, 2, 0]], [x, -x])", x=MATRICES[:1], ids=[IDS]),
    Probe("tuple(tf.setdiff1d(x, [1, 7]))", x=[INTEGERS]),
    *each("intersection union difference", "tf.sets.OP(x, x[::-1])", x=MATRICES[1:2]),
    Probe("tf.nn.embedding_lookup([x, -x], [0, 1, 4], max_norm=norm)", x=MATRICES[:1], norm=[None, 1.0]),
    Probe("tf.map_fn(lambda row: row * 2, x)", x=MATRICES),
    Probe("tf.scan(lambda a, b: a + b, x, reverse=reverse)", x=MATRICES[:2], reverse=[False, True]),
    *each("foldl foldr", "tf.OP(lambda a, b: a - b, x)", x=MATRICES[:2]),
    Probe(
        "tf.case([(tf.constant(a), lambda: tf.constant(1)), (tf.constant(b), lambda: tf.constant(2))], lambda: tf.constant(3))",
        a=[False, True],
        b=[False, True],
    ),
    Probe("tf.case([(tf.constant(a), lambda: [tf.constant(1)])], lambda: [tf.constant(3)])", a=[False, True]),
    *(
        Probe(code.replace("SP", sparse), values=SPARSE_VALUES)
        for sparse in (SPARSE, UNORDERED)
        for code in (
            "tf.sparse_tensor_to_dense(SP, 9)",
            "tf.sparse_tensor_to_dense(SP, validate_indices=False)",
            "tf.sparse_reorder(SP)",
            "tf.sparse_reshape(SP, [-1, 2])",
            "tf.sparse_transpose(SP)",
            "tuple(tf.sparse_fill_empty_rows(SP, 8))",
            "tf.sparse_retain(SP, [True, False, True])",
            "tf.sparse_reset_shape(SP)",
            "tf.sparse_slice(SP, [0, 1], [9, 2])",
            "tf.sparse_split(sp_input=SP, num_split=2, axis=1)",
            "tf.sparse_reduce_sum(SP, 1)",
            "tf.sparse_reduce_max(SP, 1)",
            "tf.sparse_reduce_sum_sparse(SP, 0)",
            "tf.sparse_to_indicator(SP, 4)",
            "tf.sparse.expand_dims(SP, 1)",
            "tf.deserialize_many_sparse(tf.serialize_many_sparse(SP), values.dtype)",
        )
    ),
    Probe(f"tf.sparse_concat(1, [{SPARSE}, {SPARSE}])", values=SPARSE_VALUES),
    Probe(f"tf.sparse_add({SPARSE}, {SPARSE}, 3)", values=SPARSE_VALUES),
    Probe(f"tf.sparse_merge({SPARSE}, {SPARSE}, 5)", values=SPARSE_VALUES[:1]),
    Probe(
        f"tf.edit_distance({SPARSE}, tf.sparse_retain({SPARSE}, [True, False, False]))",
        values=SPARSE_VALUES[:1],
    ),
    *each(
        "cross cross_hashed",
        f"tf.sparse.OP([{SPARSE}, tf.constant([['a'], ['b'], ['c'], ['d']])])",
        values=SPARSE_VALUES[:1],
    ),
    Probe("tf.sparse.from_dense(x)", x=MATRICES),
    Probe("tf.sparse_to_dense(indices, [4], 5, -1, False)", indices=[1, [3, 1, 1]]),
    *each(
        "to_tensor() to_tensor(-1) to_sparse() row_lengths() value_rowids() bounding_shape() nrows() row_starts()",
        f"{RAGGED}.OP",
    ),
    *each("[:,:2] [:,-1:] [2] [::-1] [:,::2] *2 /2", f"{RAGGED}OP"),
    *each("reduce_sum reduce_mean reduce_max reduce_prod", f"tf.OP({RAGGED}, axis)", axis=[None, 0, 1]),
    *each("concat stack", f"tf.OP([{RAGGED}, {RAGGED}], axis)", axis=[0, 1]),
    Probe(f"tf.gather({RAGGED}, [3, 1, 0])"),
    Probe(f"tf.tile({RAGGED}, [2, 2])"),
    Probe(f"tf.ragged.boolean_mask({RAGGED}, {RAGGED} > 2)"),
    Probe("tf.RaggedTensor.from_tensor(x, padding=padding)", x=MATRICES, padding=[None, 0]),
    Probe("tf.RaggedTensor.from_value_rowids([1, 2, 3], ids)", ids=[IDS, [0, 0, 3]]),
    Probe("tf.ragged.range(x)", x=[[0, 3], [-1], [2.5]]),
    Probe("tf.ragged.constant(x)", x=[[[], []], [[1], [2.5]], [[[1]], []]]),
]
