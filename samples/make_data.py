"""Write the small data files that the samples and the test programs read.

Run it with TensorFlow 2. If the data changes, record the references again.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import tensorflow as tf

DATA = Path(__file__).parent / "data"
SHAPES = ["bar", "column", "square"]
SUBJECTS = ["the soup", "our waiter", "the bread", "dessert", "the little terrace", "this place"]
VERDICTS = [["cold", "slow", "too salty", "a letdown"], ["warm", "lovely", "worth the wait", "superb"]]
RARE_WORDS = {"terrace", "letdown", "superb"}
TOPICS = ["tides", "glaciers", "bees", "comets", "lichen", "volcanoes"]


def example(**features: bytes | float | list[int]) -> bytes:
    message = tf.train.Example()
    for name, value in features.items():
        feature = message.features.feature[name]
        if isinstance(value, bytes):
            feature.bytes_list.value.append(value)
        elif isinstance(value, float):
            feature.float_list.value.append(value)
        else:
            feature.int64_list.value.extend(value if isinstance(value, list) else [value])
    return message.SerializeToString(deterministic=True)


def write_records(name: str, records: Iterable[bytes], compression: str = "") -> None:
    with tf.io.TFRecordWriter(str(DATA / name), compression) as writer:
        for record in records:
            writer.write(record)


def write_lines(name: str, lines: Iterable[object]) -> None:
    (DATA / name).write_text("".join(f"{line}\n" for line in lines), newline="\n")


def shape_example(random: np.random.RandomState, number: int) -> bytes:
    """Return a bright shape on a dark, noisy 10 x 12 picture."""
    label = int(random.randint(len(SHAPES)))
    height, width = [(2, 7), (7, 2), (4, 4)][label]
    top, left = random.randint(10 - height), random.randint(12 - width)
    pixels = random.randint(0, 60, (10, 12, 3)).astype(np.uint8)
    pixels[top : top + height, left : left + width] = random.randint(150, 256, 3)
    name = f"{SHAPES[label]}_{number:02d}".encode()
    return example(image=tf.io.encode_png(pixels).numpy(), label=label, name=name)


def write_shapes(random: np.random.RandomState) -> None:
    shards = {"train-0": range(9), "train-1": range(9, 16), "valid": range(16, 21)}
    for shard, numbers in shards.items():
        write_records(f"shapes-{shard}.tfrecord", (shape_example(random, number) for number in numbers))


def write_reviews(random: np.random.RandomState) -> None:
    labels = random.randint(2, size=18)
    reviews = [
        " and ".join(
            f"{random.choice(SUBJECTS)} was {random.choice(VERDICTS[label])}"
            for _ in range(random.randint(1, 4))
        )
        for label in labels
    ]
    words = {word for review in reviews for word in review.split()} - RARE_WORDS
    write_lines("reviews.txt", reviews)
    write_lines("review_labels.txt", labels)
    write_lines("vocab.txt", ["<pad>", "<s>", "</s>", *sorted(words)])


def write_articles(random: np.random.RandomState) -> None:
    records = [
        example(
            id=100 + number,
            title=f"On {TOPICS[number % len(TOPICS)]}".encode(),
            score=random.randint(4, 21) / 4,
            tags=sorted(random.choice(8, random.randint(1, 5), replace=False).tolist()),
        )
        for number in range(11)
    ]
    write_records("articles.tfrecord", records)
    write_records("articles.tfrecord.gz", records, "GZIP")
    # The first sample has its data with it, so that it runs from any folder.
    write_records("../quickstart/articles.tfrecord", records)


def write_weather(random: np.random.RandomState) -> None:
    rows = (
        f"{day},{random.choice(['coast', 'hills', 'valley'])},{random.randint(-8, 50) / 2},"
        f"{'' if day % 7 == 0 else random.randint(30, 100)},{random.randint(2)}"
        for day in range(1, 21)
    )
    write_lines("weather.csv", ["day,station,temperature,humidity,rain", *rows])


def write_glyphs(random: np.random.RandomState) -> None:
    """Write fixed-length records: one label byte, then 4 x 4 pixels."""
    records = np.hstack([random.randint(10, size=(10, 1)), random.randint(256, size=(10, 16))])
    (DATA / "glyphs.bin").write_bytes(records.astype(np.uint8).tobytes())


def main() -> None:
    DATA.mkdir(exist_ok=True)
    writers = [write_shapes, write_reviews, write_articles, write_weather, write_glyphs]
    for seed, write in enumerate(writers):
        write(np.random.RandomState(seed))


if __name__ == "__main__":
    main()
