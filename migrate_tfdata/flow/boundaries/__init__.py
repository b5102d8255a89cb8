"""What crosses between functions in place of tensors and iterators, and out of the branches of an `if`.

A stream crosses as a dataset, or as a running iterator if a pass goes on across the boundary. Tensors that
are made of its elements cross as a `map` over the dataset. Where no `map` can yield them, the stream crosses
as it is, and beside it a function that makes them.

    table.py        each boundary, made when it is first needed
    passages.py     its slots, and the calls that pass through it
    crossings.py    the tensors that are sent, and their form
    handovers.py    the streams that are sent
    receiving.py    the steps by which tensors arrive on the far side
"""
