"""A scripted model server on loopback that speaks Chat Completions, Responses and Messages."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    calls: list = field(default_factory=list)  # (name, arguments as a dict or as raw text)
    status: int = 200
    ending: str = "done"  # or "cut", "limit", "hang", "malformed", "error"
    hold: threading.Event | None = None  # nothing is sent until this is set
    piece: int = 7
    headers: dict = field(default_factory=dict)
    events: list | None = None  # sent as they are, in place of all the above

    def pieces(self, text):
        return [text[start : start + self.piece] for start in range(0, len(text), self.piece)]

    def numbered_calls(self):
        for index, (name, arguments) in enumerate(self.calls):
            yield (
                index,
                f"call_{id(self)}_{index}",
                name,
                arguments if isinstance(arguments, str) else json.dumps(arguments),
            )


def command(text, risk="low", **more):
    return Reply(calls=[("run_command", {"command": text, "risk": risk})], **more)


def finish(answer="All done.", verification="verified", **more):
    return Reply(calls=[("finish", {"answer": answer, "verification": verification, "note": "seen", **more})])


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the body, unescaped."""
        return "\n".join(_strings(self.body))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class Provider:
    def __init__(self, tls=None):
        self.models = []  # entries of the model list, which is served two to a page
        self.listings = []
        self.replies = []  # each a Reply, or a function from the Request to one
        self.requests = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *replies):
        self.replies += [Reply(reply) if isinstance(reply, str) else reply for reply in replies]

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        provider = self.server.provider
        provider.listings.append(
            Request(self.path, {name.lower(): value for name, value in self.headers.items()}, {})
        )
        cursor = dict(parse_qsl(urlsplit(self.path).query)).get(
            "after_id" if "anthropic-version" in self.headers else "after"
        )
        start = [entry["id"] for entry in provider.models].index(cursor) + 1 if cursor else 0
        page = provider.models[start : start + 2]
        more = {"has_more": True, "last_id": page[-1]["id"]} if provider.models[start + 2 :] else {}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": page, **more}).encode())

    def do_POST(self):
        provider = self.server.provider
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        provider.requests.append(request)
        reply = provider.replies.pop(0) if provider.replies else Reply("the script ran out", status=400)
        reply = reply(request) if callable(reply) else reply
        if reply.hold:
            reply.hold.wait(30)
        self.send_response(reply.status)
        kind = "text/event-stream" if reply.status == 200 else "application/json"
        for name, value in ({"Content-Type": kind} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if reply.status != 200:
            self.wfile.write(json.dumps({"error": {"message": reply.text}}).encode())
            return
        events = {"completions": _chat, "responses": _responses, "messages": _messages}[
            self.path.split("/")[-1]
        ]
        failure = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        for event in [*(reply.events or events(reply)), *[failure] * (reply.ending == "error")]:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if reply.ending == "malformed":
            self.wfile.write(b'event: message_delta\ndata: {"choices": [\n\n')
        if reply.ending == "hang":
            provider.closing.wait(60)

    def log_message(self, *arguments):
        pass


def _chat(reply):
    def chunk(delta, finish_reason=None):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield {"choices": []}
    yield from (
        chunk({"reasoning_content": piece, "content": None}) for piece in reply.pieces(reply.reasoning)
    )
    yield from (chunk({"content": piece}) for piece in reply.pieces(reply.text))
    for index, call_id, name, arguments in reply.numbered_calls():
        yield chunk({"tool_calls": [{"index": index, "id": call_id, "function": {"name": name}}]})
        for piece in reply.pieces(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    if reply.ending in ("done", "limit"):
        yield chunk({}, "length" if reply.ending == "limit" else "tool_calls" if reply.calls else "stop")
        yield {"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 5}}


def _responses(reply):
    def done(item):
        return {"type": "response.output_item.done", "item": item}

    for piece in reply.pieces(reply.reasoning):
        yield {"type": "response.reasoning_summary_text.delta", "delta": piece}
    if reply.reasoning:
        summary = [{"type": "summary_text", "text": reply.reasoning}]
        yield done({"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "sealed"})
    yield from ({"type": "response.output_text.delta", "delta": piece} for piece in reply.pieces(reply.text))
    if reply.text:
        yield done(
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply.text}]}
        )
    for _, call_id, name, arguments in reply.numbered_calls():
        yield done({"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments})
    if reply.ending == "done":
        yield {"type": "response.completed", "response": {"usage": {"input_tokens": 11, "output_tokens": 5}}}
    elif reply.ending == "limit":
        yield {
            "type": "response.incomplete",
            "response": {"incomplete_details": {"reason": "max_output_tokens"}},
        }


def _messages(reply):
    blocks = []
    if reply.reasoning:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in reply.pieces(reply.reasoning)]
        blocks.append(
            (
                {"type": "thinking", "thinking": ""},
                [*deltas, {"type": "signature_delta", "signature": "sealed"}],
            )
        )
    if reply.text:
        deltas = [{"type": "text_delta", "text": piece} for piece in reply.pieces(reply.text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for _, call_id, name, arguments in reply.numbered_calls():
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in reply.pieces(arguments)]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    yield {"type": "message_start", "message": {"usage": {"input_tokens": 4, "cache_read_input_tokens": 7}}}
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    if reply.ending in ("done", "limit"):
        reason = "max_tokens" if reply.ending == "limit" else "tool_use" if reply.calls else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
        yield {"type": "message_stop"}
