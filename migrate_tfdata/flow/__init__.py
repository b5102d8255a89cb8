"""The typed graph of a program's flows, and how it is built from the analysis.

Start with `graph/`, which explains every kind of node, and with `assemble.py`, which builds them in order.

    what is known       facts, reading, endings
    what is rewritten   selection, records, branches
    streams             build, streams, routes
    queues              queues, queue_pipelines, filled_queues, fillings
    steps               ops, units, steps
    uses                slices, slicing, choices, forms
    who uses them       runs, feeds, consumers, boundaries/
    passes over data    starts/
    all other code      remains

Nothing here changes the analysis or writes source text.
"""
