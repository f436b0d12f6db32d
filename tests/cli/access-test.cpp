// `c3 access`, and the config files behind it.
#include "support/scratch.hpp"

#include <filesystem>
#include <memory>
#include <sys/stat.h>

class Access : public ScratchTest
{
protected:
  const std::string config = ".c3/config.json";
};

TEST_F (Access, CheckExitsWithTheWorstStatus)
{
  const struct
  {
    Words arguments;
    int status;
  } cases[] = {
    { { "a", "b" }, 0 },
    { { "a", ".mcp.json" }, 3 },
    { { ".mcp.json", ".env", "a" }, 1 },
    { { ".env", "broken/a" }, 2 },
    { { "--expect", "deny", ".env", ".git/config" }, 0 },
    { { "--expect", "deny", ".env", "a" }, 1 },
    { { "--expect", "deny", "broken/a" }, 2 },
    { {}, 2 },
  };
  write ("broken/" + config, "{");
  for (const auto &c : cases)
    {
      Words arguments = { "access", "check", "--op", "write" };
      arguments.insert (arguments.end (), c.arguments.begin (), c.arguments.end ());
      EXPECT_EQ (c3 (arguments).status, c.status) << testing::PrintToString (c.arguments);
    }
  EXPECT_FALSE (exists ("~/.c3")) << "a check records nothing";
}

TEST_F (Access, CheckPrintsOneObjectALine)
{
  const Words lines =
      lines_of (c3 ({ "access", "check", "--json", "--stdin" }, "\xef\xbb\xbf.env\r\n\r\nREADME.md").out);
  ASSERT_EQ (lines.size (), 2U);
  const std::map<std::string, std::string> expected = {
    { "verdict", "deny" },  { "op", "read" },       { "path", ".env" },
    { "rule", "**/.env*" }, { "scope", "builtin" },
  };
  for (const auto &[key, value] : expected)
    EXPECT_EQ (json_at (lines[0], key), value);
  EXPECT_EQ (json_at (lines[1], "verdict"), "allow");
  EXPECT_EQ (json_at (lines[1], "rule"), "null");
  EXPECT_EQ (json_at (c3 ({ "access", "check", "--json", "--op", "eat", "a" }).out, "verdict"), "deny");
}

TEST_F (Access, ControlCharactersReachNoTerminal)
{
  env["NO_COLOR"] = "1";
  const std::string name = ".env\033]0;title\a\xc2\x9b\xff";
  write (config, R"({"access": {"deny": ["a\u001bcb"]}})");
  for (const Words &arguments : std::vector<Words>{ { "access", "check", name },
                                                    { "access", "check", "--json", name },
                                                    { "access", "list" },
                                                    { "access", "validate" },
                                                    { "access", "add", "x\033c", "--kind", "deny" },
                                                    { "audit" },
                                                    { "audit", "--json" },
                                                    { "access", name } })
    {
      const std::string shown = c3_on_terminal (arguments).out;
      EXPECT_TRUE (contains (shown, "1b"));
      EXPECT_EQ (shown.find_first_of ("\033\a\x9b\xff"), std::string::npos) << arguments.back ();
    }
}

TEST_F (Access, ABrokenConfigNamesFileLineAndFixAndIsNeverRewritten)
{
  std::string too_many = R"({"access": {"deny": ["a")";
  for (int i = 0; i < 20000; i++)
    too_many += ",\"a\"";
  const struct
  {
    std::string text;
    const char *place, *fix;
  } cases[] = {
    { "{\n\"access\": {\n\"deny\": [\"a\",]}}", "line 3", "comma" },
    { "{\"access\": {\n\"denny\": []}}", "line 2", "did you mean \"deny\"" },
    { "{\n\n\"Access\": {}}", "line 3", "spell it \"access\"" },
    { "{\"deny\": []}", "line 1", "move it inside" },
    { "{\"access\": {\"deny\": [\"a\",\n\"[b\"]}}", "line 2", "[b" },
    { "{\"access\": {\"deny\":\n\"a\"}}", "line ", "must be a list" },
    { R"({"access": {"deny": [{"glob": "a", "expect": []}]}})", "line 1", "\"except\"" },
    { R"({"access": {"deny": ["a\u0000b"]}})", "line 1", "NUL" },
    { R"({"access": {"disable_builtin": [".env*"]}})", "line 1", "~/.c3/config.json" },
    { R"({"audit": {"journal": false}})", "line 1", "~/.c3/config.json" },
    { R"({"access": {"deny": ["a"], "deny": []}})", "line 1", "duplicate" },
    { too_many + "]}}", "line 1", "20,000" },
    { "{}" + std::string (4 << 20, ' '), "", "limit of 4" },
  };
  for (const auto &c : cases)
    {
      write (config, c.text);
      const Outcome check = c3 ({ "access", "check", "--json", "README.md" });
      EXPECT_EQ (check.status, 2) << c.fix;
      EXPECT_EQ (json_at (check.out, "verdict"), "deny");
      for (const std::string &part : { path (config), std::string (c.place), std::string (c.fix) })
        EXPECT_TRUE (contains (json_at (check.out, "reason"), part));
      EXPECT_EQ (c3 ({ "access", "check", config }).status, 0);
      EXPECT_EQ (c3 ({ "access", "validate" }).status, 2);
      EXPECT_EQ (c3 ({ "access", "add", "x", "--kind", "deny" }).status, 2);
      EXPECT_TRUE (read (config) == c.text);
    }
}

TEST_F (Access, ValidateNamesEachKeyThatHasNoEffect)
{
  const struct
  {
    const char *text, *list, *said;
  } cases[] = {
    { "{\n\"lables\": {}}", "warnings",
      R"(line 2: unknown key "lables" has no effect; did you mean "labels"?)" },
    { R"({"sandbx": {}})", "warnings", R"(mean "sandbox")" },
    { R"({"Exceptions": []})", "warnings", R"(mean "exceptions")" },
    { R"({"audit": {"jornal": true}})", "warnings", R"(mean "journal")" },
    { R"({"locks": {"default_ttl": 5}})", "warnings", R"(mean "default_ttl_s")" },
    { R"({"access": {"mask": [{"glob": "a", "presets": "b"}]}})", "warnings", R"(mean "preset")" },
    { R"({"hosts": []})", "notes", R"("hosts" has no effect; the keys here are: access,)" },
    { R"({"locks": {"timeout": 5}})", "notes", "enabled, default_ttl_s" },
  };
  for (const auto &c : cases)
    {
      write ("~/" + config, c.text);
      const Outcome outcome = c3 ({ "access", "validate", "--json" });
      EXPECT_EQ (outcome.status, 0) << c.text;
      EXPECT_TRUE (contains (json_at (outcome.out, c.list + std::string (".0")), c.said));
      const Outcome strict = c3 ({ "access", "validate", "--strict" });
      EXPECT_EQ (strict.status, c.list == std::string ("warnings") ? 1 : 0) << c.text;
      EXPECT_TRUE (contains (strict.out, c.said));
    }

  write ("~/" + config, R"({"version": "2", "hybrid": {}, "agents": {}, "locks": {"mode": "strict"},
                            "access": {"mask": [{"glob": "a", "preset": "redact_secrets", "params": {}}]}})");
  EXPECT_EQ (c3 ({ "access", "validate", "--strict" }).out, "valid: " + path ("~/" + config) + "\n");
}

TEST_F (Access, AConfigThatIsNoFileRefusesWithoutHanging)
{
  folder (".c3");
  ASSERT_EQ (mkfifo (path (config).c_str (), 0600), 0);
  EXPECT_EQ (c3 ({ "access", "check", "a" }).status, 2);
  remove (config);
  symlink (config, "gone.json");
  EXPECT_EQ (c3 ({ "access", "check", "a" }).status, 2);
}

TEST_F (Access, AFailingFileSystemDropsNoRule)
{
  write (config, R"({"access": {"deny": ["vault/**"]}})");
  write ("agent.lock", "protect:\n  - src/a.c\n");
  write ("~/tree/.git", "gitdir: " + path (".git/worktrees/tree") + "\n");
  write ("box/.env");
  write (".env");
  symlink ("soft", ".env");
  hard_link ("hard", ".env");
  env["ASAN_OPTIONS"] += ":detect_leaks=0"; // The leak check cannot run under a tracer.
  const struct
  {
    const char *failing, *fault, *from, *op, *name;
  } cases[] = {
    { ".c3", "%%stat:error=EIO", ".", "read", "vault/key" },
    { ".c3", "%%stat:error=EACCES", ".", "read", "vault/key" },
    { ".c3", "%%stat:error=ESTALE", "~/tree", "read", "vault/key" },
    { ".c3/config.json", "openat:error=EMFILE", ".", "read", "vault/key" },
    { "agent.lock", "%%stat:error=EIO", ".", "write", "src/a.c" },
    { "~/tree/.git", "openat:error=EMFILE", "~/tree", "read", "vault/key" },
    { ".env", "%%stat:error=EIO", ".", "read", "hard" },
    { "~/app", "openat:error=EMFILE", ".", "read", "hard" },
    { "~/app", "%%stat:error=EIO:when=1", ".", "read", "vault/key" },
    { "~/app", "%%stat:error=EIO:when=1", "~/", "read", "app/vault/key" },
    { "soft", "/^readlink:error=EIO", ".", "read", "soft" },
    { "box", "getdents64:error=EIO", ".", "delete", "box" },
  };
  for (const auto &c : cases)
    {
      cwd = path (c.from);
      const Outcome outcome = run ({ "strace", "-o", top + "/trace", "-P", path (c.failing), "-e",
                                     std::string ("inject=") + c.fault, build_path ("c3"), "access", "check",
                                     "--json", "--op", c.op, c.name });
      EXPECT_TRUE (contains (read (top + "/trace"), "(INJECTED)")) << c.failing << " " << c.fault;
      EXPECT_TRUE (contains (outcome.out, "[c3-access:")) << c.failing << " " << c.fault;
    }
}

TEST_F (Access, AddKeepsTheStateThatItTurnsOnOutOfGit)
{
  ASSERT_EQ (c3 ({ "access", "add", "a", "--kind", "deny" }).status, 0);
  EXPECT_TRUE (contains (read (".c3/.gitignore"), "\n*\n!.gitignore\n!config.json\n"));
  remove (".c3/.gitignore");
  ASSERT_EQ (c3 ({ "access", "add", "b", "--kind", "deny" }).status, 0);
  EXPECT_FALSE (exists (".c3/.gitignore")) << "a folder that is there is the user's";
}

TEST_F (Access, AddAndRemoveLeaveTheRestOfTheFileAsItWas)
{
  const std::string original = "\xef\xbb\xbf{\r\n\t\"other\": {\"n\": 1.50, \"s\": \"\\u00e9\"},\r\n"
                               "\t\"access\": {\r\n\t\t\"deny\": [\"a\"]\r\n\t}\r\n}\r\n";
  write ("~/dotfiles/c3.json", original);
  chmod (path ("~/dotfiles/c3.json").c_str (), 0640);
  symlink (config, path ("~/dotfiles/c3.json"));

  EXPECT_EQ (json_at (c3 ({ "access", "add", "vault/**", "--kind", "deny", "--json" }).out, "changed"),
             "true");
  EXPECT_EQ (json_at (c3 ({ "access", "add", "Vault/**", "--kind", "deny", "--json" }).out, "changed"),
             "false");
  EXPECT_EQ (c3 ({ "access", "check", "vault/k" }).status, 1);

  const Words removal = { "access", "remove", "vault/**", "--kind", "deny" };
  EXPECT_EQ (c3 (removal).status, 1) << "needs a terminal";
  EXPECT_EQ (c3 ({ "access", "check", "vault/k" }).status, 1);
  EXPECT_EQ (c3_on_terminal (removal).status, 0);
  EXPECT_EQ (read (config), original);
  EXPECT_TRUE (std::filesystem::is_symlink (path (config)));
  EXPECT_EQ (std::filesystem::status (path (config)).permissions (), std::filesystem::perms (0640));

  const Words log = lines_of (c3 ({ "audit", "--json" }).out);
  ASSERT_EQ (log.size (), 2U);
  EXPECT_EQ (json_at (log[0], "op") + " " + json_at (log[1], "op") + " " + json_at (log[1], "rule"),
             "add remove vault/**");
}

TEST_F (Access, AddRefusesABadGlobAndRemoveSaysWhereARuleIs)
{
  EXPECT_EQ (c3 ({ "access", "add", "!a", "--kind", "deny" }).status, 2);
  EXPECT_FALSE (exists (config));
  ASSERT_EQ (c3 ({ "access", "add", "*.key", "--kind", "confirm", "--global" }).status, 0);
  EXPECT_TRUE (contains (c3_on_terminal ({ "access", "remove", "*.key", "--kind", "deny" }).out,
                         "confirm rule of the global scope"));
  EXPECT_TRUE (
      contains (c3_on_terminal ({ "access", "remove", ".env*", "--kind", "deny" }).out, "builtin disable"));
}

TEST_F (Access, WithoutALogOnlyTighteningGoesAhead)
{
  write ("~/.c3/audit", "a file where the folder belongs");
  const Outcome added = c3 ({ "access", "add", "a", "--kind", "deny" });
  EXPECT_EQ (added.status, 0);
  EXPECT_TRUE (contains (added.err, "audit log cannot be written"));
  EXPECT_NE (c3_on_terminal ({ "access", "remove", "a", "--kind", "deny" }).status, 0);
  EXPECT_EQ (c3 ({ "access", "check", "a" }).status, 1);
}

TEST_F (Access, ConcurrentAddsAreAllKept)
{
  std::vector<std::unique_ptr<Process>> adders (16);
  for (size_t i = 0; i < adders.size (); i++)
    adders[i] = std::make_unique<Process> (
        c3_argv ({ "access", "add", "rule" + std::to_string (i), "--kind", "deny" }), cwd, env);
  for (auto &adder : adders)
    EXPECT_EQ (adder->finish ().status, 0);
  EXPECT_EQ (json_at (read (config), "access.deny.#"), "16");
}

TEST_F (Access, ADeathOrAFullDiskInMidEditLeavesTheOldFileWhole)
{
  const std::string original = R"({"access": {"deny": ["a"]}})";
  write (config, original);
  env["ASAN_OPTIONS"] += ":detect_leaks=0"; // The leak check cannot run under a tracer.
  for (const std::string call : { "write", "fsync", "/^rename" })
    for (const std::string fault : { ":signal=KILL", ":error=ENOSPC" })
      {
        const Outcome outcome =
            run ({ "strace", "-o", "/dev/null", "-e",
                   std::string ("inject=").append (call).append (fault).append (":when=1"), build_path ("c3"),
                   "access", "add", "b", "--kind", "deny" });
        EXPECT_EQ (outcome.status, fault == ":signal=KILL" ? 137 : 2) << call << outcome.err;
        EXPECT_EQ (read (config), original) << call << fault;
      }
  EXPECT_EQ (c3 ({ "access", "add", "b", "--kind", "deny" }).status, 0);
  EXPECT_EQ (json_at (read (config), "access.deny"), R"(["a","b"])");
}

TEST_F (Access, ListShowsScopeAndFile)
{
  write (config, R"({"access": {"read_only": [{"glob": "db/**", "except": ["db/new/**"]}]}})");
  const std::string listed = c3 ({ "access", "list", "--json" }).out;
  const std::string last =
      json_at (listed, "rules." + std::to_string (std::stoi (json_at (listed, "rules.#")) - 1));
  EXPECT_EQ (json_at (last, "scope") + " " + json_at (last, "file") + " " + json_at (last, "except.0"),
             "project " + path (config) + " db/new/**");
  EXPECT_EQ (json_at (listed, "rules.0.tier"), "0");

  const Words lines = lines_of (c3 ({ "access", "list" }).out);
  EXPECT_EQ (lines.back ().find ("project"), lines[0].find ("SCOPE"));
}

TEST_F (Access, ValidateFindsIdleGlobsAndNestedErrors)
{
  write (config, R"({"access": {"deny": ["vault/**", "valut/**"]}})");
  write ("vault/k");
  EXPECT_EQ (json_at (c3 ({ "access", "validate", "--json" }).out, "idle"), R"(["valut/**"])");
  EXPECT_EQ (c3 ({ "access", "validate" }).status, 0);
  EXPECT_EQ (c3 ({ "access", "validate", "--strict" }).status, 1);
  write ("lib/" + config, "[]");
  const Outcome nested = c3 ({ "access", "validate" });
  EXPECT_EQ (nested.status, 2);
  EXPECT_TRUE (contains (nested.out, "lib/.c3/config.json"));
}
