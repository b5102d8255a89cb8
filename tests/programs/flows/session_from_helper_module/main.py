import tensorflow as tf

import tf_utils as U


def main():
    evens, restart_evens = U.make_initializable_iterator(tf.data.Dataset.range(0, 10, 2).batch(2))
    odds, restart_odds = U.make_initializable_iterator(tf.data.Dataset.range(1, 14, 2).batch(2))

    with U.make_session(num_threads=2) as sess:
        sess.run([restart_evens, restart_odds])
        print('evens', U.collect(sess, evens))
        print('odds negated', U.collect(sess, -odds))
        print('evens again', U.collect(sess, evens))
        sess.run(restart_evens)
        print('evens restarted', U.collect(sess, tensor=evens))


main()
