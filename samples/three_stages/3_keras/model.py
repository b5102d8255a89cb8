import keras


def build_model():
    # The layers have the names that they had in TF1, so their variables pair up by name.
    model = keras.Sequential(
        [
            keras.Input([2]),
            keras.layers.Dense(8, use_bias=False, name="hidden"),
            keras.layers.BatchNormalization(momentum=0.9, name="norm"),
            keras.layers.Activation("tanh"),
            keras.layers.Dense(1, name="logits"),
        ]
    )
    rate = keras.optimizers.schedules.ExponentialDecay(0.1, decay_steps=10, decay_rate=0.5)
    optimizer = keras.optimizers.Adam(rate, epsilon=1e-8)  # TF1's epsilon; Keras's is 1e-7.
    optimizer.build(model.trainable_variables)
    return model, optimizer
