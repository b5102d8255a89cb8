"""The places at which the passes that runs read begin. There the new code calls `iter`.

passes.py           gives each pass its start, and each stream the scope of its iterator
initializers.py     for a pass that an initializer begins
sessions.py         for a pass over a one-shot iterator or a queue, which each new session begins
"""
