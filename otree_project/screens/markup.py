"""How a lab's Markdown becomes HTML."""

import html
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token


def _own_image(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Only images of the wording folder. Any other would tell its host who is reading."""
    description = html.escape(tokens[index].content)
    data = env["images"].get(unquote(str(tokens[index].attrs["src"])))
    return f'<img src="{html.escape(data)}" alt="{description}">' if data else description


def _new_tab(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """A page's address lets its holder act as the participant, so a link must not pass it on."""
    tokens[index].attrs |= {"target": "_blank", "rel": "noreferrer"}
    return str(renderer.renderToken(tokens, index, options, env))


MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
MARKDOWN.add_render_rule("image", _own_image)
MARKDOWN.add_render_rule("link_open", _new_tab)
