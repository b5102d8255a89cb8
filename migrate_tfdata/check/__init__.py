"""The output check: it judges the finished text of a whole program, and trusts no step that wrote it.

It reads the old and the new text and the tables of names, and shares no logic with the analysis or the edits.

    program    the entry point
    scopes     what each name in one module is bound to
    version    the old or the new text of a program, with names followed from module to module
    values     which variables hold something that TensorFlow made
    links/     everything that the new code names is there
    losses/    everything that the old code did is still done
"""
