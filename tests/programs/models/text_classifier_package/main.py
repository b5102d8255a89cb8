# looped
import tensorflow as tf

from sentiment import inputs
from sentiment.model import BagOfWords


def main(_):
    iterator = inputs.reviews(batch_size=8).make_initializable_iterator()
    words, labels = iterator.get_next()
    model = BagOfWords(words, labels, vocabulary_size=inputs.VOCABULARY_SIZE)
    with tf.Session() as sess:
        sess.run([tf.global_variables_initializer(), tf.tables_initializer()])
        for epoch in range(2):
            sess.run(iterator.initializer)
            print(epoch, model.train_epoch(sess))


if __name__ == "__main__":
    tf.app.run()
