"""Thinking that a model marks within its message, and that servers which enforce no format pass on."""

import re

# Some chat templates put the opening tag in the prompt, so that the reply has only the closing one.
_THINKING_STARTS = re.compile(r"\s*(<think>|<thought>|\[THINK\])")
_THINKING_ENDS = re.compile(r"</think>|</thought>|\[/THINK\]")


def without_thinking(content: str) -> tuple[str, str]:
    """The text after any thinking that is marked within it, and that thinking."""
    start, end = _THINKING_STARTS.match(content), _THINKING_ENDS.search(content)
    if start is None and (end is None or content.lstrip().startswith(("{", "```"))):
        return content, ""
    thinking = content[start.end() if start else 0 : end.start() if end else None]
    return content[end.end() :].strip() if end else "", thinking.strip()
