from reader import next


def show(sess):
    print(next.shape.as_list(), sess.run(next).tolist())
