#include "mcp/client.hpp"

#include <csignal>
#include <unistd.h>

std::string
request_line (const std::string &id, const std::string &method, const std::string &params)
{
  return R"({"jsonrpc":"2.0","id":)" + id + R"(,"method":")" + method + R"(","params":)" + params + "}";
}

std::string
call_line (const std::string &id, const std::string &tool, const Arguments &arguments)
{
  std::string members;
  for (const auto &[name, value] : arguments)
    {
      const bool is_json = name.back () == '=';
      members += members.empty () ? "" : ",";
      members +=
          json_quote (name.substr (0, name.size () - is_json)) + ":" + (is_json ? value : json_quote (value));
    }
  return request_line (id, "tools/call", R"({"name":")" + tool + R"(","arguments":{)" + members + "}}");
}

Result::Result (const std::string &reply)
    : json (reply), text (json_at (reply, "result.content.0.text")), all (text),
      label (json_at (reply, "result._meta.c3/label.class")),
      is_error (json_at (reply, "result.isError") != "false"),
      is_truncated (json_at (reply, "result._meta.c3/truncated") == "true")
{
  if (json_at (reply, "result.content.#") == "2")
    all += "\n" + json_at (reply, "result.content.1.text");
  if (json_at (reply, "result._meta.c3/label.untrusted") != "false")
    label += " untrusted";
}

testing::AssertionResult
succeeds (const Result &result, const std::string &part)
{
  return result.is_error ? testing::AssertionFailure () << result.json : contains (result.all, part);
}

testing::AssertionResult
fails (const Result &result, const std::string &part)
{
  return result.is_error ? contains (result.all, part) : testing::AssertionFailure () << result.json;
}

Client::Client (const Scratch &scratch, const Words &argv, const std::string &revision)
    : process (argv, scratch.cwd, scratch.env)
{
  if (revision.empty ())
    return;
  const std::string params = R"({"protocolVersion":")" + revision
                             + R"(","capabilities":{},"clientInfo":{"name":"tester","version":"1"}})";
  EXPECT_EQ (json_at (ask (request_line ("0", "initialize", params)), "result.protocolVersion"), revision);
  send (R"({"jsonrpc":"2.0","method":"notifications/initialized"})");
}

Client::~Client ()
{
  if (has_finished)
    return;
  const Outcome outcome = finish ();
  EXPECT_EQ (outcome.status, 0) << outcome.err;
  EXPECT_EQ (outcome.out, "");
  if (testing::Test::HasFailure ())
    std::cout << "The server's log:\n" << outcome.err;
}

Outcome
Client::finish ()
{
  has_finished = true;
  return process.finish ();
}

void
Client::send (const std::string &line)
{
  process.send (line + "\n");
}

std::string
Client::receive ()
{
  std::string &out = process.seen.out;
  if (!process.wait_for ("}}\n"))
    return "(no reply) " + process.seen.err;
  std::string line = out.substr (0, out.find ('\n'));
  out.erase (0, line.size () + 1);
  return line;
}

std::string
Client::ask (const std::string &line)
{
  send (line);
  return receive ();
}

Result
Client::call (const std::string &tool, const Arguments &arguments)
{
  const std::string reply = ask (call_line ("\"call\"", tool, arguments));
  EXPECT_EQ (json_at (reply, "id"), "call") << reply;
  return Result (reply);
}

Result
Client::read (const std::string &path)
{
  return call ("read_file", { { "path", path } });
}

Result
Client::shell (const std::string &command)
{
  return call ("shell", { { "command", command } });
}

Result
Client::fetch (const std::string &url)
{
  return call ("http_fetch", { { "url", url } });
}

std::string
Client::project_label ()
{
  const std::string status = call ("status").text;
  return json_at (status, "label.class")
         + (json_at (status, "label.untrusted") == "false" ? "" : " untrusted");
}

static std::string
value_of (const std::string &line)
{
  const size_t start = line.find (' ') + 1;
  return line.substr (start, line.find (';') - start);
}

Web::Web (const Scratch &scratch)
    : process ({ "python3", "-B", source_path ("tests/mcp/web.py") }, scratch.top, scratch.env)
{
  EXPECT_TRUE (process.wait_for (";\n"));
  host = "127.0.0.1:" + value_of (process.seen.out);
  process.seen.out.clear ();
}

std::string
Web::url (const std::string &path) const
{
  return "http://" + host + path;
}

Words
Web::stop ()
{
  kill (process.pid, SIGKILL);
  Words paths = lines_of (process.finish ().out);
  for (std::string &path : paths)
    path = value_of (path);
  return paths;
}

Words
argv_without (const std::string &features)
{
  return { build_path ("tests/mcp/mcp-without"), features, build_path ("c3"), "mcp" };
}

void
approve (const Scratch &scratch, const Result &refusal)
{
  const std::string lead = "c3 requests approve ";
  ASSERT_TRUE (fails (refusal, lead));
  const std::string id = refusal.all.substr (refusal.all.find (lead) + lead.size (), 8);
  const Outcome outcome = scratch.c3_on_terminal ({ "requests", "approve", id });
  EXPECT_EQ (outcome.status, 0) << outcome.out;
}

bool
eventually_exists (const Scratch &scratch, const std::string &name)
{
  for (int tries = 0; tries < 3000 && !scratch.exists (name); tries++)
    usleep (10000);
  return scratch.exists (name);
}
