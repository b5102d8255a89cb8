"""Notice Python 2 code and, with `--python2`, convert it before the codemod reads it.

survey      the text of a project's files, and which import which
signs       what only Python 2 can run, by the tables of `names`, outside the `guards` of code for both
fixers      fissix, held to the places where it is right
risks       the converted lines that may mean something else, each of which gets one of the `todos`
convert     chooses the files, and takes each through those steps
findings    what is left for a person, in any run
"""
