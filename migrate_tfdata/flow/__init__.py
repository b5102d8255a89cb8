"""The typed graph of a program's flows, and how it is built from the analysis.

`graph.py` explains every kind of node. Nothing here changes the analysis or writes source text.
"""
