"""The parameters of every function and class, with their plain defaults."""

import inspect

from tensorflow.contrib import crf, legacy_seq2seq, rnn, seq2seq

OMITTED = "BidirectionalGridLSTMCell CompiledWrapper GridLSTMCell LSTMBlockWrapper TimeFreqLSTMCell".split()
FROM_CORE = "BasicLSTMCell BasicRNNCell DeviceWrapper DropoutWrapper GRUCell LSTMCell ResidualWrapper".split()


def shown(parameter):
    is_plain = isinstance(parameter.default, (bool, int, float, str, type(None)))
    return "%s=%s" % (parameter.name, parameter.default) if is_plain else parameter.name


for module in crf, legacy_seq2seq, rnn, seq2seq:
    for name in sorted(set(dir(module)) - set(OMITTED) - set(FROM_CORE)):
        if name.startswith("_") or name in ("ops", "python"):
            continue
        member = getattr(module, name)
        if inspect.isclass(member) and issubclass(member, tuple):
            print(name, *member._fields)
        else:
            function = member.__init__ if inspect.isclass(member) else member
            print(name, *map(shown, inspect.signature(function).parameters.values()))
