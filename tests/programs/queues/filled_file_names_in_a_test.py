"""A test fills a queue with one file name, and reads it to its end."""
import unittest

import tensorflow as tf


def read_line(filename_queue):
    key, line = tf.TextLineReader().read(filename_queue)
    return key, tf.strings.length(line)


class ReaderTest(tf.test.TestCase):
    def test_lines(self):
        filename = "two_lines.txt"
        with open(filename, "w") as out:
            out.write("one\nthree\n")
        with self.test_session() as sess:
            q = tf.FIFOQueue(99, [tf.string], shapes=())
            q.enqueue([filename]).run()
            q.close().run()
            key, length = read_line(q)
            for _ in range(2):
                print(*sess.run([key, length]))
            with self.assertRaises(tf.errors.OutOfRangeError):
                sess.run([key, length])


result = unittest.TestResult()
ReaderTest("test_lines").run(result)
print(result.errors, result.failures)
