from typing import Annotated

from pydantic import AfterValidator, Field, StrictFloat, StrictInt, StrictStr

from modello.kernel.base.errors import ModelloError, did_you_mean
from modello.kernel.document.parameters import check_name
from modello.kernel.document.pending_log import PendingLog
from modello.kernel.features.base import Edit, step

ParameterName = Annotated[str, AfterValidator(check_name), Field(json_schema_extra={"x-kind": "parameter"})]


class SetParameter(Edit):
    """Creates or changes a named value that any number in the document can use."""

    command = "parameter.set"
    example = [
        step("parameter.set", name="width", value="1.5 in"),
        step("feature.block", "base", length="2 * width", width="width", height=5),
    ]

    name: ParameterName
    value: StrictInt | StrictFloat | StrictStr = Field(
        description="A number, or an expression with units, functions and other parameters.",
        json_schema_extra={"x-kind": "number"},
    )

    def apply(self, pending: PendingLog) -> None:
        pending.parameters[self.name] = self.value
        pending.parameter_steps[self.name] = pending.step


class DeleteParameter(Edit):
    """Removes a parameter that nothing uses any more."""

    command = "parameter.delete"
    example = [step("parameter.set", name="spare", value=3), step("parameter.delete", name="spare")]

    name: ParameterName

    def apply(self, pending: PendingLog) -> None:
        if self.name not in pending.parameters:
            hint = did_you_mean(self.name, pending.parameters)
            raise ModelloError("invalid_input", f"There is no parameter {self.name}.{hint}", field="name")
        del pending.parameters[self.name]
