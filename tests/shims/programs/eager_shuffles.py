"""With eager execution on, each loop builds its pipeline anew, and a shuffle is fused with its repeat."""

import tensorflow as tf

tf.enable_eager_execution()
Dataset = tf.data.Dataset


def show_twice(dataset):
    print([int(number) for number in dataset], [int(number) for number in dataset.make_one_shot_iterator()])


shuffled = Dataset.range(6).shuffle(4, seed=5)
show_twice(shuffled)
show_twice(shuffled.repeat(1))
show_twice(shuffled.repeat(2))
show_twice(shuffled.skip(0).repeat().take(14))
show_twice(shuffled.map(lambda number: number + 1).repeat(2))
show_twice(shuffled.take(2).concatenate(shuffled.skip(2)))
show_twice(shuffled.shuffle(3, seed=1).repeat(2))
show_twice(Dataset.range(6).apply(tf.contrib.data.shuffle_and_repeat(4, 2, seed=5)))

readings = iter(range(9))
show_twice(Dataset.from_generator(lambda: [next(readings)], tf.int64).cache())

with open("numbers.csv", "w") as file:
    file.write("n\n1\n2\n3\n4\n5\n")
rows = tf.data.experimental.make_csv_dataset("numbers.csv", 1, num_epochs=2, shuffle_seed=3)
show_twice(rows.map(lambda row: row["n"][0]))

tf.set_random_seed(7)
show_twice(Dataset.range(6).shuffle(6).repeat(2))
