"""Recurrent cells, decoders and sequence losses."""

from compat_shims.provided.sources import RNN_CELLS, V1, rows

ADDED: dict[str, str] = {
    **rows(
        "contrib.rnn.",
        f"{RNN_CELLS}:",
        """BasicLSTMCell BasicRNNCell DeviceWrapper DropoutWrapper GRUCell LSTMCell LSTMStateTuple
        MultiRNNCell RNNCell ResidualWrapper""",
    ),
    **rows("contrib.rnn.", f"{V1}.nn.", "static_bidirectional_rnn static_rnn static_state_saving_rnn"),
}

# What to use for the names that are still missing. The longest prefix of a name decides.
ADVICE = {
    "contrib.cudnn_rnn": "Use tf.keras.layers.LSTM or GRU.",
    "contrib.rnn": "Use the cells and layers in tf.keras.layers.",
    "contrib.seq2seq": "Use tf.keras.layers.RNN and the Keras attention layers.",
}
