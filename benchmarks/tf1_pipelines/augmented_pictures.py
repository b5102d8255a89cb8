import stopwatch
import tensorflow as tf


def load(name):
    image = tf.image.decode_jpeg(tf.read_file(name), channels=3)
    image = tf.image.random_flip_left_right(tf.random_crop(image, [224, 224, 3]))
    return tf.image.random_brightness(tf.image.convert_image_dtype(image, tf.float32), 0.2)


dataset = tf.data.Dataset.list_files("pictures/*.jpg").repeat()
dataset = dataset.map(load, num_parallel_calls=4).batch(32).prefetch(1)
images = dataset.make_one_shot_iterator().get_next()

with tf.Session() as sess:
    while True:
        batch = sess.run(images)
        stopwatch.count(len(batch))
