// The hooks after a call. tests/clients/redaction.py shows that the real clients obey these replies.
#include "hooks/fixture.hpp"

namespace
{

constexpr const char *secret = "dummy-7Hq2-value";

struct OutputShape
{
  const char *client;
  const char *members; // That make a call's payload one after the call, with <text>.
  const char *text_at; // In the reply.
};

constexpr OutputShape output_shapes[] = {
  { "claude", R"("tool_response":{"stdout":<text>,"stderr":"","interrupted":false,"size":1.5})",
    "hookSpecificOutput.updatedToolOutput.stdout" },
  { "codex", R"("tool_response":<text>)", "reason" },
  { "gemini", R"("tool_response":{"llmContent":<text>,"returnDisplay":<text>})", "reason" },
  { "qwen", R"("tool_response":{"llmContent":<text>})", "stopReason" },
  { "copilot", R"("toolResult":{"resultType":"success","textResultForLlm":<text>})",
    "modifiedResult.textResultForLlm" },
  { "opencode", nullptr, "output.output" },
};

class Redaction : public HookTest
{
protected:
  void SetUp () override
  {
    HookTest::SetUp ();
    write (".env", std::string ("API_KEY=") + secret + "\nTITLE=Customer Portal\n");
  }

  std::string after (const OutputShape &shape, const std::string &json,
                     const std::string &command = "sh show.sh") const
  {
    const std::string arguments = "{\"command\":" + json_quote (command) + "}";
    if (shape.members == nullptr)
      return R"({"type":"tool.execute.after","directory":)" + json_quote (project)
             + R"(,"input":{"tool":"bash","args":)" + arguments + R"(},"output":{"output":)" + json + "}}";
    std::string text = payload (shape.client, shape_of (shape.client).shell_tool, arguments);
    text = replaced (replaced (text, "PreToolUse", "PostToolUse"), "BeforeTool", "AfterTool");
    return text.insert (text.size () - 1, "," + replaced (shape.members, "<text>", json));
  }

  // What Codex's model gets.
  std::string shown (const std::string &output, const std::string &command = "sh show.sh") const
  {
    const Outcome reply = hook ("codex", after (output_shapes[1], json_quote (output), command));
    EXPECT_EQ (reply.status, 0) << reply.err;
    return reply.out.empty () ? output : json_at (reply.out, "reason");
  }

  std::string batch (const std::string &calls) const
  {
    return R"({"hook_event_name":"PostToolBatch","cwd":)" + json_quote (project) + R"(,"tool_calls":[)"
           + calls + "]}";
  }

  std::string log () const { return c3 ({ "audit", "--json" }).out; }
};

TEST_F (Redaction, EachClientGetsItsOwnReplyAndOnlyForASecret)
{
  for (const auto &shape : output_shapes)
    {
      SCOPED_TRACE (shape.client);
      const Outcome clean = hook (shape.client, after (shape, R"("all is well")"));
      EXPECT_EQ (clean.out + clean.err, "");
      const Outcome reply =
          hook (shape.client, after (shape, json_quote (std::string ("é \"") + secret + "\"\n$V")));
      EXPECT_EQ (reply.status, 0);
      const std::string text = json_at (reply.out, shape.text_at);
      EXPECT_TRUE (contains (text, "é \"c3mask"));
      EXPECT_TRUE (contains (text, "\"\n$V"));
      EXPECT_TRUE (contains (reply.out, "[c3-redacted]"));
      EXPECT_TRUE (contains (reply.err, "API_KEY in .env"));
      EXPECT_FALSE (contains (reply.out + reply.err, secret));
    }
  EXPECT_TRUE (contains (log (), R"("verdict":"deny","op":"redact")"));
  EXPECT_TRUE (contains (log (), R"("detail":"API_KEY")"));
  EXPECT_FALSE (contains (log (), secret));
}

TEST_F (Redaction, ClaudeCodeGetsTheToolsOwnShapeBack)
{
  const std::string reply = hook ("claude", after (output_shapes[0], json_quote (secret))).out;
  EXPECT_TRUE (contains (reply, R"(","stderr":"","interrupted":false,"size":1.5})"));
  EXPECT_TRUE (contains (json_at (reply, "systemMessage"), "API_KEY in .env"));
}

TEST_F (Redaction, FindsASecretInEveryPartOfAnOutput)
{
  for (const std::string &output : { replaced (R"({"content":[{"type":"text","text":"<>"}]})", "<>", secret),
                                     replaced (R"({"<>":null})", "<>", secret),
                                     replaced (R"("\u0000\ud800\u001f<>\u0000")", "<>", secret),
                                     std::string (R"("ZHVtbXktN0hxMi12YWx1ZQ==")") })
    {
      const std::string text = json_at (hook ("codex", after (output_shapes[1], output)).out, "reason");
      EXPECT_TRUE (contains (text.substr (text.find ('\n')), "c3mask")) << output;
      EXPECT_FALSE (contains (text, secret));
    }
}

TEST_F (Redaction, LeavesPlainWordsAloneUnlessTheirKeyIsAssigned)
{
  const std::vector<std::pair<std::string, bool>> lines = {
    { "BUCKET=acme-uploads", false },
    { "SITE=https://portal.example.org/v1", false },
    { "MODEL=some-model-4-5-20250929", false },
    { "KEY_FILE=./config/account.json", false },
    { "JWT_SECRET=supersecret", true },
    { "THING=x9Kq2mZ7pL", true },
    { "STORE=postgres://app:supersafe@db.example.org/app", true },
    { "HOOK=https://chat.example.org/T0/Xk29sLq81mZp0vTr", true },
  };
  for (const auto &[line, is_secret] : lines)
    {
      write (".env.local", line + "\n");
      const std::string value = line.substr (line.find ('=') + 1);
      EXPECT_EQ (contains (shown ("at " + value), value), !is_secret) << line;
      EXPECT_FALSE (contains (shown (line), value)) << line;
    }
}

TEST_F (Redaction, KnowsCredentialsInHomeAndTokensInTheEnvironment)
{
  write ("~/.aws/credentials", "[default]\naws_secret_access_key = dummyAws7x2Qv9Lk3Zt8\n");
  env["DEPLOY_TOKEN"] = "d9Kq2mZ7pL4xW8vB3nT6";
  env["SSH_AUTH_SOCK"] = "/tmp/ssh-X4bQ7mZ2pL9xW8vB3/agent";
  const std::string text =
      shown ("dummyAws7x2Qv9Lk3Zt8 d9Kq2mZ7pL4xW8vB3nT6 /tmp/ssh-X4bQ7mZ2pL9xW8vB3/agent");
  EXPECT_FALSE (contains (text, "dummyAws") || contains (text, "d9Kq2"));
  EXPECT_TRUE (contains (text, "DEPLOY_TOKEN in the environment"));
  EXPECT_TRUE (contains (text, " /tmp/ssh-X4bQ7mZ2pL9xW8vB3/agent"));
}

TEST_F (Redaction, KnowsALoneTokenThatWasSavedWithAByteOrderMark)
{
  set_rules (R"("deny":["token"])");
  write ("token", "\xef\xbb\xbfsome-long-phrase\r\n");
  EXPECT_FALSE (contains (shown ("it is some-long-phrase"), "some-long-phrase"));
}

TEST_F (Redaction, TheProjectsPathIsNoSecretThoughALoginFileListsIt)
{
  folder ("~/x9Kq2mZ7pL");
  write ("~/.copilot/config.json",
         R"({"trustedFolders":[)" + json_quote (path ("~/x9Kq2mZ7pL")) + R"(],"token":"/x9Kq2mZ7pL4"})");
  EXPECT_EQ (shown (path ("~/x9Kq2mZ7pL/a.c")), path ("~/x9Kq2mZ7pL/a.c"));
  EXPECT_FALSE (contains (shown ("/x9Kq2mZ7pL4"), "x9Kq"));
}

TEST_F (Redaction, TakesNoSecretFromDeniedCodeOrLogs)
{
  set_rules (R"("deny":["private/**"])");
  write ("private/app.log", "started\nat 3f786850e387550fdab836ed7e6dc881de23001b\n");
  write ("private/lexer.c", "{\n  token = next_token (lexer);\n");
  write ("private/settings.py", "DEBUG = False\nPASSWORD = 'dummy-9Zt4-value'\n");
  const std::string harmless = "3f786850e387550fdab836ed7e6dc881de23001b next_token (lexer);";
  EXPECT_EQ (shown (harmless), harmless);
  EXPECT_FALSE (contains (shown ("dummy-9Zt4-value"), "dummy-9Zt4-value"));
}

TEST_F (Redaction, ASecretFileThatCannotBeParsedBreaksNothing)
{
  write (".env.broken", std::string ("A=\"never closed\n\0\xff\xfe", 19));
  write ("~/.docker/config.json", "{ not JSON");
  ASSERT_EQ (run ({ "/usr/bin/mkfifo", ".env.pipe" }).status, 0);
  EXPECT_EQ (shown ("all is well"), "all is well");
  EXPECT_FALSE (contains (shown (secret), secret));
}

TEST_F (Redaction, AStaleVariableOfARunDoesNotSwitchItOff)
{
  REQUIRE_OR_SKIP (!contains (run ({ "/bin/grep", "NoNewPrivs", "/proc/self/status" }).out, "1"));
  env["C3_RUN"] = "0123456789abcdef";
  EXPECT_FALSE (contains (shown (secret), secret));
}

TEST_F (Redaction, GeminiGetsNoMoreOfALargeOutputThanItWouldShow)
{
  std::string output = secret;
  for (int i = 0; i < 50000; i++)
    output += "éé";
  const std::string text =
      json_at (hook ("gemini", after (output_shapes[2], json_quote (output + "end"))).out, "reason");
  EXPECT_LT (text.size (), 41000U);
  EXPECT_TRUE (contains (text, "é\n[c3 has left out "));
  EXPECT_TRUE (contains (text, "éend"));
  EXPECT_FALSE (contains (text, "\\x"));
}

TEST_F (Redaction, ClaudeCodesTurnEndsOnlyWhenAFailedCallHoldsASecret)
{
  const std::string call =
      R"({"tool_name":"Bash","tool_input":{"command":"make"},"tool_response":"Exit code 2\n<>"})";
  EXPECT_EQ (hook ("claude", batch (replaced (call, "<>", "TITLE=Customer Portal"))).out, "");
  const Outcome reply = hook ("claude", batch (replaced (call, "<>", secret) + "," + call));
  EXPECT_EQ (json_at (reply.out, "decision"), "block");
  EXPECT_TRUE (contains (json_at (reply.out, "reason"), "API_KEY in .env"));
  EXPECT_TRUE (contains (log (), R"("op":"stop")"));
}

TEST_F (Redaction, QwenCodeReplacesTheLastResultOfABatchAndLogsAnEarlierOne)
{
  const std::string call =
      R"({"tool_name":"run_shell_command","tool_response":{"response_parts":[{"functionResponse":)"
      R"({"response":{"error":"failed: <>"}}}],"error":"failed: <>"}})";
  const std::string leaking = replaced (call, "<>", secret);
  EXPECT_TRUE (
      contains (json_at (hook ("qwen", batch (call + "," + leaking)).out, "stopReason"), "\nfailed: c3mask"));
  EXPECT_FALSE (contains (log (), "expose"));
  const Outcome reply = hook ("qwen", batch (leaking + "," + call));
  EXPECT_FALSE (contains (reply.out, "stopReason"));
  EXPECT_TRUE (contains (json_at (reply.out, "systemMessage"), "Rotate the secret."));
  EXPECT_TRUE (contains (log (), R"("verdict":"allow","op":"expose")"));
}

TEST_F (Redaction, CursorCanOnlyBeToldOfASecret)
{
  const std::string input = after ({ "cursor", R"("tool_output":<text>)", nullptr }, json_quote (secret));
  const Outcome reply = hook ("cursor", replaced (input, "preToolUse", "postToolUse"));
  EXPECT_EQ (reply.out, "");
  EXPECT_TRUE (contains (reply.err, "Rotate the secret."));
  EXPECT_TRUE (contains (log (), R"("op":"expose")"));
}

TEST_F (Redaction, WhatCannotBeReadIsWithheldButNeverEndsATurn)
{
  for (const std::string &input : { std::string ("{\"cut off"), std::string (65 << 20, ' ') })
    {
      const Outcome withheld = c3 ({ "hook", "codex", "output" }, input);
      EXPECT_EQ (withheld.status, 0);
      EXPECT_TRUE (contains (json_at (withheld.out, "reason"), "withholds the output"));
      const Outcome event = c3 ({ "hook", "claude", "event" }, input);
      EXPECT_EQ (event.status, 0);
      EXPECT_FALSE (contains (event.out, "decision"));
      EXPECT_TRUE (contains (json_at (event.out, "systemMessage"), "unchecked"));
    }
  EXPECT_TRUE (
      contains (c3 ({ "hook", "claude", "output" }, "[").out, R"("updatedToolOutput":{"stdout":"")"));
}

} // namespace
