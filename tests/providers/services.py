"""Loopback servers that speak each vendor's protocol, and reject what that vendor is documented to reject."""

import contextlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.fake_secrets import random_text
from tests.support.model import Http, Turn

KEY = "made-up-" + random_text(24)
CLEAN = '{"findings":[]}'
CONTEXT = 8192
_CALLS = ('"tool_calls":', '"tool_use"', '"function_call"')
_RESULTS = ('"role": "tool"', '"tool_result"', '"function_call_output"')
_CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")


class Refusal(Exception):
    def __init__(self, message, status=400, **more):
        self.response = Http(status, {"error": {"message": message, **more}})


def require(condition, message, status=400, **more):
    if not condition:
        raise Refusal(message, status, **more)


@dataclass
class Seen:
    method: str
    target: str
    headers: dict
    body: dict = field(default_factory=dict)

    @property
    def path(self):
        return urlsplit(self.target).path


class Service(ThreadingHTTPServer):
    """`answers` are given in turn and the last is repeated. One is text, a `Turn`, an `Http`, or a function that is
    given the handler and either returns one of those or writes to the socket."""

    daemon_threads = True
    request_queue_size = 128
    prefix = ""
    model = "m"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.seen, self.chats, self.answers, self.pages = [], [], [CLEAN], {}
        self.conversations = []  # Each as it stood when the model called a tool.

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.server_port}"

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that hangs up, or refuses the certificate, is what many tests want."""

    def respond(self, seen, handler):
        page = self.pages.get(seen.path)
        if page is not None:
            page = page(seen) if callable(page) else page
            return page if isinstance(page, Http) else Http(200, page)
        return self.serve(seen, handler)

    def serve(self, seen, handler):
        return Http(404, "404 page not found")

    def next_answer(self, seen, handler, render):
        sent = conversation(seen.body)
        if any(mark in part for mark in _CALLS for part in sent[1:]):
            continued = [earlier for earlier in self.conversations if sent[: len(earlier)] == earlier]
            left = sent[len(max(continued, key=len, default=[])) :]
            results = sum(any(mark in part for mark in _RESULTS) for part in left)
            # What is left is one turn of the model's, which the Responses API sends in several items, and its results.
            in_order = all(any(mark in part for mark in _RESULTS) for part in left[len(left) - results :])
            require(continued and in_order, "The block is bound to a different conversation.")
        self.chats.append(seen.body)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if callable(answer):
            answer = answer(handler)
        if answer is None or isinstance(answer, Http):
            return answer
        if isinstance(answer, Turn) and answer.calls:
            self.conversations.append(sent)
        return Http(200, render(Turn(answer) if isinstance(answer, str) else answer))


def conversation(body):
    """What a later turn must repeat, as text. Anthropic leaves the marks for its cache out of the comparison."""

    def unmarked(fields):
        return {name: value for name, value in fields.items() if name not in _CACHE_MARKS}

    start = [body.get(name) for name in ("system", "instructions", "tools")]
    parts = [start, *(body.get("messages") or body["input"])]
    return [json.dumps(json.loads(json.dumps(part), object_hook=unmarked)) for part in parts]


def may_call(body):
    """Ollama has no `tool_choice`: there a format keeps the model from calling."""
    return (
        bool(body.get("tools")) and body.get("tool_choice") not in ("none", {"type": "none"}) and "format" not in body
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.seen = Seen(self.command, self.path, headers, json.loads(data or "{}"))
        self.server.seen.append(self.seen)
        try:
            response = self.server.respond(self.seen, self)
        except Refusal as refusal:
            response = refusal.response
        if response is None:
            self.close_connection = True
            return
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_CONNECT = do_POST


def check_strict(schema, taken=frozenset()):
    unknown = schema.keys() & {"maxItems", "maxLength", "pattern", "format", "default", "oneOf", "minimum"} - taken
    require(not unknown, f"Invalid schema: {unknown} is not permitted.")
    if schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, "Invalid schema: additionalProperties must be false.")
        require(set(schema.get("required", ())) == set(schema["properties"]), "Invalid schema: all must be required.")
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        check_strict(inner, taken)


def too_long(body):
    return len(json.dumps(body.get("messages") or body.get("input"))) > 4 * CONTEXT


class Chat(Service):
    """Any server with OpenAI's chat completions."""

    prefix = "/v1"
    keyed = False
    formats = ("json_schema", "json_object")
    strict = False
    bounds = frozenset()  # Those that its strict mode takes.
    fields = None  # If set, any other field is refused.
    turn_extra = {}
    call_extra = {}
    overflow = "This model's maximum context length is 8192 tokens."

    def serve(self, seen, handler):
        self.authorise(seen)
        if seen.path == f"{self.prefix}/models":
            return Http(200, {"data": [self.listed()]})
        if seen.path != f"{self.prefix}/chat/completions":
            return super().serve(seen, handler)
        self.check(seen.body)
        return self.next_answer(seen, handler, self.render)

    def authorise(self, seen):
        given = seen.headers.get("authorization")
        require(not self.keyed or given == f"Bearer {KEY}", f"Incorrect API key provided: {given}", 401)

    def listed(self):
        return {"id": "m"}

    def check(self, body):
        require(body["model"] == self.model, "The model does not exist.", 404, code="model_not_found")
        unknown = self.fields and body.keys() - {
            "model",
            "messages",
            "stream",
            "tools",
            "response_format",
            *self.fields,
        }
        require(not unknown, f"Unrecognized request argument supplied: {unknown}")
        require(not (self.overflow and too_long(body)), self.overflow)
        wanted = body.get("response_format")
        require(not wanted or wanted["type"] in self.formats, "This response_format type is unavailable now")
        if wanted and wanted["type"] == "json_object":
            require("json" in json.dumps(body["messages"]).lower(), "Prompt must contain the word 'json'")
        elif wanted and self.strict:
            check_strict(wanted["json_schema"]["schema"], self.bounds)
        calls = [call for message in body["messages"] for call in message.get("tool_calls", ())]
        answered = [message["tool_call_id"] for message in body["messages"] if message["role"] == "tool"]
        require([call["id"] for call in calls] == answered, "Each tool_call_id needs a response.")
        for call in calls:
            require(isinstance(json.loads(call["function"]["arguments"]), dict), "arguments must be an object")
            require(self.call_extra.items() <= call.items(), "Function call is missing a thought_signature.")
        for message in body["messages"]:
            require("tool_calls" not in message or self.turn_extra.items() <= message.items(), "Pass it back.")

    def render(self, turn):
        message = {"role": "assistant", "content": turn.content, "refusal": None, **self.turn_extra}
        if turn.calls:
            message["tool_calls"] = [
                {"id": f"c{i}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
                | self.call_extra
                for i, (name, given) in enumerate(turn.calls)
            ]
        choice = {"message": message, "finish_reason": "tool_calls" if turn.calls else turn.finish}
        return {"choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}}


class Hosted(Chat):
    keyed = strict = True


class JsonOnly(Hosted):
    formats = ("json_object",)


class DeepSeek(JsonOnly):
    prefix = ""
    turn_extra = {"reasoning_content": ""}


class Gemini(Hosted):
    prefix = "/v1beta/openai"
    call_extra = {"extra_content": {"google": {"thought_signature": "signed"}}}
    bounds = frozenset({"maxItems"})


class Gemini3(Gemini):
    """It cannot stop thinking, and does not say what it refuses."""

    def check(self, body):
        super().check(body)
        require(body.get("reasoning_effort") != "none", "Request contains an invalid argument.")


class Vertex(Gemini3):
    prefix = "/v1/projects/p/locations/global/endpoints/openapi"


class AlwaysStreaming(Chat):
    """A gateway that ignores `stream`."""

    def serve(self, seen, handler):
        response = super().serve(seen, handler)
        if seen.method != "POST" or response.status != 200:
            return response
        [choice] = response.body["choices"]
        deltas = [{"content": character} for character in choice["message"]["content"] or ""]
        for index, call in enumerate(choice["message"].get("tool_calls", ())):
            name, arguments = call["function"].values()
            deltas.append({"tool_calls": [{"index": index, "id": call["id"], "function": {"name": name}}]})
            deltas += [{"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in arguments]
        chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
        chunks.append({"choices": [{"delta": {}, "finish_reason": choice["finish_reason"]}]})
        chunks.append({"choices": [], "usage": response.body["usage"]})
        events = "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n" for chunk in chunks)
        return Http(200, f": keep-alive\n\n{events}data: [DONE]\n\n", {"Content-Type": "text/event-stream"})


class Groq(Hosted):
    def listed(self):
        return {"id": "m", "context_window": CONTEXT}

    def check(self, body):
        super().check(body)
        require(not (body.get("tools") and body.get("response_format")), "cannot be combined with tool calling")


class Zhipu(JsonOnly):
    def check(self, body):
        super().check(body)
        require(body.get("tool_choice", "auto") == "auto", "API 调用参数有误，请检查文档。", code="1210")


class Mistral(Hosted):
    fields = ("max_tokens", "temperature", "tool_choice", "random_seed")

    def render(self, turn):
        completion = super().render(turn)
        parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": turn.content or ""}]
        completion["choices"][0]["message"]["content"] = parts
        return completion


class OlderOpenAI(Hosted):
    fields = ("max_completion_tokens", "temperature", "tool_choice")


class OpenAI(Hosted):
    """A reasoning model."""

    efforts = ("none", "low", "medium", "high")
    bounds = frozenset({"maxItems"})

    def check(self, body):
        super().check(body)
        effort = body.get("reasoning_effort", "medium")
        require("max_tokens" not in body, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        require(effort in self.efforts, f"Unsupported value: 'reasoning_effort' does not support '{effort}'.")
        require(effort == "none" or "temperature" not in body, "Unsupported value: 'temperature'.")
        require(
            effort == "none" or "tools" not in body,
            "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses.",
        )

    def serve(self, seen, handler):
        if not seen.path.endswith("/v1/responses"):
            return super().serve(seen, handler)
        self.authorise(seen)
        body = seen.body
        require(not body.keys() & {"messages", "response_format", "reasoning_effort", "temperature"}, "Unknown field.")
        require(body.get("reasoning", {}).get("effort", "low") in self.efforts, "Unsupported 'reasoning.effort'.")
        require(all("name" in tool for tool in body.get("tools", ())), "Missing 'tools[0].name'.")
        if "text" in body:
            check_strict(body["text"]["format"]["schema"], self.bounds)
        kinds = [item.get("type") for item in body["input"]]
        require(kinds.count("function_call") == kinds.count("function_call_output"), "No tool output found.")
        require("function_call" not in kinds or "reasoning" in kinds, "An item lacks its required predecessor.")
        return self.next_answer(seen, handler, self.render_response)

    def render_response(self, turn):
        output = [{"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "sealed"}]
        if turn.content:
            output += [{"type": "message", "content": [{"type": "output_text", "text": turn.content}]}]
        output += [
            {"type": "function_call", "call_id": f"c{i}", "name": name, "arguments": json.dumps(given)}
            for i, (name, given) in enumerate(turn.calls)
        ]
        reason = {"stop": None, "length": "max_output_tokens"}.get(turn.finish, turn.finish)
        return {
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "error": None,
            "output": output,
            "usage": {"input_tokens": 11, "output_tokens": 7},
        }


class AlwaysReasoning(OpenAI):
    efforts = ("low", "medium", "high")


class Azure(OpenAI):
    prefix = "/openai/v1"
    bounds = frozenset()

    def authorise(self, seen):
        require(seen.headers.get("api-key") == KEY, "Access denied due to invalid subscription key.", 401)


class ClassicAzure(Azure):
    prefix = "/openai/deployments/m"

    def authorise(self, seen):
        super().authorise(seen)
        require(seen.target.endswith("?api-version=2024-10-21"), "Resource not found", 404)


class Vllm(Chat):
    def listed(self):
        return {"id": "m", "max_model_len": CONTEXT}


class LlamaCpp(Chat):
    overflow = "the request exceeds the available context size"

    def __init__(self):
        super().__init__()
        self.pages["/props"] = {"default_generation_settings": {"n_ctx": CONTEXT}, "total_slots": 4}

    def listed(self):
        return {"id": "m", "owned_by": "llamacpp", "meta": {"n_ctx_train": 131072}}

    def check(self, body):
        super().check(body)
        require("grammar" not in body or not body.keys() & {"tools", "response_format"}, "Cannot use both.", 500)


class LmStudio(Chat):
    formats = ("json_schema",)
    overflow = None  # It truncates.

    def __init__(self):
        super().__init__()
        loaded = [{"id": "m", "config": {"context_length": CONTEXT, "parallel": 2}}]
        self.models = [
            {"type": "embedding", "key": "nomic"},
            {"type": "llm", "key": "m", "max_context_length": 262144, "loaded_instances": loaded},
        ]
        self.pages["/api/v1/models"] = {"models": self.models}

    def serve(self, seen, handler):
        if not seen.path.startswith("/v1/"):
            return Http(200, {"error": "Unexpected endpoint or method. Returning 200 anyway"})
        return super().serve(seen, handler)


class LmStudioWithQwen(LmStudio):
    """The schema takes hold while the model is thinking."""

    def render(self, turn):
        completion = super().render(turn)
        if "response_format" in self.chats[-1]:
            completion["choices"][0]["message"] |= {"content": "", "reasoning_content": turn.content}
        return completion


class Anthropic(Service):
    keyed = True
    root = ""
    thinking_types = ("disabled", "adaptive")

    def authorise(self, seen):
        require(seen.headers.get("authorization") == f"Bearer {KEY}", "invalid key", 401)
        require("anthropic-version" in seen.headers, "anthropic-version: header is required")

    def serve(self, seen, handler):
        self.authorise(seen)
        if seen.path == f"{self.root}/v1/models/m":
            return Http(200, {"id": "m", "max_input_tokens": CONTEXT})
        body = seen.body
        require(seen.path == f"{self.root}/v1/messages" and body["model"] == self.model, "model: not found", 404)
        known = {"model", "messages", "max_tokens", "system", "tools", "tool_choice", "thinking", "output_config"}
        require(
            body.keys() - {"cache_control", "stream"} <= known and "max_tokens" in body,
            "Extra inputs are not permitted",
        )
        require(not too_long(body), "prompt is too long: 9000 tokens > 8192 maximum")
        require(body.get("tool_choice", {}).get("type") not in ("any", "tool"), "forced tool use is not supported")
        thinking = body.get("thinking", {"type": "adaptive"})
        require(thinking["type"] in self.thinking_types, f"thinking.type.{thinking['type']} is not supported")
        require(thinking.get("budget_tokens", 0) < body["max_tokens"], "max_tokens must be greater")
        if wanted := body.get("output_config", {}).get("format"):
            check_strict(wanted["schema"])
        waiting = []
        for message in body["messages"]:
            require(message["role"] in ("user", "assistant"), "Unexpected role")
            blocks = message["content"]
            results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            require(results == waiting, "tool_use ids were found without tool_result blocks immediately after")
            waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
            require(not waiting or (blocks[0].get("signature") and body.get("tools")), "blocks cannot be modified")
        return self.next_answer(seen, handler, self.render)

    def render(self, turn):
        content = [{"type": "thinking", "thinking": "", "signature": "signed"}] if turn.finish == "stop" else []
        content += [{"type": "text", "text": turn.content}] if turn.content else []
        content += [
            {"type": "tool_use", "id": f"c{i}", "name": name, "input": given}
            for i, (name, given) in enumerate(turn.calls)
        ]
        stop = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}.get(turn.finish, turn.finish)
        usage = {"input_tokens": 2, "cache_creation_input_tokens": 4, "cache_read_input_tokens": 5, "output_tokens": 7}
        return {"content": content, "stop_reason": "tool_use" if turn.calls else stop, "usage": usage}


class ClaudeOnBedrock(Anthropic):
    root = "/anthropic"

    def authorise(self, seen):
        require(seen.headers.get("x-api-key") == KEY and "authorization" not in seen.headers, "invalid key", 401)
        require(seen.headers.get("anthropic-version") == "2023-06-01", "Invalid API version")
        require(seen.method == "POST", "Authorization header is missing", 401)
        require("format" not in seen.body.get("output_config", {}), "output_config.format: Extra inputs")


class Ollama(Service):
    keyed = False
    without_format = "The change looks fine to me."  # What a model says when nothing holds it to the schema.

    def __init__(self):
        super().__init__()
        self.models, self.loads, self.running, self.version = {}, [], [], "0.24.0"
        self.shifts, self.reloads, self.counts = True, 0, {}
        self.install("m:latest")

    def since(self, version):
        return [int(part) for part in self.version.split(".")] >= [int(part) for part in version.split(".")]

    def install(self, name, size="7B", capabilities=("completion", "tools"), trained=CONTEXT, family="llama", **shown):
        facts = {"general.architecture": family, f"{family}.context_length": trained}
        tag = {"name": name, "digest": f"digest of {name}", "details": {"parameter_size": size}}
        self.models[name] = tag, {"capabilities": list(capabilities), "model_info": facts, **shown}

    def serve(self, seen, handler):
        body = seen.body
        pages = {
            "/api/tags": {"models": [tag for tag, _ in self.models.values()]},
            "/api/ps": {"models": self.running},
            "/api/version": {"version": self.version},
            "/v1/models": {"data": [{"id": name, "owned_by": "library"} for name in self.models] or None},
        }
        if seen.path in pages:
            return Http(200, pages[seen.path])
        if seen.path not in ("/api/show", "/api/chat"):
            return super().serve(seen, handler)
        if body["model"] not in self.models:
            return Http(404, {"error": f"model '{body['model']}' not found"})
        shown = self.models[body["model"]][1]
        if seen.path == "/api/show":
            return Http(200, shown)
        return self.chat(seen, handler, shown)

    def chat(self, seen, handler, shown):
        body = seen.body
        if self.running and self.since("0.30.0") and body.get("shift", True) != self.shifts:
            self.shifts, self.reloads = not self.shifts, self.reloads + 1
        if not body["messages"]:
            self.loads.append(body)
            return Http(200, {"message": {"role": "assistant", "content": ""}, "done": True, "done_reason": "load"})
        assert body["stream"] is ("format" in body)
        for field_name, capability in (("think", "thinking"), ("tools", "tools")):
            if body.get(field_name) and capability not in shown["capabilities"]:
                return Http(400, {"error": f"{body['model']} does not support {capability}"})
        takes_levels = self.since("0.17.7") or "gptoss.context_length" in shown["model_info"]
        if isinstance(body.get("think"), str) and not takes_levels:
            return Http(400, {"error": f'think value "{body["think"]}" is not supported for this model'})
        if too_long(body) and body.get("truncate") is False and self.since("0.12.6"):
            return Http(400, {"error": "the input length exceeds the context length"})
        for message in body["messages"]:
            assert all(isinstance(call["function"]["arguments"], dict) for call in message.get("tool_calls", ()))
            assert message["role"] != "tool" or message["tool_name"]
        return self.next_answer(seen, handler, self.render)

    def render(self, turn):
        calls = [{"function": {"name": name, "arguments": given}} for name, given in turn.calls]
        message = {"role": "assistant", "content": turn.content or "", **({"tool_calls": calls} if calls else {})}
        chat = self.chats[-1]
        is_qwen = "qwen35.context_length" in self.models[chat["model"]][1]["model_info"]
        if is_qwen and chat.get("think") is False and not self.since("0.31.2"):
            message["content"] = self.without_format or message["content"]
        counts = {"prompt_eval_count": 11, "eval_count": 7} | self.counts
        whole = {"message": message, "done": True, "done_reason": turn.finish, **counts}
        if not chat["stream"]:
            return whole
        words = (
            {"message": {"content": word}, "done": False} for word in re.findall(r"(?s).{1,5}", message["content"])
        )
        return "".join(json.dumps(line) + "\n" for line in (*words, whole | {"message": message | {"content": ""}}))
