"""tf.contrib.data, tf.contrib.lookup, and the parts of tf.data.experimental that changed."""

from migrate_tfdata.edits.spans import Edit, Part, Span
from migrate_tfdata.rules.names.reference import NOT_CONSTANT, Reference, method_span, rule

_METHODS = {"dense_to_sparse_batch": "sparse_batch", "enumerate_dataset": "enumerate"}


def _in_both(names: str) -> str:
    return " ".join(f"contrib.data.{name} data.experimental.{name}" for name in names.split())


def _as_methods(reference: Reference, *parts: Part) -> list[Edit]:
    """Write `dataset.method(...)` for `dataset.apply(transformation(...))`."""
    if outer := reference.applied_by():
        return [reference.draft.text.edit(method_span(reference.draft, outer), *parts)]
    return reference.replaced("(lambda dataset: dataset.", *parts, ")")


def _own_arguments(reference: Reference) -> Span:
    """The call's parentheses and what is between them."""
    text = reference.draft.text
    return Span(text.span(reference.call.func).end, text.span(reference.call).end)


def _experimental(reference: Reference) -> list[Edit]:
    return reference.renamed(reference.name.replace("contrib.data.", "data.experimental."))


@rule(
    """bucket_by_sequence_length dense_to_sparse_batch enumerate_dataset group_by_window ignore_errors scan
    unbatch unique""",
    "contrib.data.",
)
def same_method(reference: Reference) -> list[Edit]:
    if reference.has_unknown_arguments or not reference.applied_by():
        return _experimental(reference)
    name = reference.name.rpartition(".")[2]
    return _as_methods(reference, _METHODS.get(name, name), _own_arguments(reference))


@rule("batch_and_drop_remainder padded_batch_and_drop_remainder", "contrib.data.")
def batch_and_drop_remainder(reference: Reference) -> list[Edit]:
    method = "padded_batch" if "padded" in reference.name else "batch"
    arguments = reference.listed("batch_size", padded_shapes="padded_shapes", padding_values="padding_values")
    return _as_methods(reference, f"{method}(", *arguments, ", drop_remainder=True)")


@rule("contrib.data.map_and_batch")
def map_and_batch(reference: Reference) -> list[Edit]:
    if reference.has_unknown_arguments or not reference.applied_by():
        return _experimental(reference)
    calls = reference.given.get("num_parallel_calls", reference.spell("data.AUTOTUNE"))
    batch = reference.listed("batch_size", drop_remainder="drop_remainder")
    return _as_methods(
        reference,
        "map(",
        reference.given["map_func"],
        ", num_parallel_calls=",
        calls,
        ").batch(",
        *batch,
        ")",
    )


@rule("parallel_interleave sloppy_interleave", "contrib.data.")
def interleave(reference: Reference) -> list[Edit]:
    """With longer blocks, `interleave` takes inputs of uneven length in another order."""
    is_sloppy = "sloppy_" in reference.name or reference.constant("sloppy") is True
    is_plain = reference.constant("block_length", 1) == 1 and reference.constant("sloppy") is not NOT_CONSTANT
    if not is_sloppy and not (is_plain and reference.applied_by()):
        return _experimental(reference)
    arguments = reference.listed("map_func", cycle_length="cycle_length", block_length="block_length")
    options = f", num_parallel_calls={reference.spell('data.AUTOTUNE')}, deterministic={not is_sloppy})"
    return _as_methods(reference, "interleave(", *arguments, options)


@rule("assert_element_shape reduce_dataset sliding_window_batch", "contrib.data.")
def same_helper(reference: Reference) -> list[Edit]:
    return reference.spelled(reference.helper(reference.name.rpartition(".")[2]))


@rule(_in_both("shuffle_and_repeat"))
def shuffle_and_repeat(reference: Reference) -> list[Edit]:
    if reference.has_unknown_arguments or reference.constant("seed") is not None:
        return reference.spelled(reference.helper("shuffle_and_repeat"))
    if reference.name.startswith("data."):
        return _experimental(reference)
    return _as_methods(
        reference, "shuffle(", *reference.listed("buffer_size"), ").repeat(", *reference.listed("count"), ")"
    )


@rule(_in_both("rejection_resample"))
def rejection_resample(reference: Reference) -> list[Edit]:
    reason = "`rejection_resample` ends earlier in TF2, and so yields fewer elements"
    raise reference.refusal(reason)


@rule(_in_both("make_batched_features_dataset make_csv_dataset"))
def make_dataset(reference: Reference) -> list[Edit]:
    is_seeded = reference.constant("shuffle", True) and reference.constant("shuffle_seed") is not None
    if is_seeded and reference.constant("num_epochs") != 1:
        reason = "with `shuffle_seed` and more than one epoch, TF2 yields the rows in another order"
        raise reference.refusal(reason)
    return _experimental(reference)


@rule("feature_column.make_parse_example_spec")
def parse_example_spec(reference: Reference) -> list[Edit]:
    """TF2's function refuses the older kinds of column, which only graph code makes."""
    if reference.draft.module.runs_beside_a_model:
        return reference.kept()
    return reference.renamed(reference.name)


@rule("data.Dataset.from_sparse_tensor_slices")
def sparse_tensor_slices(reference: Reference) -> list[Edit]:
    """Each element is the three parts of a row, not a sparse tensor."""
    parts = ".map(lambda row: (row.indices, row.values, row.dense_shape))"
    return reference.renamed("data.Dataset.from_tensor_slices") + reference.replaced(reference.call, parts)


@rule("get_output_classes get_output_shapes get_output_types", "data.")
def output_structure(reference: Reference) -> list[Edit]:
    return reference.spelled(reference.helper(reference.name.removeprefix("data.get_")))


@rule(
    """index_table_from_file index_table_from_tensor index_to_string_table_from_file
    index_to_string_table_from_tensor string_to_index_table_from_file string_to_index_table_from_tensor""",
    "contrib.lookup.",
)
def lookup_table(reference: Reference) -> list[Edit]:
    if "hasher_spec" in reference.given:
        raise reference.refusal("TF2 tables have no `hasher_spec`")
    name = reference.name.rpartition(".")[2].removeprefix("string_to_")
    if name == "index_table_from_file" and reference.given.keys() <= {"vocabulary_file", "default_value"}:
        table, reader, column, string, int64 = map(
            reference.spell,
            (
                "lookup.StaticHashTable",
                "lookup.TextFileInitializer",
                "lookup.TextFileIndex",
                "string",
                "int64",
            ),
        )
        inner = f"\n{reference.draft.indent_of(reference.call)}{reference.draft.indent_unit}"
        columns = f"{string}, {column}.WHOLE_LINE, {int64}, {column}.LINE_NUMBER"
        default = reference.given.get("default_value", "-1")
        path = reference.given["vocabulary_file"]
        deeper = inner + reference.draft.indent_unit
        return reference.replaced(
            f"{table}({inner}{reader}({deeper}", path, f", {columns}),{inner}default_value=", default, ")"
        )
    # The private functions behind these have another name for their first parameter.
    renamed = [
        reference.draft.text.edit(keyword, "mapping=", keyword.value)
        for keyword in reference.call.keywords
        if keyword.arg == "vocabulary_list"
    ]
    return reference.spelled(reference.helper(name)) + renamed
