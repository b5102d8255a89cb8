"""Describe a TFRecord file."""

from collections.abc import Iterator
from pathlib import Path

from migrate_tfdata.inspect.description import Description, decoded, table
from migrate_tfdata.inspect.features import MAX_FEATURES, Survey, Tally
from migrate_tfdata.inspect.parse_spec import parsing_code
from migrate_tfdata.inspect.records import MAX_DECODED_BYTES, RecordReader, detect_compression
from migrate_tfdata.wording import counted


def describe_tfrecord(path: Path) -> Description | None:
    description, survey = Description(), Survey()
    with path.open("rb") as file:
        if (compression := detect_compression(file)) is None:
            return None
        reader = RecordReader(path, file, compression, description)
        for batch in reader.batches():
            survey.add(batch)

    kind = "SequenceExample" if survey.has_sequences else "Example"
    count = counted(reader.count, "intact record" if description.damage else "record")
    of_kind = f" of tf.train.{kind}" if 0 < survey.examples == reader.count else ""
    description.lines.append(f"{path}: TFRecord file{compression and f' ({compression})'}, {count}{of_kind}")
    if survey.others:
        failing = ", so the code below fails on them" if survey.examples else ""
        description.lines.append(
            f"neither Example nor SequenceExample: {counted(survey.others, 'record')}{failing}"
        )
    if reader.too_large:
        size = f"{MAX_DECODED_BYTES >> 20} MiB"
        description.lines.append(
            f"checked but not decoded, being over {size}: {counted(reader.too_large, 'record')}"
        )
    if survey.has_too_many_names:
        description.lines.append(f"only the first {MAX_FEATURES} feature names are shown")
    description.add_section(table(("feature", "type", "values", "records"), _rows(survey.features)))
    description.add_section(
        table(("feature list", "type", "values per step", "records", "steps"), _rows(survey.feature_lists))
    )
    if survey.features or survey.feature_lists:
        description.add_section(parsing_code(path, compression, survey))
    return description


def _rows(tallies: dict[bytes, Tally]) -> Iterator[list[str]]:
    for key, tally in sorted(tallies.items()):
        dtypes = " or ".join(sorted(tally.dtypes)) or "none"
        row = [decoded(key), dtypes, _span(tally.lengths), str(tally.records)]
        yield [*row, _span(tally.steps)] if tally.steps else row


def _span(span: tuple[int, ...]) -> str:
    return " to ".join(map(str, sorted(set(span)))) or "0"
