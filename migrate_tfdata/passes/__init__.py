"""The passes over a flow graph, one to a file. `order.py` lists them.

A pass adds to the graph, or raises a `RefusalError` that names what rules the outcome out. None writes text.
"""
