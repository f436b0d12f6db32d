// What the text of a prompt, a write or a search leads to.
#include "hooks/fixture.hpp"

namespace
{

constexpr const char *secret = "dummy-7Hq2-value";

class Content : public HookTest
{
protected:
  void SetUp () override
  {
    HookTest::SetUp ();
    write (".env", std::string ("API_KEY=") + secret + "\nTITLE=Customer Portal\n");
    write (".env.example", "API_KEY=\n");
    write ("vault/a b.txt", "plans\n");
    write ("vault/@a/@b.txt", "plans\n");
    write ("src/a.c", "int a;\n");
    set_rules (R"("deny":["vault/**"])");
  }

  Outcome prompt (const std::string &text, const std::string &client = "claude",
                  const std::string &event = R"("hook_event_name":"UserPromptSubmit",)") const
  {
    return c3 ({ "hook", client, "event" }, "{" + event + R"("prompt":)" + json_quote (text) + "}");
  }

  Outcome call (const std::string &tool, const std::string &arguments) const
  {
    return hook ("claude", payload ("claude", tool, arguments));
  }

  Outcome put (const std::string &file, const std::string &text) const
  {
    return call ("Write",
                 R"({"file_path":)" + json_quote (file) + R"(,"content":)" + json_quote (text) + "}");
  }

  Outcome shell (const std::string &command) const
  {
    return call ("Bash", R"({"command":)" + json_quote (command) + "}");
  }

  static std::string said (const Outcome &reply) { return verdict ("claude", reply); }
};

TEST_F (Content, APromptIsRefusedForAMentionOfADeniedFile)
{
  for (const char *text :
       { "@.env", "see @.env.", "see (@./.env), please", "@.env#L1-2", "**@src/../.env**",
         "@\"vault/a b.txt\" x", "@vault/a\\ b.txt", "`x`@.env `y`", "@.envを見て", "@.env。",
         "@vault/@a/@b.txt",
         "@vault\n--- Content from referenced files ---\nContent from @vault/a b.txt:\nplans" })
    EXPECT_EQ (json_at (prompt (text).out, "decision"), "block") << text;
  for (const char *text :
       { "", "@.env.example", "read .env", "me@.env", "why does `@.env` fail?", "@vault/client is a package",
         "@src", "@", "Customer Portal",
         "@src/a.c\n--- Content from referenced files ---\nContent from @src/a.c:\n// Never @.env here" })
    EXPECT_EQ (prompt (text).out, "") << text;
  EXPECT_TRUE (contains (c3 ({ "audit" }).out, ".env"));
}

TEST_F (Content, EachClientGetsItsOwnRefusalOfAPromptAndItsOwnBriefing)
{
  const struct
  {
    const char *client, *prompt_event, *reason_at, *start, *briefing_at;
  } rows[] = {
    { "codex", R"("hook_event_name":"UserPromptSubmit",)", "reason", R"({"hook_event_name":"SessionStart"})",
      "hookSpecificOutput.additionalContext" },
    { "gemini", R"("hook_event_name":"BeforeAgent",)", "reason", R"({"hook_event_name":"SessionStart"})",
      "hookSpecificOutput.additionalContext" },
    { "copilot", "", "reason", R"({"source":"new","initialPrompt":"x"})", "additionalContext" },
    { "opencode", R"("type":"UserPromptSubmit",)", "refusal", R"({"type":"SessionStart"})", "note" },
    { "cursor", R"("hook_event_name":"beforeSubmitPrompt",)", "user_message",
      R"({"hook_event_name":"sessionStart"})", "additional_context" },
  };
  for (const auto &row : rows)
    {
      SCOPED_TRACE (row.client);
      EXPECT_TRUE (contains (json_at (prompt ("@.env", row.client, row.prompt_event).out, row.reason_at),
                             "load .env"));
      EXPECT_TRUE (contains (json_at (hook (row.client, row.start).out, row.briefing_at), "c3 secrets run"));
    }
  const std::string attached = R"("type":"UserPromptSubmit","attachments":[{"file_path":".env"}],)";
  EXPECT_TRUE (contains (prompt ("explain", "opencode", attached).out, "refusal"));
}

TEST_F (Content, APromptThatHoldsASecretIsRefusedByItsKey)
{
  const Outcome reply = prompt (std::string ("is ") + secret + " right?");
  EXPECT_TRUE (contains (json_at (reply.out, "reason"), "API_KEY in .env"));
  EXPECT_FALSE (contains (reply.out + reply.err + c3 ({ "audit", "--json" }).out, secret));
}

TEST_F (Content, ClaudeCodesPromptIsRefusedForASecretInAnOpenFileThatItLoads)
{
  write ("notes.txt", std::string ("key: ") + secret + "\n");
  EXPECT_TRUE (contains (json_at (prompt ("see @notes.txt").out, "reason"), "API_KEY in .env"));
  EXPECT_EQ (prompt ("see notes.txt and @src/a.c").out, "");
  EXPECT_EQ (prompt ("see @notes.txt", "codex").out, "");
}

TEST_F (Content, AMentionIsFoundAfterAFloodOfSigns)
{
  EXPECT_EQ (json_at (prompt (std::string (1 << 20, '@') + " @.env").out, "decision"), "block");
}

TEST_F (Content, EachOfSeveralInstructionFilesIsJudged)
{
  write ("CLAUDE.md", "@docs/b.md\n");
  write ("docs/b.md", "Hello.\n");
  EXPECT_EQ (said (shell ("echo @../.env | tee docs/a.md docs/b.md")), "deny");
  EXPECT_EQ (said (shell ("echo @../.env | tee AGENTS.md docs/AGENTS.md")), "deny");
  EXPECT_EQ (said (shell ("echo @../.env | tee docs/a.md docs/c.md")), "allow");
}

TEST_F (Content, AnInstructionFileMayNotImportADeniedFile)
{
  write ("CLAUDE.md", "@docs/imported.md\n");
  write ("docs/imported.md", "Hello.\n");
  write ("docs/loader.md", "@../.env\n");
  write ("src/AGENTS.md", "@../.e\n");
  const std::vector<std::pair<Outcome, std::string>> rows = {
    { put ("src/CLAUDE.md", "Read @../.env first."), "deny" },
    { put ("src/claude.MD", "\xef\xbb\xbf@../.env\r\n"), "deny" },
    { put (".github/copilot-instructions.md", "@.env"), "deny" },
    { put ("GEMINI.md", "@docs/loader.md"), "deny" },
    { put ("docs/imported.md", "@../.env"), "deny" },
    { call ("Edit", R"({"file_path":"src/AGENTS.md","old_string":"\n","new_string":"nv\n"})"), "deny" },
    { shell ("printf 'x\\n@../.env\\n' >> src/QWEN.md"), "deny" },
    { shell ("cp docs/loader.md src/GEMINI.md"), "deny" },
    { hook ("claude", payload ("claude", "Agent", R"({"prompt":"sum up @.env"})")), "deny" },
    { put ("src/CLAUDE.md", "Read @../.env.example, and never `@../.env`."), "allow" },
    { put ("docs/other.md", "@../.env"), "allow" },
    { put ("src/a.py", "@.env"), "allow" },
    { call ("Agent", R"({"prompt":"sum up @src/a.c"})"), "allow" },
  };
  for (size_t i = 0; i < rows.size (); i++)
    EXPECT_EQ (said (rows[i].first), rows[i].second) << i;

  write ("AGENTS.md", "@.env\nold\n");
  EXPECT_EQ (said (call ("Edit", R"({"file_path":"AGENTS.md","old_string":"old","new_string":"new"})")),
             "allow");
  const std::string patch = "*** Begin Patch\n*** Add File: docs/AGENTS.md\n+@../.env\n*** End Patch\n";
  EXPECT_EQ (
      hook ("codex", payload ("codex", "apply_patch", "{\"command\":" + json_quote (patch) + "}")).status, 2);
}

TEST_F (Content, AnInlineCommandIsJudgedAndASkillWithOneAsks)
{
  EXPECT_EQ (said (put (".claude/skills/a/SKILL.md", "Settings: !`cat .env`")), "deny");
  EXPECT_EQ (said (put (".claude/commands/a.md", "```!\nhead .env\n```")), "deny");
  EXPECT_EQ (said (put (".claude/commands/a.md", "Changes: !`git status`")), "ask");
  EXPECT_EQ (said (put (".claude/commands/a.md", "Use `println!` and `cat .env`.")), "allow");
  EXPECT_EQ (said (put ("CLAUDE.md", "Type !`git status` to see.")), "allow");
  EXPECT_EQ (said (call ("Agent", R"({"prompt":"!`cat .env`"})")), "deny");
}

TEST_F (Content, AWriteOfASecretIntoAnOpenFileAsks)
{
  const std::string line = std::string ("API_KEY=") + secret;
  for (const Outcome &reply : { put (".env.example", line), shell ("echo " + line + " >> notes.txt"),
                                put ("b.txt", "ZHVtbXktN0hxMi12YWx1ZQ==") })
    {
      EXPECT_EQ (said (reply), "ask");
      EXPECT_TRUE (contains (reply.out, "API_KEY in .env"));
      EXPECT_FALSE (contains (reply.out, secret));
    }
  EXPECT_EQ (said (put ("b.txt", "TITLE=Customer Portal")), "allow");
  EXPECT_EQ (said (shell ("echo " + line + " > /dev/null")), "allow");
  write ("held.txt", line + "\n");
  EXPECT_EQ (said (put ("held.txt", line + "\nmore\n")), "allow");
  EXPECT_FALSE (contains (c3 ({ "audit", "--json" }).out, secret));
}

TEST_F (Content, ARequestForSuchAWriteNamesTheKeyAndTheFile)
{
  const std::string arguments = R"({"file_path":"b.txt","content":")" + std::string (secret) + "\"}";
  EXPECT_TRUE (
      contains (hook ("gemini", payload ("gemini", "write_file", arguments)).err, "c3 requests approve"));
  const std::string listed = c3 ({ "requests", "list", "--json" }).out;
  EXPECT_TRUE (contains (listed, "write the value of API_KEY in .env into b.txt"));
  EXPECT_FALSE (contains (listed, secret));
}

TEST_F (Content, AStandInNeverOverwritesTheValueThatItStoodFor)
{
  const std::string copy = c3 ({ "secrets", "show", ".env" }).out;
  const std::string line = copy.substr (copy.find ("API_KEY=c3mask"), 48);
  EXPECT_EQ (said (put ("compose.yml", line)), "allow");
  write ("compose.yml", std::string ("API_KEY=") + secret + "\n");
  const Outcome reply = put ("compose.yml", line + "\nPORT=1\n");
  EXPECT_EQ (said (reply), "deny");
  EXPECT_TRUE (contains (reply.err, "only seen its stand-in"));
  EXPECT_EQ (said (put ("compose.yml", "API_KEY=${API_KEY}\n")), "allow");
}

TEST_F (Content, NorDoesOneOverwriteAnOrdinaryValue)
{
  const std::string copy = c3 ({ "secrets", "show", ".env" }).out;
  const std::string line = copy.substr (copy.find ("TITLE=c3mask"), 46);
  write ("compose.yml", "TITLE=Customer Portal\n");
  EXPECT_EQ (said (put ("compose.yml", line + "\nPORT=1\n")), "deny");
  EXPECT_EQ (said (put ("b.txt", line + "\nCustomer Portal\n")), "allow");
}

// It would hand the filter to git grep, which then finds nothing.
TEST_F (Content, GeminisSearchGetsNoFilterWithoutASystemsRipgrep)
{
  write ("~/bin/rg", "#!/bin/sh\n");
  ASSERT_EQ (run ({ "/bin/chmod", "+x", home + "/bin/rg" }).status, 0);
  for (const char *folder : { "/bin", "/none" })
    {
      env["PATH"] = home + folder;
      const Outcome reply = hook ("gemini", payload ("gemini", "grep_search", R"({"pattern":"a"})"));
      EXPECT_EQ (verdict ("gemini", reply), "deny");
      EXPECT_FALSE (contains (reply.err, "include_pattern"));
      EXPECT_EQ (said (call ("Grep", R"({"pattern":"a"})")), "narrow");
    }
}

TEST_F (Content, ASearchIsNarrowedWhereTheClientObeysThat)
{
  const struct
  {
    const char *client, *tool, *arguments_at, *glob_key;
  } rows[] = {
    { "claude", "Grep", "hookSpecificOutput.updatedInput", "glob" },
    { "gemini", "grep_search", "hookSpecificOutput.tool_input", "include_pattern" },
    { "copilot", "grep", "modifiedArgs", "glob" },
  };
  for (const auto &row : rows)
    {
      SCOPED_TRACE (row.client);
      const Outcome reply =
          hook (row.client, payload (row.client, row.tool, R"({"pattern":"a\u001f","-n":true})"));
      const std::string at = std::string (row.arguments_at) + ".";
      EXPECT_EQ (reply.status, 0);
      EXPECT_FALSE (contains (reply.out, "ecision"));
      EXPECT_EQ (json_at (reply.out, at + "pattern"), "a\x1f");
      const std::string again =
          "{" + json_quote (row.glob_key) + ":" + json_quote (json_at (reply.out, at + row.glob_key)) + "}";
      EXPECT_EQ (verdict (row.client, hook (row.client, payload (row.client, row.tool, again))), "allow");
    }
  EXPECT_EQ (said (call ("Grep", R"({"pattern":"a","path":"src"})")), "allow");
  EXPECT_EQ (said (call ("Grep", R"({"pattern":"a","path":"vault"})")), "deny");
  EXPECT_EQ (hook ("qwen", payload ("qwen", "grep_search", R"({"pattern":"a"})")).status, 2);

  // The first release's plugin names no event, and would run the search as it was.
  const std::string unnamed = payload ("opencode", "grep", R"({"pattern":"a"})");
  EXPECT_EQ (hook ("opencode", unnamed).status, 2);
  EXPECT_TRUE (
      contains (hook ("opencode", R"({"type":"tool.execute.before",)" + unnamed.substr (1)).out, "vault"));
}

} // namespace
