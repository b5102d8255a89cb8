import tensorflow as tf
import tensorflow.contrib.slim as slim
from tensorflow.contrib import cudnn_rnn, tensor_forest
from tensorflow.examples.tutorials.mnist import input_data
from tensorflow.python.keras.applications import vgg16

print(sum(range(4)))
