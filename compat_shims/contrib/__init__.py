"""What `tf.contrib` had and no maintained package has, with one module for each family."""
