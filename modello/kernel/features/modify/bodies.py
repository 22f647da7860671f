from typing import Annotated

from pydantic import AfterValidator, Field

from modello.kernel.base.errors import quoted
from modello.kernel.features.base import BLOCK, Context, WholeBodyFeature, step

_TWO = [BLOCK, step("feature.block", "lid", length=40, width=24, height=2, origin=[0, 0, 20], operation="new")]


class DeleteBody(WholeBodyFeature):
    """Removes a body from here on."""

    command = "body.delete"
    example = [*_TWO, step("body.delete", body="lid")]

    def build(self, ctx: Context) -> None:
        ctx.remove(ctx.body())


class RenameBody(WholeBodyFeature):
    """Gives a body another name from here on. Its faces keep theirs."""

    command = "body.rename"
    example = [*_TWO, step("body.rename", body="lid", name="cover")]

    name: str = Field(pattern=r"^[^\s{}|\x00-\x1f]([^{}|\x00-\x1f]*[^\s{}|\x00-\x1f])?$", max_length=100)

    def build(self, ctx: Context) -> None:
        ctx.rename(ctx.body(), self.name)


def _as_hex(color: str) -> str:
    from PIL import ImageColor

    try:
        return "#{:02x}{:02x}{:02x}".format(*(min(part, 255) for part in ImageColor.getrgb(color)[:3]))
    except ValueError:
        raise ValueError(f"{quoted(color)} is not a colour: give #rrggbb or a CSS name such as steelblue") from None


class ColorBody(WholeBodyFeature):
    """Colours a body in pictures, the app and exports."""

    command = "body.color"
    example = [*_TWO, step("body.color", body="lid", color="#d08030")]

    color: Annotated[str, AfterValidator(_as_hex)] = Field(
        description="#rrggbb or a CSS name.", json_schema_extra={"x-kind": "color"}
    )

    def build(self, ctx: Context) -> None:
        ctx.set_color(ctx.body(), self.color)
