"""The guide as the server's instructions, prompts and resources."""

from typing import Any

from mcp import MCPError, types

from modello.kernel import guide
from modello.kernel.base.errors import quoted

_PLACE = "modello://guide/"
_MARKDOWN = "text/markdown"


def options() -> dict[str, Any]:
    """Keyword arguments for the server."""
    return {
        "instructions": guide.instructions(),
        "on_list_prompts": _list_prompts,
        "on_get_prompt": _get_prompt,
        "on_list_resources": _list_resources,
        "on_list_resource_templates": _list_templates,
        "on_read_resource": _read_resource,
    }


async def _list_prompts(context: Any, params: Any) -> types.ListPromptsResult:
    request = types.PromptArgument(name="request", description="What you want made or changed.", required=False)
    prompts = [types.Prompt(name=t.name, description=t.title, arguments=[request]) for t in guide.topics().values()]
    return types.ListPromptsResult(prompts=prompts)


async def _get_prompt(context: Any, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    topic, request = _topic(params.name, "prompt", params.name), (params.arguments or {}).get("request")
    text = topic.text + (f"\n## The request\n\n{request}\n" if request else "")
    message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))
    return types.GetPromptResult(description=topic.title, messages=[message])


async def _list_resources(context: Any, params: Any) -> types.ListResourcesResult:
    return types.ListResourcesResult(
        resources=[
            types.Resource(uri=_PLACE + topic.name, name=topic.name, description=topic.title, mime_type=_MARKDOWN)
            for topic in guide.topics().values()
        ]
    )


async def _list_templates(context: Any, params: Any) -> types.ListResourceTemplatesResult:
    """There are none, but clients ask any server that has resources."""
    return types.ListResourceTemplatesResult(resource_templates=[])


async def _read_resource(context: Any, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    topic = _topic(params.uri.removeprefix(_PLACE), "resource", params.uri)
    contents = types.TextResourceContents(uri=params.uri, mime_type=_MARKDOWN, text=topic.text)
    return types.ReadResourceResult(contents=[contents])


def _topic(name: str, what: str, asked: str) -> guide.Topic:
    if name not in guide.topics():
        raise MCPError(types.INVALID_PARAMS, f"There is no {what} {quoted(asked)}.")
    return guide.topics()[name]
