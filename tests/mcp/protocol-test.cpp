#include "mcp/client.hpp"

#include <csignal>
#include <random>

using Protocol = ScratchTest;
using Clients = ScratchTest;

static std::string
meta (const std::string &revision)
{
  return R"("_meta":{"io.modelcontextprotocol/protocolVersion":")" + revision
         + R"(","io.modelcontextprotocol/clientCapabilities":{}})";
}

static std::string
cancellation (const std::string &id)
{
  return R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":)" + id + "}}";
}

TEST_F (Protocol, OffersItsNewestHandshakeForAnUnknownRevision)
{
  Client client (*this, c3_argv ({ "mcp" }), "");
  for (const char *revision : { "2024-11-05", "2026-07-28", "soon" })
    {
      const std::string reply = client.ask (
          request_line ("1", "initialize", R"({"protocolVersion":)" + json_quote (revision) + "}"));
      EXPECT_EQ (json_at (reply, "result.protocolVersion"), "2025-11-25");
      EXPECT_EQ (json_at (reply, "result.capabilities"), R"({"tools":{}})");
    }
}

TEST_F (Protocol, ServesWithoutAHandshakeWhenARequestNamesItsRevision)
{
  Client client (*this, c3_argv ({ "mcp" }), "");
  const std::string params = "{" + meta ("2026-07-28") + "}";
  EXPECT_EQ (json_at (client.ask (request_line ("1", "server/discover", params)), "result.supportedVersions"),
             R"(["2026-07-28","2025-11-25","2025-06-18"])");
  const std::string list = client.ask (request_line ("2", "tools/list", params));
  EXPECT_EQ (json_at (list, "result.resultType"), "complete");
  EXPECT_EQ (json_at (list, "result.cacheScope"), "public");
  EXPECT_EQ (json_at (client.ask (request_line ("3", "ping", params)), "error.code"), "-32601");

  const std::string refusal = client.ask (request_line ("4", "tools/list", "{" + meta ("2099-01-01") + "}"));
  EXPECT_EQ (json_at (refusal, "error.code"), "-32022");
  EXPECT_EQ (json_at (refusal, "error.data.requested"), "2099-01-01");
  const std::string half = R"({"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}})";
  EXPECT_EQ (json_at (client.ask (request_line ("5", "tools/list", half)), "error.code"), "-32602");
  EXPECT_EQ (json_at (client.ask ("{"), "id"), "(missing)");
}

TEST_F (Protocol, ListsTenToolsAndSaysWhichOnlyRead)
{
  Client client (*this);
  const std::string tools = json_at (client.ask (request_line ("1", "tools/list")), "result.tools");
  std::string seen;
  for (int i = 0; i < std::stoi (json_at (tools, "#")); i++)
    {
      const std::string tool = json_at (tools, std::to_string (i));
      seen += json_at (tool, "name") + json_at (tool, "inputSchema.required");
      seen += json_at (tool, "annotations.readOnlyHint") == "true" ? " reads\n" : "\n";
    }
  EXPECT_EQ (seen, R"(read_file["path"] reads
write_file["path","content"]
edit_file["path","old_string","new_string"]
list[] reads
search["pattern"] reads
shell["command"]
secrets["action"]
http_fetch["url"]
locks["action"]
status[] reads
)");
}

TEST_F (Protocol, AnswersBadMessagesAndGoesOn)
{
  const struct
  {
    const char *why;
    std::string line;
    const char *code, *id;
  } cases[] = {
    { "not JSON", "hello", "-32700", "null" },
    { "cut short", R"({"jsonrpc":"2.0","id":1,"method":)", "-32700", "null" },
    { "not UTF-8", "{\"a\":\"\xff\"}", "-32700", "null" },
    { "a raw NUL", std::string ("{}\0{}", 5), "-32700", "null" },
    { "a key twice", R"({"jsonrpc":"2.0","id":1,"id":2,"method":"ping"})", "-32700", "null" },
    { "too deep", std::string (100000, '['), "-32700", "null" },
    { "a batch", "[" + request_line ("1", "ping") + "]", "-32600", "null" },
    { "no object", "7", "-32600", "null" },
    { "no version", R"({"id":1,"method":"ping"})", "-32600", "1" },
    { "no method", R"({"jsonrpc":"2.0","id":"a"})", "-32600", "a" },
    { "a null id", request_line ("null", "ping"), "-32600", "null" },
    { "an object as id", request_line ("{}", "ping"), "-32600", "null" },
    { "an unknown method", request_line ("-4", "resources/list"), "-32601", "-4" },
    { "params as a list", request_line ("5", "tools/call", "[]"), "-32602", "5" },
    { "no tool", request_line ("6", "tools/call"), "-32602", "6" },
    { "an unknown tool", call_line ("7", "rm", {}), "-32602", "7" },
    { "arguments as text", request_line ("8", "tools/call", R"({"name":"list","arguments":"."})"), "-32602",
      "8" },
    { "a missing argument", call_line ("9", "read_file", {}), "-32602", "9" },
  };
  Client client (*this, c3_argv ({ "mcp" }), "2025-06-18");
  for (const auto &c : cases)
    {
      const std::string reply = client.ask (c.line);
      EXPECT_EQ (json_at (reply, "error.code"), c.code) << c.why;
      EXPECT_EQ (json_at (reply, "id"), c.id) << c.why;
    }

  for (const char *unanswered :
       { "", " \r", R"({"jsonrpc":"2.0","method":"notifications/other"})",
         R"({"jsonrpc":"2.0","id":1,"result":{}})", R"({"jsonrpc":"2.0","method":"notifications/cancelled"})",
         R"({"jsonrpc":"2.0","method":"tools/call","params":{"name":"status"}})" })
    client.send (unanswered);
  EXPECT_EQ (client.ask ("\xef\xbb\xbf" + request_line ("0", "ping") + "\r"),
             R"({"jsonrpc":"2.0","id":0,"result":{}})");
}

TEST_F (Protocol, TellsTheModelWhatIsWrongWithItsArguments)
{
  const struct
  {
    const char *tool;
    Arguments arguments;
    const char *said;
  } cases[] = {
    { "read_file", {}, "\"path\" is missing" },
    { "read_file", { { "path=", "3" } }, "\"path\" must be a string" },
    { "read_file", { { "path", "" } }, "not empty" },
    { "read_file", { { "path=", R"("a\u0000b")" } }, "U+0000" },
    { "read_file", { { "file_path", "a" } }, "It takes path, offset, limit." },
    { "read_file", { { "path", "a" }, { "limit=", "1.5" } }, "must be an integer" },
    { "write_file", { { "path", "a" }, { "content", "" }, { "append=", "true" } }, "no \"append\"" },
    { "write_file", { { "path", "a" }, { "content=", "null" } }, "\"content\" is missing" },
    { "search", { { "pattern", "a" }, { "ignore_case", "yes" } }, "true or false" },
    { "shell", { { "command", "touch a" }, { "timeout_s=", "1e300" } }, "from 1 to 3600" },
    { "locks", { { "action", "force-release" } }, "among list, acquire" },
    { "locks", { { "action", "acquire" }, { "paths=", "[1]" } }, "an array of strings" },
  };
  Client client (*this);
  for (const auto &c : cases)
    EXPECT_TRUE (fails (client.call (c.tool, c.arguments), c.said));
  EXPECT_FALSE (exists ("a"));
  EXPECT_TRUE (succeeds (client.call ("list", { { "path=", "null" } }), ".git/"));
}

TEST_F (Protocol, RefusesAnOversizedLineUnderItsId)
{
  const std::string params =
      R"({"name":"write_file","arguments":{"id":5,"content":")" + std::string (16 << 20, 'x') + "\"}}";
  const Words replies = lines_of (
      c3 ({ "mcp" }, request_line ("1", "tools/call", params) + "\n" + R"({"method":"tools/call","params":)"
                         + params + R"(,"jsonrpc":"2.0","id":"last"})" + "\n" + request_line ("3", "ping"))
          .out);
  ASSERT_EQ (replies.size (), 3U);
  EXPECT_EQ (json_at (replies[0], "id"), "1");
  EXPECT_TRUE (contains (json_at (replies[0], "error.message"), "16 MiB"));
  EXPECT_EQ (json_at (replies[1], "id"), "last");
  EXPECT_EQ (json_at (replies[1], "error.code"), "-32600");
  EXPECT_EQ (json_at (replies[2], "result"), "{}");
}

TEST_F (Protocol, PutsOutOnlyMessagesWhateverComesIn)
{
  env["G_MESSAGES_DEBUG"] = "all";
  write ("a.txt");
  const Words seeds = { call_line ("1", "read_file", { { "path", "a.txt" }, { "offset=", "1" } }),
                        call_line ("\"b\"", "locks", { { "action", "list" }, { "paths=", "[\"a\"]" } }),
                        request_line ("2", "initialize", R"({"protocolVersion":"2025-06-18"})"),
                        request_line ("3", "server/discover", "{" + meta ("2026-07-28") + "}") };
  std::mt19937 random (11);
  std::string input;
  for (int i = 0; i < 2000; i++)
    {
      std::string line = seeds[random () % seeds.size ()];
      line[random () % line.size ()] = static_cast<char> (random ());
      input += line + "\n";
    }
  const Outcome outcome = c3 ({ "mcp" }, input + call_line ("\"end\"", "status", {}));
  EXPECT_EQ (outcome.status, 0) << outcome.err;
  const Words replies = lines_of (outcome.out);
  ASSERT_GT (replies.size (), 1900U);
  for (const std::string &reply : replies)
    ASSERT_EQ (json_at (reply, "jsonrpc"), "2.0") << reply;
  EXPECT_EQ (json_at (replies.back (), "id"), "end");
}

TEST_F (Protocol, KeepsCallsInOrderAndAnswersAllAfterTheInputEnds)
{
  const int count = 300;
  std::string input;
  for (int i = 0; i < count; i++)
    input += call_line ("\"w\"", "write_file", { { "path", "n" }, { "content", std::to_string (i) } }) + "\n"
             + call_line (std::to_string (i), "read_file", { { "path", "n" } }) + "\n";
  const Words replies = lines_of (c3 ({ "mcp" }, input).out);
  ASSERT_EQ (replies.size (), 2U * count);
  for (size_t i = 1; i < replies.size (); i += 2)
    ASSERT_EQ (json_at (replies[i], "result.content.0.text"), json_at (replies[i], "id"));
}

// Its lock on "held" shows whether any process of it is left.
static const Arguments lasting = { { "command",
                                     "exec 3>held; flock 3; setsid sleep 300 & touch started; wait" } };

TEST_F (Protocol, CancelsARunningCallAndAWaitingOne)
{
  Client client (*this);
  client.send (call_line ("1", "shell", lasting));
  ASSERT_TRUE (eventually_exists (*this, "started"));
  client.send (cancellation ("\"1\""));
  EXPECT_TRUE (succeeds (client.call ("list"), "started")) << "a slow call holds up no other for long";
  EXPECT_EQ (run ({ "flock", "-n", "held", "true" }).status, 1);
  client.send (cancellation ("1"));
  EXPECT_EQ (run ({ "flock", "-w", "30", "held", "true" }).status, 0);

  client.send (call_line ("2", "shell", { { "command", "sleep 300" } }) + "\n"
               + call_line ("3", "write_file", { { "path", "never" }, { "content", "" } }) + "\n"
               + cancellation ("3") + "\n" + cancellation ("2"));
  EXPECT_TRUE (fails (client.read ("never"), "No such file"));
}

TEST_F (Protocol, LeavesNoProcessBehindWhenItIsEnded)
{
  for (const int number : { SIGTERM, SIGKILL })
    {
      Client client (*this);
      client.send (call_line ("1", "shell", lasting));
      ASSERT_TRUE (eventually_exists (*this, "started"));
      kill (client.process.pid, number);
      EXPECT_EQ (client.finish ().status, number == SIGTERM ? 0 : 128 + number);
      EXPECT_EQ (run ({ "flock", "-w", "30", "held", "true" }).status, 0);
      remove ("started");
    }
}

TEST_F (Protocol, RefusesAnUnknownBackEnd)
{
  const Outcome outcome = c3 ({ "mcp", "--backend", "docker" });
  EXPECT_EQ (outcome.status, 2);
  EXPECT_TRUE (contains (outcome.err, "docker"));
}

TEST_F (Clients, TheOfficialSdkDrivesEveryToolInEachRevision)
{
  const std::string installed = install_clients ({ "mcp-sdk", "mcp-sdk2" });
  REQUIRE_OR_SKIP (!installed.empty ());
  const Web web (*this);
  write ("~/.c3/config.json", R"({"sandbox": {"hosts": [")" + web.host + "\"]}}");
  write (".c3/config.json", "{}");
  write (".env", "TOKEN=dummy\n");
  const Outcome outcome = run ({ installed + "/bin/node", source_path ("tests/mcp/drive-sdk.cjs"), installed,
                                 build_path ("c3"), web.url ("/page") });
  EXPECT_EQ (outcome.status, 0) << outcome.err;
  EXPECT_EQ (outcome.out,
             "sdk 2025-11-25: 10 tools\nclient 2025-06-18: 10 tools\nclient 2026-07-28: 10 tools\n");
}

TEST_F (Clients, ClaudeCodeWorksWithTheseToolsAlone)
{
  if (is_sanitized)
    return;
  const std::string installed = install_clients ({ "claude" });
  REQUIRE_OR_SKIP (!installed.empty ());
  Process process (
      { "python3", "-B", source_path ("tests/mcp/drive-clients.py"), build_path ("c3"), installed, "claude" },
      top, env);
  const Outcome outcome = process.finish (300);
  EXPECT_EQ (outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_TRUE (contains (outcome.out, "claude: ok"));
}
