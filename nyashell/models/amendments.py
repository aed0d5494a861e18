"""Servers differ in the parameters they take. This reads a refusal and amends the request to suit."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

Body = dict[str, Any]

# `store` is not among these: without it OpenAI would keep the conversation.
_ESSENTIAL = ("model", "messages", "input", "system", "instructions", "stream", "tools", "store")
_COURTESIES = ("parallel_tool_calls", "stream_options", "cache_control", "prompt_cache_key", "extra_body")
_OTHER_SPELLING = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_LIMITS = (*_OTHER_SPELLING, "max_output_tokens")
_ALSO_CALLED = {
    "stream_options": "include_usage",
    "extra_body": "thinking|include_thoughts",
    "output_config": "effort",
    "reasoning_effort": "thinking|reasoning",
}
_VAGUE = re.compile(
    r"(?i)(?:unknown|unsupported|unrecogni[sz]ed|unexpected|extra|additional) (?:\w+ )?(?:param|field|arg"
    r"|input|prop|key)"
)


class Amendment(NamedTuple):
    name: str
    apply: Callable[[Body], Body]
    notice: str = ""  # if the user should know


def amend(body: Body, refusal: str) -> Amendment | None:
    """None if the refusal is not about anything that can be changed."""
    messages = body.get("messages", ())
    if "reasoning_content" in refusal and (amendment := _reasoning_content(messages, refusal)):
        return amendment
    if re.search(
        r"signature.{0,40}thinking|thinking.{0,40}(?:signature|modified)|encrypted.content", refusal
    ):
        return Amendment("signed reasoning", _without_signed_reasoning)
    if "tools" in body and re.search(r"reasoning_effort.{0,200}\bnone\b", refusal):
        return Amendment(
            "no reasoning", lambda body: body | ({"reasoning_effort": "none"} if "tools" in body else {})
        )
    if "summar" in refusal and "summary" in body.get("reasoning", ()):  # only for verified organisations
        return Amendment("summary", lambda body: body | {"reasoning": _without(body["reasoning"], "summary")})
    named = [
        (found.start(), name)
        for name in body
        if name not in _ESSENTIAL
        and (
            found := re.search(
                rf"(?i)\b(?:{re.escape(name).replace('_', '[_ ]')}|{_ALSO_CALLED.get(name, '(?!)')})\b",
                refusal,
            )
        )
    ]
    if named:
        return _for_parameter(min(named)[1], body, refusal)
    if _VAGUE.search(refusal) and any(name in body for name in _COURTESIES):
        return Amendment("courtesies", lambda body: _without(body, *_COURTESIES))
    return None


def _for_parameter(name: str, body: Body, refusal: str) -> Amendment:
    if name not in _LIMITS:
        notice = "" if name in _COURTESIES else f"the server does not take {name}, so it is left out"
        return Amendment(name, lambda body: _without(body, name), notice)
    other = _OTHER_SPELLING.get(name, "")
    ceilings = [
        number for number in map(int, re.findall(r"(?<![\w-])\d{4,7}\b", refusal)) if number < body[name]
    ]
    if ceilings:
        ceiling = max(ceilings)
        return Amendment(
            f"{name} {ceiling}",
            lambda body: body | ({name: min(body[name], ceiling)} if name in body else {}),
        )
    if other and other in refusal:
        return Amendment(
            name, lambda body: {other if key == name else key: value for key, value in body.items()}
        )
    return Amendment(
        name, lambda body: _without(body, name), f"the server does not take {name}, so it is left out"
    )


def _reasoning_content(messages: list[Body], refusal: str) -> Amendment | None:
    """DeepSeek wants the field on every turn, even empty. Others refuse it."""
    if not any(message["role"] == "assistant" for message in messages):
        return None
    unwanted = bool(re.search(r"(?i)unsupported|not (?:permitted|allowed|supported)|unknown|extra", refusal))

    def change(message: Body) -> Body:
        if message["role"] != "assistant":
            return message
        return _without(message, "reasoning_content") if unwanted else {"reasoning_content": "", **message}

    return Amendment(
        "reasoning_content", lambda body: body | {"messages": list(map(change, body["messages"]))}
    )


def _without_signed_reasoning(body: Body) -> Body:
    def unsigned(items: Any) -> Any:
        signed = ("thinking", "redacted_thinking", "reasoning")
        return (
            [item for item in items if item.get("type") not in signed] if isinstance(items, list) else items
        )

    if "input" in body:
        return body | {"input": [_without(item, "id") for item in unsigned(body["input"])]}
    return body | {"messages": [turn | {"content": unsigned(turn["content"])} for turn in body["messages"]]}


def _without(body: Body, *names: str) -> Body:
    return {name: value for name, value in body.items() if name not in names}
