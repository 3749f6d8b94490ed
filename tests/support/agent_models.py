"""The model behind a real coding agent: a loopback server that has it run shell commands, in its own protocol."""

import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

from tests.support.loopback import LoopbackServer

DONE = "Done."


class AgentModel(LoopbackServer):
    """Each time that it is spoken to, it runs the next step's command and ends its turn. None runs nothing."""

    daemon_threads = True

    def __init__(self, protocol, steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.protocol = protocol
        self.steps = list(steps)
        self.requests = []
        self.told = []  # What started each round: the prompt, then whatever sent the agent back.
        self.results = []
        self.tools = set()
        self._running = False

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.server_port}"

    def next_command(self, body):
        tools = self.protocol.tools(body)
        if self.protocol.shell not in tools:  # A side question, such as a title for the conversation.
            return None
        self.requests.append(body)
        self.tools.update(tools)
        (self.results if self._running else self.told).append(self.protocol.news(body))
        command = self.steps.pop(0) if self.steps and not self._running else None
        self._running = command is not None
        return command


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        protocol = self.server.protocol
        if not urlsplit(self.path).path.endswith(protocol.path):
            self.send_error(404)
            return
        command = self.server.next_command(json.loads(body))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol.events(command, f"id{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


def _text(value):
    """The text in any protocol's messages."""
    if isinstance(value, dict):
        keys = ("text", "content", "parts", "output", "functionResponse", "response")
        value = [value[key] for key in keys if key in value]
    return "\n".join(filter(None, map(_text, value))) if isinstance(value, list) else value or ""


def _since_the_model_spoke(messages):
    own = [
        number
        for number, message in enumerate(messages, 1)
        if message.get("role") in ("assistant", "model") or message.get("type") == "function_call"
    ]
    return _text(messages[max(own, default=0) :])


class Messages:
    """Claude Code's."""

    path, shell = "/v1/messages", "Bash"

    def tools(self, body):
        return [tool["name"] for tool in body.get("tools", [])]

    def news(self, body):
        return _since_the_model_spoke(body["messages"])

    def events(self, command, key):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
        if command:
            block = {"type": "tool_use", "id": key, "name": self.shell, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
        start = {"id": key, "role": "assistant", "model": "scripted", "content": [], "usage": {"input_tokens": 1}}
        end = {"stop_reason": "tool_use" if command else "end_turn"}
        yield {"type": "message_start", "message": start}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": end, "usage": {"output_tokens": 1}}
        yield {"type": "message_stop"}


class Responses:
    """Codex's."""

    path, shell = "/v1/responses", "exec_command"

    def tools(self, body):
        # An MCP server's tools come grouped under its name.
        named = [tool for tool in body.get("tools", []) if "name" in tool]
        grouped = [f"{group['name']}__{tool['name']}" for group in named for tool in group.get("tools", [])]
        return [tool["name"] for tool in named if "tools" not in tool] + grouped

    def news(self, body):
        return _since_the_model_spoke(body["input"])

    def events(self, command, key):
        item = {"type": "message", "role": "assistant", "id": key, "content": [{"type": "output_text", "text": DONE}]}
        if command:
            # A login shell would reset the PATH.
            arguments = json.dumps({"cmd": command, "login": False, "yield_time_ms": 30000})
            item = {"type": "function_call", "call_id": key, "name": self.shell, "arguments": arguments}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": key, "usage": usage}}


class GenerateContent:
    """Gemini CLI's."""

    path, shell = ":streamGenerateContent", "run_shell_command"

    def tools(self, body):
        return [tool["name"] for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])]

    def news(self, body):
        return _since_the_model_spoke(body["contents"])

    def events(self, command, key):
        call = {"functionCall": {"id": key, "name": self.shell, "args": {"command": command}}}
        content = {"role": "model", "parts": [call if command else {"text": DONE}]}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        yield {"candidates": [{"index": 0, "content": content, "finishReason": "STOP"}], "usageMetadata": usage}


class ChatCompletions:
    """Copilot CLI's."""

    path, shell = "/v1/chat/completions", "bash"

    def tools(self, body):
        return [tool["function"]["name"] for tool in body.get("tools", []) if "function" in tool]

    def news(self, body):
        return _since_the_model_spoke(body["messages"])

    def events(self, command, key):
        delta = {"content": DONE}
        if command:
            call = {"name": self.shell, "arguments": json.dumps({"command": command, "description": "A step"})}
            delta = {"tool_calls": [{"index": 0, "id": key, "type": "function", "function": call}]}
        chunk = {"id": key, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if command else "stop"}
        yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
        yield chunk | {"choices": [end], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
