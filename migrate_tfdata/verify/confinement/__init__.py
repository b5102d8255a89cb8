"""Keep what a program writes away from the user's files, and from the other side.

    methods     the ways to do that, and which of them this system has
    views       the files as one run sees them, under an overlay
    mirror      the same as a folder of copies and links, under Landlock or sandbox-exec
    full_copy   a mirror without links, where nothing confines
    denials     which writes the system refused in a run
    landlocked  starts a process under Landlock
    workspace   the folder that stays writable

`recorder/overlay.py` mounts the overlay, since that has to happen in the program's own process.
"""
