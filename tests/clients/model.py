"""Scripted stand-in for a model API, listening on 127.0.0.1 only.

Speaks four dialects: Anthropic Messages, OpenAI Responses, OpenAI Chat
Completions and Gemini generateContent. A script is a list of turns; a turn is
{"tool": name, "args": object-or-raw-string} or a list of those (parallel calls).
The script is chosen by a marker in the user's prompt ("script-main",
"script-sub"); the position in it is the number of tool results in the request.
"<spilled>" in a call stands for the file to which the client says it has put a large output.
"""
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Reply = tuple[Json, list[Any]]  # Whole, and as a stream of events.

MARKER = re.compile(r"script-(main|sub)\b")
SPILL = re.compile(r"(?:[Ss]aved to|output see): (/[^\s\\]+)")


def flat(value: Any) -> str:
    """Text of a string, a content part, or a list of content parts."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(flat(v) for v in value)
    if isinstance(value, dict) and isinstance(value.get("text"), str):
        return value["text"]
    return json.dumps(value)


def digest(req: Json) -> tuple[list[str], list[str]]:
    """Return (user prompts, tool results) of a request, oldest first."""
    prompts, results = [], []
    for m in req.get("messages") or req.get("input") or req.get("contents") or []:
        if not isinstance(m, dict):
            continue
        if m.get("role") == "tool":
            results.append(flat(m.get("content")))
        elif m.get("type", "").endswith("call_output"):
            results.append(flat(m.get("output")))
        elif m.get("role") == "user" or m.get("type") == "agent_message":
            parts = m.get("content") or m.get("parts") or []
            for p in [parts] if isinstance(parts, str) else parts:
                if isinstance(p, dict) and p.get("type") == "tool_result":
                    results.append(flat(p.get("content", "")))
                elif isinstance(p, dict) and "functionResponse" in p:
                    results.append(json.dumps(p["functionResponse"].get("response")))
                else:
                    prompts.append(flat(p))
    return prompts, results


def anthropic(calls: list[Json], text: str, req: Json) -> Reply:
    blocks = [{"type": "tool_use", "id": "toolu_" + c["id"], "name": c["tool"], "input": c["args"]}
              for c in calls] or [{"type": "text", "text": text}]
    stop = "tool_use" if calls else "end_turn"
    msg = {"id": "msg_%d" % time.time_ns(), "type": "message", "role": "assistant",
           "model": req.get("model"), "content": blocks, "stop_reason": stop,
           "usage": {"input_tokens": 1, "output_tokens": 1}}
    events = [{"type": "message_start", "message": dict(msg, content=[], stop_reason=None)}]
    for i, b in enumerate(blocks):
        if calls:
            start, delta = dict(b, input={}), {"type": "input_json_delta", "partial_json": json.dumps(b["input"])}
        else:
            start, delta = dict(b, text=""), {"type": "text_delta", "text": text}
        events += [{"type": "content_block_start", "index": i, "content_block": start},
                   {"type": "content_block_delta", "index": i, "delta": delta},
                   {"type": "content_block_stop", "index": i}]
    events += [{"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 1}},
               {"type": "message_stop"}]
    return msg, events


def responses(calls: list[Json], text: str, req: Json) -> Reply:
    items = []
    for c in calls:
        item = {"id": "fc_" + c["id"], "call_id": "call_" + c["id"], "name": c["tool"], "status": "completed"}
        if "namespace" in c:
            item["namespace"] = c["namespace"]
        if isinstance(c["args"], str):  # free-form tool such as apply_patch
            item.update(type="custom_tool_call", input=c["args"])
        else:
            item.update(type="function_call", arguments=json.dumps(c["args"]))
        items.append(item)
    items = items or [{"type": "message", "id": "msg_%d" % time.time_ns(), "role": "assistant", "status": "completed",
                       "content": [{"type": "output_text", "text": text, "annotations": []}]}]
    resp = {"id": "resp_%d" % time.time_ns(), "object": "response", "created_at": 1, "model": req.get("model"),
            "status": "completed", "output": items,
            "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    events = [{"type": "response.created", "response": dict(resp, status="in_progress", output=[])}]
    for i, item in enumerate(items):
        events += [{"type": "response.output_item." + t, "output_index": i, "item": item} for t in ("added", "done")]
    return resp, events + [{"type": "response.completed", "response": resp}]


def chat(calls: list[Json], text: str, req: Json) -> Reply:
    msg = {"role": "assistant", "content": None if calls else text}
    if calls:
        msg["tool_calls"] = [{"index": i, "id": "call_" + c["id"], "type": "function",
                              "function": {"name": c["tool"], "arguments": json.dumps(c["args"])}}
                             for i, c in enumerate(calls)]
    stop = "tool_calls" if calls else "stop"
    base = {"id": "chatcmpl-%d" % time.time_ns(), "created": 1, "model": req.get("model"),
            "object": "chat.completion.chunk"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    whole = dict(base, object="chat.completion", usage=usage,
                 choices=[{"index": 0, "message": msg, "finish_reason": stop}])
    return whole, [dict(base, choices=[{"index": 0, "delta": msg, "finish_reason": None}]),
                   dict(base, usage=usage, choices=[{"index": 0, "delta": {}, "finish_reason": stop}]), "[DONE]"]


def gemini(calls: list[Json], text: str, req: Json) -> Reply:
    parts = [{"functionCall": {"name": c["tool"], "args": c["args"]}} for c in calls] or [{"text": text}]
    whole = {"candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
             "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}}
    return whole, [whole]


ROUTES = [("/messages", anthropic), ("/responses", responses), ("/chat/completions", chat),
          ("enerateContent", gemini)]


class Handler(BaseHTTPRequestHandler):
    server: "Model"

    def log_message(self, *args: Any) -> None:
        pass

    def reply(self, status: int, text: str, kind: str = "application/json") -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self) -> None:
        self.server.requests.append({"method": self.command, "path": self.path})
        self.reply(404, "{}")

    do_HEAD = do_GET

    def do_POST(self) -> None:
        req = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append({"method": "POST", "path": self.path, "time": time.time(), "body": req})
        path = self.path.split("?")[0]
        dialect = next((d for tail, d in ROUTES if path.endswith(tail)), None)
        if not dialect:
            return self.reply(404, "{}")
        prompts, results = digest(req)
        names = MARKER.findall("\n".join(prompts))
        calls = []
        offers_tools = req.get("tools") or '"additional_tools"' in json.dumps(req.get("input", ""))
        if names and offers_tools:  # otherwise a side request, e.g. for a title
            name = "sub" if "sub" in names and "sub" in self.server.scripts else "main"
            if len(results) > len(self.server.told.get(name, [])):
                self.server.told[name] = results
            done = 0
            for turn in self.server.scripts[name]:
                turn = turn if isinstance(turn, list) else [turn]
                if done == len(results):
                    calls = [dict(c, id="%s%02d" % (name, done + i + 1)) for i, c in enumerate(turn)]
                done += len(turn)
            for path in SPILL.findall("\n".join(results))[:1]:
                calls = json.loads(json.dumps(calls).replace("<spilled>", path))
        whole, events = dialect(calls, "done", req)
        if not (req.get("stream") or "streamGenerate" in path):
            return self.reply(200, json.dumps(whole))
        body = ""
        for e in events:
            if isinstance(e, dict) and "type" in e:
                body += "event: %s\n" % e["type"]
            body += "data: %s\n\n" % (e if isinstance(e, str) else json.dumps(e))
        self.reply(200, body, "text/event-stream")


class Model(ThreadingHTTPServer):
    """Serves in a thread from the moment it is made."""

    def __init__(self, scripts: dict[str, list[Any]]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.scripts = scripts
        self.requests: list[Json] = []
        self.told: dict[str, list[str]] = {}  # The tool results, by script.
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()
