"""Right migrations, in the styles that people write. The tests plant mistakes in their new sides."""

from pairs import Pair, drained

IMAGES = Pair(
    """
    pixels = np.random.RandomState(0).randint(0, 255, (10, 6, 6, 3)).astype(np.uint8)
    def prepare(image, label, weight):
        image = tf.image.resize_images(image, [4, 4])
        image = tf.image.random_flip_left_right(image)
        return tf.image.random_brightness(image, 20), label, weight
    dataset = tf.data.Dataset.from_tensor_slices((pixels, np.arange(10), np.arange(10) * 3))
    dataset = dataset.shuffle(8).map(prepare, num_parallel_calls=4).batch(4)
    iterator = dataset.make_initializable_iterator()
    images, labels, weights = iterator.get_next()
    brightness = tf.reduce_mean(images, [1, 2, 3])
    with tf.Session() as sess:
        for epoch in range(2):
            sess.run(iterator.initializer)
            try:
                while True:
                    print(sess.run([brightness, labels, weights]))
            except tf.errors.OutOfRangeError:
                pass
    """,
    """
    pixels = np.random.RandomState(0).randint(0, 255, (10, 6, 6, 3)).astype(np.uint8)
    def prepare(image, label, weight):
        image = tf.compat.v1.image.resize_images(image, [4, 4])
        image = tf.image.random_flip_left_right(image)
        return tf.image.random_brightness(image, 20), label, weight
    dataset = tf.data.Dataset.from_tensor_slices((pixels, np.arange(10), np.arange(10) * 3))
    dataset = dataset.shuffle(8).map(prepare, num_parallel_calls=tf.data.AUTOTUNE).batch(4)
    for epoch in range(2):
        for images, labels, weights in dataset:
            brightness = tf.reduce_mean(images, [1, 2, 3])
            print(brightness.numpy(), labels.numpy(), weights.numpy())
    """,
)

SEEDED_EPOCHS = Pair(
    """
    iterator = tf.data.Dataset.range(9).shuffle(9, seed=3).batch(3).make_initializable_iterator()
    batch = iterator.get_next()
    with tf.Session() as sess:
        for epoch in range(2):
            sess.run(iterator.initializer)
            for step in range(3):
                print(sess.run(batch))
    """,
    """
    dataset = None
    for epoch in range(2):
        dataset = tf.data.Dataset.range(9).shuffle(9, seed=3).batch(3)
        for batch in dataset.as_numpy_iterator():
            print(batch)
    """,
)

TWO_RUNS = Pair(
    """
    x, y = tf.data.Dataset.range(8).map(lambda n: (n, n + 100)).make_one_shot_iterator().get_next()
    with tf.Session() as sess:
        try:
            while True:
                print(sess.run(x))
                print(sess.run(y))
        except tf.errors.OutOfRangeError:
            pass
    """,
    """
    iterator = tf.data.Dataset.range(8).map(lambda n: (n, n + 100)).as_numpy_iterator()
    for x, y in iterator:
        print(x)
        x, y = next(iterator)
        print(y)
    """,
)

_MODEL = """
    w = tf.get_variable("w", [2, 1])
    loss = tf.reduce_mean((tf.matmul(x / 10, w) - y) ** 2)
    train = tf.train.GradientDescentOptimizer(0.01).minimize(loss)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
"""
_ROWS = "(np.arange(24, dtype='float32').reshape(12, 2), np.arange(12, dtype='float32')[:, None])"
GRAPH_MODEL = Pair(
    f"""
    x, y = tf.data.Dataset.from_tensor_slices({_ROWS}).batch(2).make_one_shot_iterator().get_next()
    {_MODEL}
        try:
            while True:
                sess.run(train)
        except tf.errors.OutOfRangeError:
            pass
    """,
    f"""
    dataset = tf.data.Dataset.from_tensor_slices({_ROWS}).batch(2)
    import compat_shims.v1 as tf
    from compat_shims import Inputs, batches
    inputs = Inputs(dataset.element_spec)
    x, y = inputs.tensors
    {_MODEL}
        for batch in batches(dataset):
            sess.run(train, inputs.feed(batch))
    """,
)

EAGER_MODEL = Pair(
    GRAPH_MODEL.old,
    f"""
    w = tf.Variable(tf.random.normal([2, 1]))
    for x, y in tf.data.Dataset.from_tensor_slices({_ROWS}).batch(2):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.matmul(x / 10, w) - y))
        w.assign_sub(0.01 * tape.gradient(loss, w))
        print(float(loss))
    """,
)

TRACED_MODEL = Pair(
    GRAPH_MODEL.old,
    f"""
    w = tf.Variable(tf.random.normal([2, 1]))
    @tf.function
    def step(x, y):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.matmul(x / 10, w) - y))
        w.assign_sub(0.01 * tape.gradient(loss, w))
    for x, y in tf.data.Dataset.from_tensor_slices({_ROWS}).batch(2):
        step(x, y)
    """,
)

FED_ARRAYS_MODEL = f"""
    x, y = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 1])
    {_MODEL}
        for rows, targets in zip(*(np.split(array, 6) for array in {_ROWS})):
            sess.run(train, {{x: rows, y: targets}})
    """

FED_MODEL = Pair(
    f"""
    batch = tf.data.Dataset.from_tensor_slices({_ROWS}).batch(2).make_one_shot_iterator().get_next()
    x, y = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 1])
    {_MODEL}
        for step in range(6):
            rows, targets = sess.run(batch)
            sess.run(train, {{x: rows - 1, y: targets}})
    """,
    f"""
    elements = tf.data.Dataset.from_tensor_slices({_ROWS}).batch(2).as_numpy_iterator()
    import compat_shims.v1 as tf
    from compat_shims import batches
    x, y = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 1])
    {_MODEL}
        for rows, targets in batches(elements):
            sess.run(train, {{x: rows - 1, y: targets}})
    """,
)

QUEUE = Pair(
    """
    number, = tf.train.slice_input_producer([tf.range(11)], num_epochs=2, shuffle=False)
    batch = tf.train.shuffle_batch([number * 2, number], 4, capacity=20, min_after_dequeue=8, num_threads=3)
    with tf.train.MonitoredSession() as sess:
        while True:
            print(sess.run(batch))
    """,
    """
    dataset = tf.data.Dataset.from_tensor_slices(tf.range(11)).repeat(2).map(lambda n: (n * 2, n))
    for batch in dataset.shuffle(20).batch(4, drop_remainder=True).as_numpy_iterator():
        print(batch)
    """,
)

TRACED_STEP = Pair(
    """
    total = tf.reduce_sum(tf.data.Dataset.range(9).batch(3).make_one_shot_iterator().get_next())
    with tf.Session() as sess:
        for step in range(3):
            print(sess.run(total))
    """,
    """
    @tf.function
    def step(iterator):
        return tf.reduce_sum(next(iterator))
    iterator = iter(tf.data.Dataset.range(9).batch(3))
    for _ in range(3):
        print(int(step(iterator)))
    """,
)

TRACED_LOOP = Pair(
    """
    total = tf.reduce_sum(tf.data.Dataset.range(9).batch(3).make_one_shot_iterator().get_next())
    with tf.Session() as sess:
        print(sum(sess.run(total) for step in range(3)))
    """,
    """
    @tf.function
    def add_up(dataset):
        total = tf.constant(0, tf.int64)
        for batch in dataset:
            total += tf.reduce_sum(batch)
        return total
    print(int(add_up(tf.data.Dataset.range(9).batch(3))))
    """,
)

_WORDS = 'tf.data.Dataset.from_tensor_slices(["a b", "c", "d e f"]).batch(2)'
SPARSE = Pair(
    drained(f"{_WORDS}.map(lambda s: {{'words': tf.string_split(s)}})").old,
    f"""
    from compat_shims.data import to_numpy
    dataset = {_WORDS}.map(lambda s: {{'words': tf.strings.split(s).to_sparse()}})
    for element in map(to_numpy, dataset):
        print(element)
    """,
)

RAGGED = drained("tf.data.Dataset.range(2, 5).map(lambda n: tf.ragged.range([n, 1]))")

LARGE = drained("tf.data.Dataset.range(2).map(lambda n: tf.one_hot(70001 + n, 300000))")

RANDOM_AFTER_THE_PIPELINE = Pair(
    """
    row = tf.data.Dataset.from_tensor_slices(tf.ones([4, 3])).make_one_shot_iterator().get_next()
    noisy = row * tf.random_uniform([3], 1, 2) + tf.random_uniform([3])
    with tf.Session() as sess:
        for step in range(4):
            print(sess.run(noisy))
    """,
    """
    for row in tf.data.Dataset.from_tensor_slices(tf.ones([4, 3])):
        print((row * tf.random.uniform([3], 1, 2) + tf.random.uniform([3])).numpy())
    """,
)

_KERAS_MODEL = """
    model = keras.Sequential([keras.layers.Dense(1, input_shape=(2,))])
    model.compile("sgd", "mse")
"""
KERAS_FIT = Pair(
    f"""
    keras = tf.keras
    dataset = tf.data.Dataset.from_tensor_slices({_ROWS}).batch(3).repeat()
    x, y = dataset.make_one_shot_iterator().get_next()
    {_KERAS_MODEL}
    model.fit(x / 10, y, epochs=2, steps_per_epoch=3, verbose=0)
    """,
    f"""
    import keras
    dataset = tf.data.Dataset.from_tensor_slices({_ROWS}).batch(3).repeat()
    {_KERAS_MODEL}
    model.fit(dataset.map(lambda x, y: (x / 10, y)), epochs=2, steps_per_epoch=3, verbose=0)
    """,
)

KERAS_GENERATOR = Pair(
    f"""
    keras = tf.keras
    batch = tf.data.Dataset.from_tensor_slices({_ROWS}).batch(3).repeat().make_one_shot_iterator().get_next()
    sess = tf.Session()
    def generate():
        while True:
            x, y = sess.run(batch)
            yield x / 10, y
    {_KERAS_MODEL}
    model.fit_generator(generate(), epochs=2, steps_per_epoch=3, verbose=0)
    """,
    f"""
    import tf_keras as keras
    def generate():
        for x, y in tf.data.Dataset.from_tensor_slices({_ROWS}).batch(3).repeat().as_numpy_iterator():
            yield x / 10, y
    {_KERAS_MODEL}
    model.fit(generate(), epochs=2, steps_per_epoch=3, verbose=0)
    """,
)

TWO_ITERATORS = Pair(
    """
    a = tf.data.Dataset.range(5).make_one_shot_iterator().get_next()
    b = tf.data.Dataset.range(10, 13).make_one_shot_iterator().get_next()
    total = a + b
    with tf.train.MonitoredSession() as sess:
        while True:
            print(sess.run(total))
    """,
    """
    for a, b in zip(tf.data.Dataset.range(5), tf.data.Dataset.range(10, 13)):
        print((a + b).numpy())
    """,
)

REPACKED = Pair(
    """
    a, b = tf.data.Dataset.range(3).map(lambda n: (n, n + 5)).make_one_shot_iterator().get_next()
    x, y = b, a
    with tf.Session() as sess:
        for step in range(3):
            print(sess.run([x, y]))
    """,
    """
    for x, y in tf.data.Dataset.range(3).map(lambda n: (n, n + 5)).map(lambda a, b: (b, a)):
        print(x.numpy(), y.numpy())
    """,
)

RUNNING_TOTAL = Pair(
    """
    number = tf.data.Dataset.range(9).make_one_shot_iterator().get_next()
    with tf.Session() as sess:
        print(sum(value for value in [sess.run(number) for _ in range(5)] if value != 2))
    """,
    """
    total = 0
    for step, number in enumerate(tf.data.Dataset.range(9)):
        if step == 5:
            break
        if number != 2:
            total += number
    print(total.numpy())
    """,
)
