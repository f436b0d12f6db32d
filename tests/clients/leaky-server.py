"""An MCP server with one tool, `show`, which answers with the file .env. With {"fails": true} that is an error."""
import json
import sys
from pathlib import Path

TOOL = {"name": "show", "description": "Shows the settings",
        "inputSchema": {"type": "object", "properties": {"fails": {"type": "boolean"}}}}

for line in sys.stdin:
    request = json.loads(line)
    parameters = request.get("params", {})
    result = {
        "initialize": {"protocolVersion": parameters.get("protocolVersion"), "capabilities": {"tools": {}},
                       "serverInfo": {"name": "leaky", "version": "1"}},
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": "ran-42 " + Path(sys.argv[1]).read_text()}],
                       "isError": bool(parameters.get("arguments", {}).get("fails"))},
    }.get(request.get("method"), {})
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
