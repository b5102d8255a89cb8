"""How a step says that it cannot prove its edit right."""

import ast

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.findings import Code

REWRITE_THE_LINE = "rewrite that line"


class RefusalError(Exception):
    """The module then goes on the shim, unless `code` says that even that would be wrong."""

    def __init__(
        self,
        module: Module,
        node: ast.AST,
        reason: str,
        code: Code = Code.SHIMMED,
        remedy: str = REWRITE_THE_LINE,
    ) -> None:
        super().__init__(reason)
        self.module, self.node, self.reason, self.code = module, node, reason, code
        self.remedy = remedy

    @property
    def needs_person(self) -> bool:
        return self.code is not Code.SHIMMED
