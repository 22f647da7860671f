from modello.kernel.document.log import Log
from modello.kernel.protocol.queries import InspectQuery
from modello.kernel.tools.arguments import Before, PageOffset, TargetArgument
from modello.kernel.tools.base import QueryTool


class Inspect(QueryTool):
    """Traces a `target`. For a face, edge or body: the feature that made it, those that changed it, the input fields
    to `edit` and the parameters that drive it. For a feature, requirement or parameter: its values, its faces, and all
    that depends on it (`used_by`)."""

    tool = "inspect"

    target: TargetArgument
    offset: PageOffset = 0
    before: Before = None

    def query(self, log: Log) -> InspectQuery:
        return InspectQuery(log, self.target, self.offset, self.before)
