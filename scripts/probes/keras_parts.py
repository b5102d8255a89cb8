"""Layers, losses, initializers and the other parts of Keras, each by itself."""

from probes.probe import KERAS_IMPORTS, KerasProbe

LAYER = """
inputs = keras.Input(shape={shape})
model = keras.Model(inputs, keras.layers.{layer}(inputs))
state = np.random.RandomState(0)
model.set_weights([state.uniform(0.1, 0.6, weight.shape) for weight in model.get_weights()])
return model.predict(state.uniform(-3, 3, (2,) + {shape}), verbose=0)
"""
LAYERS = {
    (3, 2): """
        GRU(2); LSTM(2); SimpleRNN(2); GRU(2, reset_after=True); LSTM(2, "relu", "sigmoid", implementation=2)
        Bidirectional(keras.layers.GRU(2)); RNN(keras.layers.GRUCell(2))
        RNN([keras.layers.LSTMCell(2), keras.layers.LSTMCell(3)]); TimeDistributed(keras.layers.Dense(2))
        Conv1D(2, 2, padding="causal"); Conv1D(2, 2, 1, "same", "channels_last", 1, "relu"); SeparableConv1D(2, 2)
        LocallyConnected1D(2, 2); MaxPooling1D(); AveragePooling1D(padding="same"); GlobalAveragePooling1D()
        BatchNormalization(); PReLU(); LeakyReLU(); ELU(); ThresholdedReLU(); ReLU(2.0); Softmax(); Masking()
        Activation("hard_sigmoid"); Activation("selu"); Activation("softmax"); UpSampling1D(); ZeroPadding1D()
    """,
    (5, 5, 2): """
        Conv2D(2, 3, 2); Conv2DTranspose(2, 3, strides=2); SeparableConv2D(2, 3); DepthwiseConv2D(3)
        UpSampling2D(); UpSampling2D(interpolation="bilinear"); MaxPooling2D(padding="same"); Cropping2D(1)
        AveragePooling2D(padding="same"); Flatten("channels_first"); LocallyConnected2D(1, 2)
    """,
    (2, 3, 3, 1): "ConvLSTM2D(1, 2); Conv3D(1, 2, 2, 2); UpSampling3D()",
}
KERAS_1_LAYERS = {
    (3, 2): """
        Dense(output_dim=2, init="uniform", W_regularizer=None, bias=False); Dropout(p=0.5)
        LSTM(output_dim=2, inner_activation="sigmoid", dropout_W=0.1, consume_less="gpu")
        Convolution1D(nb_filter=2, filter_length=2, border_mode="same", subsample_length=2)
        MaxPooling1D(pool_length=2, stride=1); BatchNormalization(mode=0, beta_init="zero")
    """,
    (5, 5, 2): """
        Convolution2D(2, 3, 3, border_mode="same"); Conv2D(2, 3, 2, subsample=(2, 2), dim_ordering="tf")
        Convolution2D(nb_filter=2, nb_row=3, nb_col=1); Deconvolution2D(2, 3, 3); Conv2D(2, 3, (2, 2))
    """,
}
PAIR = """
true = keras.backend.constant([[0, 1, 0], [1, 0, 0], [0.5, 0.5, 0], [0, 0, 0]])
predicted = keras.backend.constant([[0.2, 0.5, 0.4], [0, 1, 0], [0.3, 0.3, 0.3], [0.9, 0.1, 2]])
return keras.backend.eval({code})
"""
LOSSES = """binary_crossentropy categorical_crossentropy categorical_hinge cosine_proximity hinge kld logcosh mae
    mape mse msle poisson squared_hinge"""
TENSOR_CODE = """
    keras.metrics.binary_accuracy(true, predicted); keras.metrics.categorical_accuracy(true, predicted)
    keras.metrics.top_k_categorical_accuracy(true, predicted, 1)
    keras.metrics.sparse_categorical_accuracy(true[:, :1], predicted)
    keras.losses.sparse_categorical_crossentropy(true[:, :1], predicted)
    keras.regularizers.l1()(predicted); keras.regularizers.l2(l=0.5)(predicted)
    keras.regularizers.l1_l2()(predicted); keras.constraints.max_norm(1)(predicted)
    keras.constraints.unit_norm()(predicted); keras.constraints.MinMaxNorm(1, 2, 0.5)(predicted)
    keras.backend.l2_normalize(predicted); keras.backend.batch_dot(true, predicted)
    keras.backend.batch_dot(keras.backend.stack([true] * 2), keras.backend.stack([predicted] * 2), [2, 2])
    keras.backend.sqrt(true - predicted); keras.backend.clip(predicted, 1, 0.5); keras.backend.std(predicted)
    keras.backend.switch(true[:, 0] > 0, true, predicted); keras.backend.relu(true - predicted, 0.1, 0.5)
    keras.backend.resize_images(predicted[None, :, :, None], 2, 2, "channels_last", "bilinear")
    keras.backend.random_uniform((2, 2), seed=3); keras.backend.random_normal((2, 2), seed=3)
    keras.backend.dropout(predicted, 0.5, seed=3); keras.backend.logsumexp(predicted)
    keras.layers.Dropout(0.5, seed=3)(predicted, training=True)
"""
INITIALIZERS = """RandomNormal RandomUniform TruncatedNormal VarianceScaling Orthogonal glorot_normal
    glorot_uniform he_normal he_uniform lecun_normal lecun_uniform normal uniform truncated_normal"""
WEIGHTS = """
model = keras.Sequential([keras.layers.Dense({size}, kernel_initializer={code}, input_shape=({size},))])
weights = model.get_weights()[0]
return {result}
"""
# Unseeded weights can be compared by their spread alone.
SPREAD = "int(round(np.log(weights.std()) * 2)), bool(weights.min() < 0)"
OPTIMIZER = """
model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones", input_shape=(2,))])
model.compile({code}, "mse")
for _ in range(4):
    model.train_on_batch(np.array([[1.0, 2], [3, -1]]), np.array([[9.0], [-4]]))
return [(weight - start) * 1000 for weight, start in zip(model.get_weights(), (1, 0))]
"""
OPTIMIZERS = """
    keras.optimizers.SGD(); keras.optimizers.RMSprop(); keras.optimizers.Adagrad(); keras.optimizers.Adadelta()
    keras.optimizers.Adam(); keras.optimizers.Adamax(); keras.optimizers.Nadam()
    "sgd"; "rmsprop"; "adagrad"; "adadelta"; "adam"; "adamax"; "nadam"
    keras.optimizers.SGD(0.02, 0.5, 0.1); keras.optimizers.SGD(lr=0.02, momentum=0.5, decay=0.1, nesterov=True)
    keras.optimizers.SGD(clipnorm=1.0); keras.optimizers.SGD(clipvalue=1.0); keras.optimizers.RMSprop(0.01, 0.5, 0.1)
    keras.optimizers.Adam(lr=0.1, epsilon=None, decay=0.1, amsgrad=True); keras.optimizers.Nadam(schedule_decay=0.1)
    tf.train.AdamOptimizer(0.1); keras.optimizers.adam(0.1)
"""
PLAIN_CODE = """
    keras.utils.to_categorical([[1], [0], [2]]); keras.utils.normalize(np.array([[3.0, 4], [0, 0]]))
    keras.preprocessing.sequence.pad_sequences([[1, 2, 3], [], [4]], 2)
    keras.preprocessing.sequence.skipgrams([1, 2, 3], 4, 1, 0, False)[0]
    keras.preprocessing.sequence.TimeseriesGenerator(np.arange(9), np.arange(9), 2, batch_size=3)[1]
    keras.preprocessing.text.text_to_word_sequence(text="It's a-b,  C")
    keras.preprocessing.text.hashing_trick("a b c", 50, "md5")
    keras.preprocessing.text.Tokenizer(nb_words=5).num_words
    keras.preprocessing.image.apply_affine_transform(PICTURE, 20, 1, 2, 5, 0.9, 1.2)
    keras.preprocessing.image.apply_channel_shift(PICTURE, 9, 2)
    keras.preprocessing.image.apply_brightness_shift(PICTURE, 0.5)
    keras.preprocessing.image.img_to_array(keras.preprocessing.image.array_to_img(PICTURE))
    np.random.seed(1) or keras.preprocessing.image.random_rotation(PICTURE, 40)
    np.random.seed(1) or keras.preprocessing.image.random_shift(PICTURE, 0.4, 0.2, 0, 1, 2)
    np.random.seed(1) or keras.preprocessing.image.random_zoom(PICTURE, (0.5, 1.5), 0, 1, 2)
    np.random.seed(1) or keras.preprocessing.image.random_shear(PICTURE, 20, 0, 1, 2)
    keras.applications.vgg16.preprocess_input(PICTURE); keras.applications.resnet50.preprocess_input(PICTURE)
    keras.applications.densenet.preprocess_input(PICTURE); keras.applications.mobilenet.preprocess_input(PICTURE)
    [layer.name for layer in keras.applications.ResNet50(False, None, input_shape=(32, 32, 3)).layers[:9]]
"""
PICTURE = "np.random.RandomState(0).uniform(30, 200, (6, 7, 3))"
AUGMENTATION = """
generator = keras.preprocessing.image.ImageDataGenerator({code})
return next(generator.flow(np.stack([{picture}] * 2), batch_size=2, seed=3))
"""
AUGMENTATIONS = """
    rotation_range=30; width_shift_range=0.3; height_shift_range=0.3; shear_range=20; zoom_range=0.4
    horizontal_flip=True, rescale=0.5; brightness_range=(0.5, 1.5); channel_shift_range=20
    samplewise_center=True, samplewise_std_normalization=True
"""


def _items(text):
    return [item.strip() for line in text.strip().splitlines() for item in line.split(";")]


def _probes(package):
    for table in (LAYERS, KERAS_1_LAYERS) if package == "keras" else (LAYERS,):
        for shape, layers in table.items():
            for layer in _items(layers):
                yield layer, LAYER.format(shape=shape, layer=layer)
    for code in [f"keras.losses.{name}(true, predicted)" for name in LOSSES.split()] + _items(TENSOR_CODE):
        yield code, PAIR.format(code=code)
    for name in INITIALIZERS.split():
        for code in (f"keras.initializers.{name}()", f'"{name}"'):
            yield code, WEIGHTS.format(size=200, code=code, result=SPREAD)
        code = f"keras.initializers.{name}(seed=3)"
        yield code, WEIGHTS.format(size=2, code=code, result="weights")
    for code in ("keras.initializers.Constant([1, 2, 3, 4])", "keras.initializers.Identity(2)", '"one"'):
        yield code, WEIGHTS.format(size=2, code=code, result="weights")
    for code in _items(OPTIMIZERS):
        yield f"optimizer {code}", OPTIMIZER.format(code=code)
    for code in _items(PLAIN_CODE):
        yield code, f"return {code.replace('PICTURE', PICTURE)}"
    for code in _items(AUGMENTATIONS):
        yield f"ImageDataGenerator({code})", AUGMENTATION.format(code=code, picture=PICTURE)


PROBES = [KerasProbe(package, *probe) for package in KERAS_IMPORTS for probe in _probes(package)]
