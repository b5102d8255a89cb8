"""Strings, CSV, raw bytes and examples."""

import numpy as np

from probes.probe import Probe, each

LINES = [b"a b  c ", b"", b" ", b"\ta,b,,c\r\n", "naïve Été İß".encode(), b"\xff\x00z", b"ABab"]
NUMBERS = [
    *("7", "+7", "-7", " 7", "7 ", "007", "7.0", "7.", ".5", "+.5", "1e3", "1E-50", "1e50", "0x1F", "", " "),
    *(
        "nan",
        "-NaN",
        "inf",
        "+Infinity",
        "infx",
        "1,000",
        "1_0",
        "7f",
        "--7",
        "- 7",
        "2147483648",
        "\t7\r\n",
        "-0",
    ),
    *(
        "0." + "1" * 28,
        "0." + "1" * 40,
        "0" * 40 + "7",
        "16777217",
        "9223372036854775808",
        "1e",
        "nan(1)",
        "0x1.8p1",
    ),
]
ROWS = [
    '1,"a,b",2.5',
    ",,",
    '1,"say ""hi""",2',
    " 1 , a , 2 ",
    '1,a"b,2',
    '1,"a" ,2',
    "1,a",
    "1,a,2,",
    "NA,NA,NA",
    '"1","","2"',
    "1,a,2\r",
    '1,"a\nb",2',
    "",
]
EXAMPLES = [
    b"",
    b"\n\x0d\n\x0b\n\x01a\x12\x06\x1a\x04\n\x02\x01\x02",  # a: two integers
    b"\n\x0c\n\x0a\n\x01a\x12\x05\x1a\x03\n\x01\x07",  # a: one integer
    b"\n\x09\n\x07\n\x01a\x12\x02\x1a\x00",  # a: an empty list of integers
    b"\n\x07\n\x05\n\x01a\x12\x00",  # a: no list at all
    b"\n\x0c\n\x0a\n\x01a\x12\x05\n\x03\n\x01x",  # a: a string
    b"\n\x0c\n\x0a\n\x01a\x12\x05\x1a\x03\n\x01\x07\n\x0c\n\x0a\n\x01a\x12\x05\x1a\x03\n\x01\x08",  # a, twice
    b"\n\x0c\n\x0a\n\x01a",  # cut short
]
SEQUENCES = [
    b"",
    b"\x12\x16\n\x14\n\x01a\x12\x0f\n\x05\x1a\x03\n\x01\x07\n\x06\x1a\x04\n\x02\x01\x02",  # rows of one and two
    b"\x12\x15\n\x13\n\x01a\x12\x0e\n\x05\x1a\x03\n\x01\x07\n\x05\x1a\x03\n\x01\x08",  # two rows of one
    b"\x12\x10\n\x0e\n\x01a\x12\x09\n\x05\x1a\x03\n\x01\x07\n\x00",  # a row with no list
    b"\x12\x07\n\x05\n\x01a\x12\x00",  # no rows
]
FEATURES = [
    "tf.FixedLenFeature([], tf.int64)",
    "tf.FixedLenFeature([], tf.int64, -1)",
    "tf.FixedLenFeature([2], tf.int64, [8, 9])",
    "tf.FixedLenFeature([0], tf.int64, [])",
    "tf.VarLenFeature(tf.int64)",
    "tf.FixedLenSequenceFeature([], tf.int64, True)",
    "tf.FixedLenSequenceFeature([2], tf.int64, True, 5)",
    "tf.SparseFeature('a', 'a', tf.int64, 9)",
]
SEQUENCE_FEATURES = [FEATURES[4], FEATURES[5], "tf.FixedLenSequenceFeature([], tf.int64)"]
VALUES = [
    np.float32([0, -0.0, 1.5, 1e-7, 123456.789, np.inf, np.nan]),
    np.float64([0.1, 1e100]),
    np.int32([-5, 12]),
    np.array([True, False]),
]

PROBES = [
    Probe("tf.string_to_number(text, dtype)", text=NUMBERS, dtype=["int32", "int64", "float32", "float64"]),
    Probe("tf.decode_csv(text, [[default]])", text=NUMBERS, default=[0, 0.0]),
    Probe(
        "tf.decode_csv(row, [[0], ['x'], [0.5]], use_quote_delim=quotes, na_value='NA')",
        row=ROWS,
        quotes=[True, False],
    ),
    Probe("tf.decode_csv(row, [[0], [0.5]], select_cols=[0, 2])", row=ROWS),
    Probe(
        "tf.string_split(lines, separator, skip)",
        lines=[LINES, []],
        separator=[" ", "", ", ", "ab"],
        skip=[True, False],
    ),
    Probe(
        "tf.strings.split(lines, separator, most)",
        lines=[LINES, "a b"],
        separator=[None, "", " ", ",,"],
        most=[-1, 0, 1],
    ),
    Probe("tf.strings.split([line], separator, most)", line=LINES, separator=[None, "", " "], most=[-1, 1]),
    Probe("tf.strings.split(lines, result_type='RaggedTensor')", lines=[LINES, "a b", [["a b"], [""]]]),
    *each("strip lower upper length bytes_split", "tf.strings.OP(lines)", lines=[LINES, LINES[0], []]),
    Probe("tf.strings.length(lines, unit='UTF8_CHAR')", lines=[LINES]),
    Probe(
        "tf.strings.substr(line, start, length, unit=unit)",
        line=[LINES[1], LINES[4]],
        start=[0, 3, -2, 99],
        length=[-1, 0, 2, 99],
        unit=["BYTE", "UTF8_CHAR"],
    ),
    Probe(
        "tf.regex_replace(lines, pattern, rewrite, everywhere)",
        lines=[LINES],
        pattern=["", r"\s+", r"(\w)", r"\p{Lu}", "^|$", r"\b", "[^a-z]", "."],
        rewrite=[r"<\0>"],
        everywhere=[True, False],
    ),
    Probe(
        "tf.strings.regex_full_match(lines, pattern)",
        lines=[LINES],
        pattern=["", ".*", r"(?i)ab+.*", r"[\w ]+"],
    ),
    *each(
        "string_to_hash_bucket string_to_hash_bucket_fast",
        "tf.OP(lines, buckets)",
        lines=[[*LINES, b"x" * 200]],
        buckets=[1, 1000, 2**40],
    ),
    Probe("tf.string_to_hash_bucket_strong(lines, 1000, [1, 2])", lines=[LINES]),
    Probe("tf.fingerprint(lines)", lines=[LINES]),
    Probe(
        "tf.reduce_join(words, axis, keep, '-')",
        words=[[["a", "b"], ["", "d"]]],
        axis=[None, 0, -1, [1, 0], []],
        keep=[False, True],
    ),
    Probe("tf.string_join([lines, 'x'], '/')", lines=[LINES]),
    Probe("tf.as_string(values)", values=VALUES),
    Probe(
        "tf.as_string(values, precision, scientific, shortest)",
        values=VALUES[:2],
        precision=[-1, 2],
        scientific=[False, True],
        shortest=[False, True],
    ),
    Probe("tf.as_string(values, width=6, fill=fill)", values=VALUES[:3], fill=["", "0", " "]),
    Probe(
        "tf.strings.format('{}', tf.constant(values))",
        values=[*VALUES, LINES, "word", np.arange(40).reshape(4, 10)],
    ),
    *each(
        "unicode_decode unicode_split",
        "tf.strings.OP(lines, 'UTF-8', errors)",
        lines=[LINES, LINES[4]],
        errors=["replace", "ignore", "strict"],
    ),
    Probe("tf.strings.unicode_transcode(lines, 'UTF-8', 'UTF-16-BE')", lines=[LINES]),
    Probe("tf.strings.unicode_encode(points, 'UTF-8')", points=[[72, 0, 0x1F600, 0xD800, 0xFFFE, 0x110000]]),
    Probe("tf.strings.unicode_script(points)", points=[[32, 65, 0x4E2D, 0x1F600, 0x0410]]),
    Probe(
        "tf.strings.ngrams(words, width, pad_values=pad)",
        words=[["a", "b", "c"]],
        width=[1, 2, 4],
        pad=[None, "_"],
    ),
    Probe("tf.encode_base64(lines, pad)", lines=[LINES], pad=[False, True]),
    Probe("tf.decode_base64(text)", text=["YQ", "YQ==", "YQ=", "+/+/", "-_-_", ""]),
    Probe(
        "tf.decode_raw(data, dtype, little)",
        data=[b"", b"\x01\x02\x03\x04\x05\x06\x07\x08", b"\x01\x02\x03", [b"\x01\x00\x00\x00"] * 2],
        dtype=["uint8", "int16", "float16", "float32", "int64", "complex64"],
        little=[True, False],
    ),
    Probe("tf.io.parse_tensor(tf.io.serialize_tensor(values), values.dtype)", values=VALUES),
    Probe("tf.io.serialize_tensor(values)", values=[*VALUES, LINES]),
    Probe(
        "tf.decode_json_example(text)",
        text=['{"features": {"feature": {"a": {"int64List": {"value": [1]}}}}}', "{}"],
    ),
    *(Probe(f"tf.parse_single_example(record, {{'a': {one}}})", record=EXAMPLES) for one in FEATURES),
    *(
        Probe(
            f"tf.parse_example(records, {{'a': {one}}})", records=[*([one] for one in EXAMPLES), EXAMPLES[:5]]
        )
        for one in FEATURES
    ),
    *(
        Probe(f"tf.parse_single_sequence_example(record, None, {{'a': {one}}})", record=SEQUENCES)
        for one in SEQUENCE_FEATURES
    ),
    *(
        Probe(
            f"tf.io.parse_sequence_example(records, None, {{'a': {one}}})",
            records=[*([one] for one in SEQUENCES), SEQUENCES[::2]],
        )
        for one in SEQUENCE_FEATURES
    ),
    *(
        Probe(f"tf.parse_single_sequence_example(record, {{'a': {one}}})", record=EXAMPLES)
        for one in (FEATURES[1], FEATURES[4])
    ),
]
