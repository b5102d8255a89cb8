"""The passes over a flow graph. `order.py` lists them.

A pass adds to the graph, or raises a `RefusalError` that names what rules the outcome out. None writes text.
The other files answer the passes' questions: `loop_shapes`, `loop_starts` and `conditions` for `loops`;
`takes`, `model_inputs` and `step_places` for `steps`; `op_groups` for `outline`; and `blocks`, `new_code` and
`operands` for all. `eager_code` and `sharing` read a finished graph, for a module that keeps its session.
"""
