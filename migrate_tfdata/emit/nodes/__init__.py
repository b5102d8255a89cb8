"""The code for each kind of node in a flow graph, as edits of the original text."""
