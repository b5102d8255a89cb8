"""`match_filenames_once` kept its matches in a variable, which was filled when the session began."""

from migrate_tfdata.edits.spans import Edit
from migrate_tfdata.rules.names.reference import Reference, rule


@rule("io.match_filenames_once train.match_filenames_once")
def match_files(reference: Reference) -> list[Edit]:
    trace, statement = reference.trace, reference.draft.syntax.statement_of(reference.read.node)
    sites = (frame.statements[statement] for frame in trace.frames if statement in frame.statements)
    if any(map(trace.writes_files_after, sites)):
        raise reference.refusal("files are written before this looks for them")
    return reference.renamed("io.matching_files")
