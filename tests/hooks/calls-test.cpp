// `c3 hook CLIENT`.
#include "hooks/fixture.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iterator>
#include <poll.h>
#include <regex>
#include <set>
#include <sstream>
#include <sys/inotify.h>
#include <unistd.h>

class Captured : public HookTest, public testing::WithParamInterface<std::string>
{
protected:
  // Copilot drops the reason of a hook from Claude's settings that exits with 2.
  std::string judge (const std::string &name)
  {
    const std::string input =
        replaced (read (source_path ("tests/hooks/payloads/" + name + ".json")), "/home/dev", home);
    const bool is_hybrid = name.find ("claude-format") != std::string::npos;
    const std::string client = is_hybrid ? "claude" : GetParam ();
    Outcome reply = hook (client, input);
    if (is_hybrid && !reply.out.empty ())
      reply.status = reply.status == 0 ? 2 : -1;
    return verdict (client, reply);
  }

  void check_access (const std::string &name, char op, const std::string &file)
  {
    set_rules ((op == 'r' ? "\"deny\":[\"./" : "\"read_only\":[\"./") + file + "\"]");
    const bool narrows = std::regex_search (name, std::regex ("^(claude|gemini|copilot)/(Grep|grep|rg)"));
    EXPECT_EQ (judge (name), narrows ? "narrow" : "deny") << file;
  }

  // Whether a lease that the captured session takes is still held against another.
  bool keeps_lease (const std::string &name)
  {
    const std::string client = GetParam ();
    session =
        client == "opencode" ? "ses_00000000000000000000000002" : "00000000-0000-4000-8000-000000000001";
    EXPECT_EQ (verdict (client, hook (client, write_payload (client, "held.txt"))), "allow");
    EXPECT_EQ (judge (name), "allow");
    return json_at (read (".c3/locks.json"), "locks.#") != "0";
  }

  void check (const std::string &name, const Words &effects)
  {
    SCOPED_TRACE (name);
    remove (".c3");
    const bool ends_turn = effects[0] == "end";
    if (ends_turn || name.find ("Stop") != std::string::npos)
      {
        set_rules ("");
        EXPECT_EQ (keeps_lease (name), !ends_turn);
        return;
      }
    set_rules (effects[0] == "-"      ? R"("deny":["*.txt"])"
               : effects[0][0] == 'r' ? R"("read_only":["*"])"
                                      : "");
    EXPECT_EQ (judge (name), name.find ("essionStart") != std::string::npos ? "brief" : "allow");
    for (const auto &effect : effects)
      if (effect != "-")
        check_access (name, effect[0], effect.substr (2));
  }
};

TEST_P (Captured, EachPayloadTouchesWhatItShould)
{
  for (const char *file : { "src/a.txt", "src/b.txt", "src/c.txt", "pic.png" })
    write (file);
  const std::string folder = GetParam () + std::string ("/");
  Words checked;
  for (const auto &line : lines_of (read (source_path ("tests/hooks/payloads/expected"))))
    if (line.rfind (folder, 0) == 0)
      {
        std::istringstream row (line);
        std::string name;
        row >> name;
        check (name, Words (std::istream_iterator<std::string> (row), {}));
        checked.push_back (name.substr (folder.size ()) + ".json");
      }
  std::sort (checked.begin (), checked.end ());
  EXPECT_EQ (checked, list (source_path ("tests/hooks/payloads/" + folder)));
  EXPECT_GT (checked.size (), 10U);
}

static Words
captured_clients ()
{
  Words names;
  for (const auto &entry : std::filesystem::directory_iterator (source_path ("tests/hooks/payloads")))
    if (entry.is_directory ())
      names.push_back (entry.path ().filename ());
  return names;
}

INSTANTIATE_TEST_SUITE_P (Clients, Captured, testing::ValuesIn (captured_clients ()));

class Calls : public HookTest
{
protected:
  struct Case
  {
    const char *why, *client, *tool, *arguments, *expected;
  };

  void check (const std::vector<Case> &cases)
  {
    set_rules (R"("deny":["vault/**"],"read_only":["db/**","my notes.txt"],"confirm":["deploy/**"])");
    for (const char *file : { ".env", "vault/key", "db/001.sql", "src/a.c", "deploy/run" })
      write (file);
    for (const auto &c : cases)
      {
        const std::string input = payload (c.client, c.tool, replaced (c.arguments, "$PWD", project));
        EXPECT_EQ (verdict (c.client, hook (c.client, input)), c.expected) << c.why;
      }
  }

  std::string claude (const std::string &input) { return verdict ("claude", hook ("claude", input)); }
};

TEST_F (Calls, EveryClientGetsItsOwnKindOfReply)
{
  set_rules (R"("confirm":["deploy/**"])");
  cwd = home;
  for (const auto &client : client_shapes)
    {
      SCOPED_TRACE (client.name);
      const std::string cat = payload (client.name, client.shell_tool, R"({"command":"cat .env"})");
      EXPECT_EQ (verdict (client.name, hook (client.name, cat)), "deny");
      EXPECT_EQ (verdict (client.name, hook (client.name, write_payload (client.name, "plain"))), "allow");
      EXPECT_EQ (verdict (client.name, hook (client.name, "{")), "deny");
      const Outcome question = hook (client.name, write_payload (client.name, "deploy/x"));
      EXPECT_EQ (verdict (client.name, question), client.can_ask ? "ask" : "deny");
      EXPECT_EQ (bool (contains (question.err, "c3 requests approve")), !client.can_ask);
      for (const char *file : { client.user_file, client.project_file })
        EXPECT_TRUE (
            contains (hook ("claude", write_payload ("claude", path (file))).err, "[c3-access:read_only]"));
    }
}

TEST_F (Calls, CodexGetsNoKeyThatItDoesNotKnow)
{
  const Outcome reply = hook ("codex", write_payload ("codex", ".env"));
  EXPECT_EQ (reply.out, R"({"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",)"
                        R"("permissionDecisionReason":)"
                            + json_quote (lines_of (reply.err).at (0)) + "}}\n");
}

TEST_F (Calls, ClaudeIsAskedOnlyWhereItWouldAsk)
{
  set_rules (R"("confirm":["deploy/**"])");
  const auto in_mode = [&] (const std::string &mode, const std::string &input) {
    return claude ("{\"permission_mode\":\"" + mode + "\"," + input.substr (1));
  };
  const std::string both = payload ("claude", "Bash", R"({"command":"touch deploy/x .npmrc"})");
  EXPECT_EQ (in_mode ("default", write_payload ("claude", ".mcp.json")), "ask");
  EXPECT_EQ (in_mode ("bypassPermissions", write_payload ("claude", "deploy/x")), "ask");
  EXPECT_EQ (in_mode ("bypassPermissions", write_payload ("claude", ".npmrc")), "allow");
  EXPECT_EQ (in_mode ("bypassPermissions", write_payload ("claude", ".mcp.json")), "deny");
  EXPECT_EQ (in_mode ("bypassPermissions", write_payload ("claude", "deploy/lefthook.yml")), "deny");
  EXPECT_EQ (in_mode ("bypassPermissions", both), "deny");
  env["CLAUDE_CODE_SESSION_ATTENDED"] = "0";
  EXPECT_TRUE (contains (hook ("claude", write_payload ("claude", "deploy/x")).err, "c3 requests approve"));
}

TEST_F (Calls, APathIsJudgedAsTheClientWillRewriteIt)
{
  check ({
      { "encoded name", "gemini", "read_file", R"({"file_path":"%2eenv"})", "deny" },
      { "encoded slashes", "gemini", "write_file", R"({"file_path":"src%2f..%2fdb%2fx"})", "deny" },
      { "a percent sign that encodes nothing", "gemini", "write_file", R"({"file_path":"100%.txt"})",
        "allow" },
      { "mention", "gemini", "read_file", R"({"file_path":"@vault/key"})", "deny" },
      { "mention with a slash", "gemini", "read_file", R"({"file_path":"@/vault/key"})", "deny" },
      { "mention, encoded", "gemini", "read_file", R"({"file_path":"@%76ault/key"})", "deny" },
      { "a scoped package", "gemini", "write_file", R"({"file_path":"@types/x.ts"})", "allow" },
      { "a URI", "gemini", "read_file", R"({"file_path":"file://$PWD/vault/key"})", "deny" },
      { "found by its name", "gemini", "replace", R"({"file_path":"001.sql"})", "deny" },
      { "found by part of its folder's name", "gemini", "replace", R"({"file_path":"b/001.sql"})", "deny" },
      { "found, and open", "gemini", "replace", R"({"file_path":"a.c"})", "allow" },
      { "only replace searches", "gemini", "write_file", R"({"file_path":"001.sql"})", "allow" },
      { "an encoded search folder", "gemini", "grep_search", R"({"pattern":"x","dir_path":"%76ault"})",
        "deny" },
      { "shell escapes", "qwen", "write_file", R"({"file_path":"$PWD/my\\ notes.txt"})", "deny" },
      { "outer spaces", "qwen", "write_file", R"({"file_path":"\u00a0$PWD/db/x\n"})", "deny" },
      { "no other client decodes", "claude", "Read", R"({"file_path":"%2eenv"})", "allow" },
      { "listing is no read", "opencode", "read", R"({"filePath":"vault"})", "allow" },
  });
}

TEST_F (Calls, CommandsAndSearchesStartWhereTheCallSays)
{
  check ({
      { "at the top", "gemini", "run_shell_command", R"({"command":"touch x"})", "allow" },
      { "dir_path", "gemini", "run_shell_command", R"({"command":"touch x","dir_path":"db"})", "deny" },
      { "directory", "qwen", "run_shell_command", R"({"command":"touch x","directory":"$PWD/db"})", "deny" },
      { "workdir", "opencode", "bash", R"({"command":"touch x","workdir":"src/../db"})", "deny" },
      { "working_directory", "cursor", "Shell", R"({"command":"touch x","working_directory":"db"})", "deny" },
      { "a socket in place of a command", "claude", "Monitor", R"({"ws":{"url":"wss://a"}})", "allow" },
      { "and beside one", "claude", "Monitor", R"({"ws":{},"command":"cat .env"})", "deny" },
      { "arguments in a string", "copilot", "bash", R"("{\"command\":\"ls\"}")", "allow" },
      { "which are judged", "copilot", "view", R"("{\"path\":\"vault/key\"}")", "deny" },
      { "a search of all", "claude", "Grep", R"({"pattern":"x"})", "narrow" },
      { "its filter", "claude", "Grep", R"({"pattern":"x","glob":"*.c"})", "allow" },
      { "its type", "claude", "Grep", R"({"pattern":"x","type":"c"})", "allow" },
      { "each of its paths", "copilot", "grep", R"({"pattern":"x","paths":["src","vault"]})", "deny" },
      { "a folder with what it holds", "cursor", "Delete", R"({"path":"db"})", "deny" },
  });
}

TEST_F (Calls, AnUnknownToolIsJudgedByWhatIsPlainlyAPath)
{
  check ({
      { "a read", "claude", "mcp__fs__read_text_file", R"({"path":".env"})", "deny" },
      { "a list of them", "claude", "mcp__fs__read_multiple_files", R"({"paths":["src/a.c",".env"]})",
        "deny" },
      { "a read of what is read-only", "claude", "mcp__fs__read_file", R"({"path":"db/001.sql"})", "allow" },
      { "a write", "claude", "mcp__fs__edit_file", R"({"path":"db/001.sql","edits":[]})", "deny" },
      { "a write that asks", "claude", "mcp__fs__writeFile", R"({"filePath":"deploy/x"})", "ask" },
      { "deep inside", "codex", "mcp__x__apply", R"({"changes":[{"file_name":"vault/key"}]})", "deny" },
      { "no verb reads", "gemini", "mcp_x_lint", R"({"file":"db/001.sql"})", "allow" },
      { "no verb, with content, writes", "gemini", "mcp_x_store", R"({"file":"db/x","content":"x"})",
        "deny" },
      { "an output", "copilot", "x-screenshot", R"({"output_path":"db/x.png"})", "deny" },
      { "a writer's input", "copilot", "x-create_pdf", R"({"source":"db/001.sql","path":"x.pdf"})", "allow" },
      { "a listing", "claude", "mcp__fs__list_directory", R"({"path":"vault"})", "allow" },
      { "metadata", "claude", "mcp__fs__get_file_info", R"({"path":".env"})", "allow" },
      { "a move away", "claude", "mcp__fs__move_file", R"({"source":"db","destination":"old"})", "deny" },
      { "a move in", "claude", "mcp__fs__move_file", R"({"source":"src/a.c","destination":"db/a.c"})",
        "deny" },
      { "a copy away", "claude", "mcp__fs__copy", R"({"from":"db/001.sql","to":"x.sql"})", "allow" },
      { "a copy of a secret", "claude", "mcp__fs__copy", R"({"from":"vault","to":"x"})", "deny" },
      { "a delete", "opencode", "fs_delete", R"({"path":"db"})", "deny" },
      { "a delete within a project", "claude", "mcp__x__delete_symbol", R"({"project_path":"$PWD"})",
        "allow" },
      { "the server's name is no verb", "claude", "mcp__trash__inspect", R"({"path":"db/001.sql"})",
        "allow" },
      { "a command", "claude", "mcp__x__run_command", R"({"command":"cat key","cwd":"vault"})", "deny" },
      { "a command as words", "claude", "mcp__x__run", R"({"command":["cat",".env"]})", "deny" },
      { "a program and its arguments", "claude", "mcp__x__run", R"({"cmd":"cat","args":[".env"]})", "deny" },
      { "words stay words", "claude", "mcp__x__run", R"({"argv":["echo","it's > .env"]})", "allow" },
      { "several commands", "claude", "mcp__x__run", R"({"command":["ls -l","cat .env"]})", "deny" },
      { "not the shell's", "claude", "mcp__db__run_sql", R"x({"command":"select count(*)"})x", "allow" },
      { "a file URI", "claude", "WebFetch", R"({"url":"file://$PWD/%2eenv"})", "deny" },
      { "a web address", "claude", "mcp__x__get", R"({"path":"https://example.com/.env"})", "allow" },
      { "a full path under any key", "claude", "mcp__x__attach", R"({"item":"$PWD/.env"})", "deny" },
      { "a mention", "claude", "mcp__x__comment", R"({"body":"./.env","title":".env"})", "allow" },
      { "arguments in a string", "cursor", "MCP:read_file", R"("{\"path\":\".env\"}")", "deny" },
      { "no arguments", "claude", "ExitPlanMode", "null", "allow" },
  });
}

TEST_F (Calls, TheSecretsToolOfC3MayNameAFileThatHasACopy)
{
  write (".env", "A=1\n");
  const char *show = R"({"action":"show","path":".env"})";
  check ({
      { "show", "claude", "mcp__c3__secrets", show, "allow" },
      { "show", "gemini", "mcp_c3_secrets", show, "allow" },
      { "show", "copilot", "c3-secrets", show, "allow" },
      { "show", "opencode", "c3_secrets", show, "allow" },
      { "run", "codex", "mcp__c3__secrets", R"({"action":"run","path":".env","command":"make"})", "allow" },
      { "the server asks", "qwen", "mcp__c3__secrets",
        R"({"action":"set","path":".env.new","key":"A","value":"./.env"})", "allow" },
      { "no path", "claude", "mcp__c3__secrets", R"({"action":"list"})", "allow" },
      { "no copy", "claude", "mcp__c3__secrets", R"({"action":"show","path":"vault/key"})", "deny" },
      { "tier 0", "claude", "mcp__c3__secrets", R"({"action":"show","path":"~/.c3/secrets.enc"})", "deny" },
      { "no text", "claude", "mcp__c3__secrets", R"({"action":"show","path":[".env"]})", "deny" },
      { "another server", "claude", "mcp__my_c3__secrets", show, "deny" },
      { "another server", "opencode", "my_c3_secrets", show, "deny" },
      { "many servers have this one", "claude", "mcp__c3__read_file", R"({"path":".env"})", "deny" },
  });
}

TEST_F (Calls, AServersNameIsNoVerb)
{
  const char *secret = R"({"path":".env"})";
  const char *fixed = R"({"path":"db/001.sql"})";
  check ({
      { "a listing's word", "gemini", "mcp_tree-sitter_get_file", secret, "deny" },
      { "a listing's word", "copilot", "tree-sitter-get_file", secret, "deny" },
      { "a listing's word", "opencode", "tree-sitter_get_file", secret, "deny" },
      { "after a separator", "opencode", "my_tree_get_file", secret, "deny" },
      { "after a separator", "copilot", "my-info-get-file", secret, "deny" },
      { "after a separator", "qwen", "mcp__my__tree__lint", secret, "deny" },
      { "a reader's word", "opencode", "my_view_store", R"({"path":"db/x","content":"x"})", "deny" },
      { "a writer's word", "gemini", "mcp_trash_inspect", fixed, "allow" },
      { "a writer's word", "copilot", "auto-save-get_file", fixed, "allow" },
      { "a writer's word", "opencode", "file-edit_read_file", fixed, "allow" },
      { "a shell's word", "copilot", "cloud-run-get_help", R"({"command":"cat .env"})", "allow" },
      { "a language's word", "opencode", "sql_run", R"({"command":"cat .env"})", "deny" },
      { "the tool's verb still counts", "opencode", "fs_stat_file", secret, "allow" },
      { "the tool's verb still counts", "copilot", "fs-get_file_info", secret, "allow" },
      { "before a separator of its own", "claude", "mcp__fs__delete__v2", fixed, "deny" },
      { "before a separator of its own", "copilot", "fs-write-file", fixed, "deny" },
      { "there is no server", "opencode", "delete_config", fixed, "deny" },
  });
  const auto with_context = [&] (const std::string &server, const std::string &tool, const char *arguments) {
    const std::string context = R"({"mcp_context":{"tool_name":")" + tool + "\"},";
    return verdict (
        "gemini",
        hook ("gemini", context + payload ("gemini", "mcp_" + server + "_" + tool, arguments).substr (1)));
  };
  EXPECT_EQ (with_context ("tree-sitter", "get_file", secret), "deny");
  EXPECT_EQ (with_context ("my_trash", "get_file", fixed), "allow");
}

TEST_F (Calls, RealServersAreUnderstood)
{
  check ({
      { "JetBrains", "claude", "mcp__ide__get_file_text_by_path", R"({"pathInProject":".env"})", "deny" },
      { "a project's path is written", "claude", "mcp__ide__replace_text_in_file",
        R"({"pathInProject":"db/001.sql","oldText":"a","newText":"b","projectPath":"$PWD"})", "deny" },
      { "and the project is not", "claude", "mcp__ide__create_new_file",
        R"({"pathInProject":"src/b.c","text":"x","projectPath":"$PWD"})", "allow" },
      { "it starts in that project", "claude", "mcp__ide__get_file_text_by_path",
        R"({"pathInProject":"key","projectPath":"$PWD/vault"})", "deny" },
      { "a formatter", "claude", "mcp__ide__reformat_file", R"({"path":"db/001.sql"})", "deny" },
      { "a search", "claude", "mcp__ide__search_in_files_by_text",
        R"({"searchText":"x","directoryToSearch":"vault"})", "deny" },
      { "elsewhere", "opencode", "ide_search_in_files_by_text",
        R"({"searchText":".env","directoryToSearch":"db"})", "allow" },
      { "everywhere", "claude", "mcp__ide__search_in_files_by_text", R"({"searchText":"x"})", "deny" },
      { "with a filter", "claude", "mcp__ide__search_in_files_by_text",
        R"({"searchText":"x","fileMask":"*.c"})", "allow" },
      { "names alone", "claude", "mcp__ide__find_files_by_glob",
        R"({"globPattern":".env","subDirectoryRelativePath":"vault"})", "allow" },
      { "Serena", "claude", "mcp__serena__read_file", R"({"relative_path":".env"})", "deny" },
      { "a symbol is no file", "claude", "mcp__serena__replace_symbol_body",
        R"({"name_path":"db/connect","relative_path":"src/a.c","body":"x"})", "allow" },
      { "its search", "claude", "mcp__serena__search_for_pattern",
        R"({"substring_pattern":"x","relative_path":""})", "deny" },
      { "its mask", "claude", "mcp__serena__find_file", R"({"file_mask":".env","relative_path":"."})",
        "allow" },
      { "Desktop Commander", "claude", "mcp__dc__start_search",
        R"({"path":"vault","pattern":"x","searchType":"content"})", "deny" },
      { "for names", "claude", "mcp__dc__start_search",
        R"({"path":"vault","pattern":"x","searchType":"files"})", "allow" },
      { "filesystem", "claude", "mcp__fs__search_files",
        R"({"path":".","pattern":"*","excludePatterns":[".env"]})", "allow" },
      { "git", "claude", "mcp__git__git_add", R"({"repo_path":"$PWD","files":[".env"]})", "deny" },
      { "a branch is no file", "claude", "mcp__git__git_diff",
        R"({"repo_path":".","target_branch":"vault/x"})", "allow" },
      { "GitHub", "claude", "mcp__github__search_code", R"({"query":"x"})", "allow" },
  });
}

TEST_F (Calls, APathIsFoundHoweverItsKeyAndValueAreSpelled)
{
  check ({
      { "before a verb", "claude", "mcp__x__get", R"({"file_to_read":".env"})", "deny" },
      { "before a noun", "claude", "mcp__x__get", R"({"pathToJSONFile":".env"})", "deny" },
      { "before an adjective", "claude", "mcp__x__get", R"({"path_relative":".env"})", "deny" },
      { "after the project", "claude", "mcp__x__edit", R"({"project_relative_path":"db/x"})", "deny" },
      { "a 'to' that is no direction", "claude", "mcp__x__copy", R"({"file_to_copy":"db/001.sql","to":"x"})",
        "allow" },
      { "a trait", "claude", "mcp__x__get", R"({"file_extension":".env","exclude_paths":[".env"]})",
        "allow" },
      { "a report on files", "claude", "mcp__x__create_issue",
        R"({"files_changed":["db/001.sql"],"filesToIgnore":[".env"]})", "allow" },
      { "a folder and a name", "claude", "mcp__x__get", R"({"directory":"vault","filename":"key"})", "deny" },
      { "a file's name", "claude", "mcp__x__get", R"({"files":[{"name":".env"}]})", "deny" },
      { "a map of files", "claude", "mcp__x__write", R"({"files":{"db/x":"text"}})", "deny" },
      { "a list in a string", "claude", "mcp__x__get", R"({"paths":"[\"vault/key\"]"})", "deny" },
      { "arguments in a string", "cursor", "MCP:read_file", R"(" {\"path\":\".env\"}")", "deny" },
      { "a line break that is trimmed", "claude", "mcp__x__get", R"({"file":".env\n"})", "deny" },
      { "a line break that is dropped", "claude", "mcp__x__get", R"({"source":"a\nb/../.env"})", "deny" },
      { "a web address that is dropped", "claude", "mcp__x__get", R"({"path":"http://a/../../.env"})",
        "deny" },
      { "a URI with a bad escape", "claude", "mcp__x__get", R"({"uri":"file://$PWD/%zz/..%2fvault/key"})",
        "deny" },
      { "a URI without a host", "claude", "mcp__x__get", R"({"uri":"file:$PWD/vault/key"})", "deny" },
      { "a URI that is moved", "claude", "mcp__x__move", R"({"source":"file://$PWD/db","to":"x"})", "deny" },
      { "an encoded folder", "gemini", "run_shell_command", R"({"command":"cat key","dir_path":"%76ault"})",
        "deny" },
      { "a control character in a patch", "codex", "apply_patch",
        R"({"command":"*** Add File: \u0001/../db/x"})", "deny" },
      { "and in its lines", "codex", "apply_patch", R"({"command":"*** Add File: x\n+\u0001"})", "allow" },
      { "a unified diff", "claude", "mcp__ide__apply_patch",
        R"({"input":"--- a/db/001.sql\n+++ b/db/001.sql\n"})", "deny" },
      { "of an open file", "claude", "mcp__ide__apply_patch", R"({"input":"--- a/src/a.c\n+++ b/src/a.c\n"})",
        "allow" },
      { "one that is only saved", "claude", "mcp__fs__write_file",
        R"({"path":"x.diff","content":"--- a/db/x\n+++ b/db/x\n"})", "allow" },
      { "a new name", "claude", "mcp__x__rename_file", R"({"path":"src/a.c","new_name":".env"})", "deny" },
      { "of a symbol", "claude", "mcp__x__rename_symbol", R"({"path":"a.c","new_name":"vault"})", "allow" },
      { "a second patch", "opencode", "apply_patch", R"({"command":"","patchText":"*** Add File: db/x"})",
        "deny" },
  });
  const std::string failed = R"({"error":null,)" + write_payload ("copilot", ".env").substr (1);
  EXPECT_EQ (verdict ("copilot", hook ("copilot", failed)), "deny");
}

TEST_F (Calls, ALongTextIsRefusedOnlyIfItCanBeAPath)
{
  write (".env");
  symlink ("here", ".");
  const auto judge = [&] (const char *tool, const char *key, const std::string &piece,
                          const std::string &end) {
    std::string text;
    while (text.size () < 4200)
      text += piece;
    return claude (payload ("claude", tool, "{" + json_quote (key) + ":" + json_quote (text + end) + "}"));
  };
  EXPECT_EQ (judge ("Read", "file_path", "./", ".env"), "deny");
  for (const char *key : { "source", "file", "item" })
    {
      SCOPED_TRACE (key);
      EXPECT_EQ (judge ("mcp__x__get", key, "./", ".env"), "deny");
      EXPECT_EQ (judge ("mcp__x__get", key, "./here/", ".env"), "deny");
      EXPECT_EQ (judge ("mcp__x__get", key, "/9j/4AAQSkZJRg", "=="), "allow");
      EXPECT_EQ (judge ("mcp__x__get", key, "// a/b\nimport '../../x';\n", "// see ./.env"), "allow");
      EXPECT_EQ (judge ("mcp__x__get", key, "word ", ""), "allow");
    }
  EXPECT_EQ (judge ("mcp__x__get", "content", "./", ".env"), "allow");
  EXPECT_EQ (judge ("mcp__x__get", "path", "https://example.com/", ""), "allow");
}

TEST_F (Calls, AFileThatGeminiMightFindPastTheLimitIsRefused)
{
  // In memory, as a disk can take a minute over so many folders.
  const Outcome made = run ({ "mktemp", "-d", "/dev/shm/c3-test-XXXXXX" });
  REQUIRE_OR_SKIP (made.status == 0);
  project = lines_of (made.out).at (0);
  const std::string input = payload ("gemini", "replace", R"({"file_path":"x"})");
  EXPECT_EQ (verdict ("gemini", hook ("gemini", input)), "allow");
  run ({ "sh", "-c", "cd \"$0\" && seq 20000 | xargs mkdir", project });
  EXPECT_TRUE (contains (hook ("gemini", input).err, "absolute path"));
  run ({ "rm", "-r", project });
}

TEST_F (Calls, NoSessionKeepsACallOutOfTheLog)
{
  for (const std::string &name : Words{ "c3-doctor", std::string (1 << 20, 's') })
    {
      remove ("~/.c3/audit");
      session = name;
      EXPECT_EQ (claude (payload ("claude", "Read", R"({"file_path":".env"})")), "deny");
      EXPECT_TRUE (contains (c3 ({ "audit", "--json" }).out, ".env"));
    }
}

TEST_F (Calls, CursorIsKnownWhicheverHookItRuns)
{
  EXPECT_EQ (verdict ("cursor", hook ("claude", write_payload ("cursor", ".env"))), "deny");
  const std::string start = R"({"cursor_version":"2","workspace_roots":[)" + json_quote (project) + "],";
  for (const char *rest : { R"("hook_event_name":"beforeShellExecution","command":"cat .env"})",
                            R"("hook_event_name":"beforeReadFile","file_path":".env","content":"x"})" })
    EXPECT_EQ (verdict ("cursor", hook ("cursor", start + rest)), "deny");
}

TEST_F (Calls, APayloadThatCannotBeReadBlocksAndSaysWhy)
{
  const std::string good = write_payload ("claude", "plain");
  const std::pair<std::string, const char *> cases[] = {
    { "", "empty" },
    { good.substr (0, good.size () - 5), "cut off" },
    { good + good, "more text" },
    { "[]", "not a JSON object" },
    { "{}", "tool_name" },
    { payload ("claude", "Write", std::string (100000, '[')), "128" },
    { payload ("claude", "Write", R"({"file_path":".env","file_path":"plain"})"), "duplicate" },
    { payload ("claude", "Write", R"({"file_path":"plain\u0000/../.env"})"), "NUL" },
    { payload ("claude", "Bash", R"({"command":"ls\u0000; cat .env"})"), "NUL" },
    { payload ("claude", "mcp__fs__read", R"({"path":"a\u0000"})"), "NUL" },
    { payload ("claude", "Write", R"({"file_path":7})"), "not a string" },
    { payload ("claude", "Write", R"({"content":"x"})"), "names no file" },
    { payload ("claude", "Bash", "{}"), "names no command" },
    { replaced (good, json_quote (project), "[]"), "cwd" },
    { good + std::string (65 << 20, ' '), "64.0 MiB" },
  };
  for (const auto &[input, cause] : cases)
    {
      write ("~/payload", input);
      const Outcome reply = run ({ "sh", "-c", "\"$0\" hook claude < ~/payload", build_path ("c3") });
      EXPECT_EQ (verdict ("claude", reply), "deny") << cause;
      EXPECT_TRUE (contains (reply.err, cause));
    }
}

TEST_F (Calls, AnyContentIsOrdinary)
{
  for (const std::string &content :
       { std::string (R"(a\u0000b \ud800 \udc00)"), std::string (10 << 20, 'x') })
    EXPECT_EQ (
        claude (payload ("claude", "Write", R"({"content":")" + content + R"(","file_path":"plain"})")),
        "allow");
  const std::string patch = R"({"command":"*** Begin Patch\n*** Add File: a\n+\u0000\n*** End Patch\n"})";
  EXPECT_EQ (verdict ("codex", hook ("codex", payload ("codex", "apply_patch", patch))), "allow");
  EXPECT_EQ (claude ("\xef\xbb\xbf" + write_payload ("claude", "plain") + "\r\n"), "allow");
}

TEST_F (Calls, ARefusalCannotSteerATerminal)
{
  const Outcome reply = hook ("claude", write_payload ("claude", ".env\033[2J\n"));
  EXPECT_EQ (verdict ("claude", reply), "deny");
  EXPECT_TRUE (contains (reply.err, ".env\\x1b[2J\\n"));
}

TEST_F (Calls, ACrashAndALateAnswerBothBlock)
{
  Process late (c3_argv ({ "hook", "gemini" }), cwd, env);
  for (const int number : { SIGSEGV, SIGABRT, SIGTERM })
    {
      Process broken (c3_argv ({ "hook", "gemini" }), cwd, env);
      const std::string status = "/proc/" + std::to_string (broken.pid) + "/status";
      // SIGPIPE is the last signal that it takes over.
      const auto is_ready = [&] {
        const std::string text = read (status);
        return text.find ("Name:\tc3") == 0
               && (std::stoull (text.substr (text.find ("SigCgt:") + 7), nullptr, 16) >> (SIGPIPE - 1) & 1)
                      != 0;
      };
      for (int i = 0; i < 3000 && !is_ready (); i++)
        usleep (1000);
      kill (broken.pid, number);
      EXPECT_TRUE (broken.wait_for ("crashed or was stopped"));
      EXPECT_EQ (verdict ("gemini", broken.finish ()), "deny");
    }
  EXPECT_TRUE (late.wait_for ("limit of 5 s"));
  EXPECT_EQ (verdict ("gemini", late.finish ()), "deny");
}

TEST_F (Calls, AMoveDoesNotDependOnTheMachinesLoad)
{
  for (int i = 0; i < 1000; i++)
    folder ("large/" + std::to_string (i));
  write ("small/file");
  write ("~/payload", payload ("claude", "Bash", R"({"command":"mv large moved; grep -r a small"})"));
  const int watch = inotify_init1 (IN_CLOEXEC);
  ASSERT_GE (inotify_add_watch (watch, path ("large/0").c_str (), IN_OPEN), 0);
  Process slow (Words{ "sh", "-c", "exec \"$@\" < ~/payload", "sh" } + c3_argv ({ "hook", "claude", "wait" }),
                cwd, env);
  // It is held up inside its walk, for longer than another walk may take.
  pollfd opened = { watch, POLLIN, 0 };
  ASSERT_EQ (poll (&opened, 1, 30000), 1);
  kill (slow.pid, SIGSTOP);
  usleep (2100000);
  kill (slow.pid, SIGCONT);
  close (watch);
  // It may still warn that it had no time to save the folder for an undo.
  const Outcome reply = slow.finish ();
  EXPECT_EQ (reply.status, 0);
  EXPECT_FALSE (contains (reply.out, "permissionDecision")) << reply.out;
}

TEST_F (Calls, ALogThatCannotBeWrittenChangesNoVerdictAndIsMentioned)
{
  write ("~/.c3/audit");
  const Outcome allowed = hook ("claude", write_payload ("claude", "plain"));
  EXPECT_EQ (allowed.status, 0);
  EXPECT_TRUE (contains (json_at (allowed.out, "systemMessage"), "audit log"));
  const Outcome refused = hook ("claude", write_payload ("claude", ".env"));
  EXPECT_EQ (verdict ("claude", refused), "deny");
  EXPECT_TRUE (contains (refused.err, "audit log"));
}

TEST_F (Calls, ThirtyTwoAtOnceLoseNoRecord)
{
  for (int i = 0; i < 32; i++)
    write ("~/payloads/" + std::to_string (i), write_payload ("claude", ".env." + std::to_string (i)));
  run ({ "sh", "-c", "for file in ~/payloads/*; do \"$0\" hook claude < \"$file\" & done; wait",
         build_path ("c3") });

  std::set<std::string> paths;
  for (const auto &line : lines_of (c3 ({ "audit", "--json", "--session", session }).out))
    paths.insert (json_at (line, "path"));
  EXPECT_EQ (paths.size (), 32U);
  EXPECT_EQ (c3 ({ "audit", "verify" }).status, 0);
}

TEST_F (Calls, APersonIsToldWhatTheCommandIsFor)
{
  EXPECT_TRUE (contains (c3_on_terminal ({ "hook", "claude" }).out, "c3 hook install claude"));
  const Outcome slip = c3 ({ "hook", "cluade" });
  EXPECT_EQ (slip.status, 2);
  EXPECT_TRUE (contains (slip.err, "`c3 hook claude`"));
}
