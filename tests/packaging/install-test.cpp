// What `meson install` lays down, used from there.
#include "support/scratch.hpp"

class Installed : public ScratchTest
{
protected:
  void SetUp () override
  {
    const Outcome installed =
        run ({ "meson", "install", "-C", build_path (""), "--no-rebuild", "--destdir", top });
    ASSERT_EQ (installed.status, 0) << installed.out << installed.err;
    env["PATH"] = prefix + "/bin:" + env["PATH"];
  }

  const std::string prefix = top + "/usr/local";
};

TEST_F (Installed, ItGuardsFromItsPrefix)
{
  const std::string payload = R"({"hook_event_name": "PreToolUse", "tool_name": "Write", "cwd": )"
                              + json_quote (project) + R"(, "tool_input": {"file_path": ".env"}})";
  ASSERT_EQ (run ({ prefix + "/bin/c3", "hook", "install", "claude" }).status, 0);
  const std::string command =
      json_at (read ("~/.claude/settings.json"), "hooks.PreToolUse.0.hooks.0.command");
  EXPECT_TRUE (contains (command, prefix + "/bin/c3"));
  const Outcome answer = run ({ "sh", "-c", command }, payload);
  EXPECT_TRUE (contains (answer.out + answer.err, "[c3-access:denied]"));
  EXPECT_TRUE (contains (run ({ "sh", "-c", "c3 audit" }).out, "**/.env*"));
}

TEST_F (Installed, TheProgramsAreHardened)
{
  for (const std::string name : { "/bin/c3", "/bin/c3-keyring", "/bin/c3-proxy", "/bin/c3-unpack" })
    {
      const std::string elf =
          run ({ "readelf", "--wide", "--dynamic", "--segments", "--dyn-syms", prefix + name }).out;
      for (const char *mark : { "BIND_NOW", "GNU_RELRO", "__stack_chk_fail" })
        EXPECT_NE (elf.find (mark), std::string::npos) << name << " lacks " << mark;
      EXPECT_EQ (elf.find ("PIE") != std::string::npos, !is_sanitized) << name;
      EXPECT_EQ (elf.find (" RWE "), std::string::npos);
      EXPECT_EQ (elf.find ("RUNPATH"), std::string::npos);
      EXPECT_EQ (elf.find ("libsecret") != std::string::npos, name == "/bin/c3-keyring");
      EXPECT_EQ (elf.find ("libgnutls") != std::string::npos, name == "/bin/c3-proxy");
      EXPECT_EQ (elf.find ("libarchive") != std::string::npos, name == "/bin/c3-unpack");
    }
}

TEST_F (Installed, ManualPagesRenderWithoutWarnings)
{
  env["MANPATH"] = prefix + "/share/man";
  env["MANWIDTH"] = "100";
  const char *const pages[][2] = { { "c3", "--verdict VERDICT" },
                                   { "c3-config", "read_only" },
                                   { "c3-keyring", "attestations" },
                                   { "c3-proxy", "stand-in" },
                                   { "c3-unpack", "zstd" } };
  for (const auto &page : pages)
    {
      const Outcome shown = run ({ "man", "--warnings", page[0] });
      EXPECT_TRUE (contains (shown.out, page[1]));
      EXPECT_EQ (shown.err, "");
    }
}

TEST_F (Installed, ThreeShellsComplete)
{
  const std::string share = prefix + "/share";
  write ("~/.zshrc",
         "fpath+=(" + share + "/zsh/site-functions); autoload compinit; compinit -u; PS1='ready '\n");
  write ("~/.bashrc", ". " + share + "/bash-completion/completions/c3; PS1='ready '\n");
  env["TERM"] = "dumb";
  const char *const cases[][2] = {
    { "c3 acc", "ess" },          { "c3 access builtin dis", "able" },
    { "c3 audit --verd", "ict" }, { "c3 access add x --kind re", "ad_only" },
    { "c3 secrets sc", "an" },    { "c3 run --mask -- c3-unp", "ack" },
  };
  for (const auto &c : cases)
    {
      const std::string typed = c[0];
      const std::string word = typed.substr (typed.rfind (' ') + 1) + c[1];
      EXPECT_TRUE (contains (
          run ({ "fish", "-c", "source " + share + "/fish/vendor_completions.d/c3.fish; complete -C $argv[1]",
                 typed })
              .out,
          word));
      for (const char *shell : { "bash", "zsh" })
        {
          Process terminal ({ shell, "-i" }, cwd, env, Attach::terminal);
          ASSERT_TRUE (terminal.wait_for ("ready ")) << shell;
          terminal.send ("c3 () { echo \"<$*>\"; }\n" + typed + "\t\n");
          EXPECT_TRUE (terminal.wait_for (word + ">", 10)) << shell << ": " << terminal.seen.out;
        }
    }
}

TEST_F (Installed, TheSchemaAgreesWithValidate)
{
  const Words configs = {
    R"({"other": 1, "access": {"deny": ["a", {"glob": "b", "except": ["c"]}], "mask": [{"glob": "d", "x": 1}]}})",
    R"({"access": {"disable_builtin": [".env*"], "builtin_mode": {".git": "confirm"}}})",
    R"({"exceptions": [{"glob": ".env*", "path": "/a/.env", "mode": "allow"}], "audit": {"max_mb": 9, "journal": false}})",
    R"({"sandbox": {"hosts": ["*.a.test"], "env": ["A"], "writable": ["/a"]}, "labels": {"private": ["a"]}, "locks": {"mode": 1}})",
    R"({"secrets": {"bindings": [{"key": "A", "host": "a.test:8443", "file": "/a/.env"}, {"key": "B", "host": "a.test"}]}})",
    R"({"secrets": {"bindings": [{"key": "A", "host": "*.a.test"}]}})",
    R"({"secrets": {"bindings": [{"key": "A", "host": "a.test", "file": ".env"}]}})",
    R"({"access": {"allow": []}})",
    R"({"access": {"deny": "a"}})",
    R"({"access": {"confirm": ["!a"]}})",
    R"({"access": {"read_only": [{"glob": "a", "but": []}]}})",
    R"({"access": {"builtin_mode": {".git": "off"}}})",
    R"({"deny": []})",
    R"({"audit": {"max_mb": 0}})",
    R"({"locks": {"enabled": "no"}})",
    R"({"sandbox": {"hosts": "a"}})",
    R"({"labels": {"secret": []}})",
  };
  std::string input;
  std::string verdicts;
  for (const auto &config : configs)
    {
      input += config + "\n";
      write ("~/.c3/config.json", config);
      verdicts += c3 ({ "access", "validate" }).status == 0 ? "1" : "0";
    }
  const char *script = "import json, jsonschema, sys\n"
                       "schema = jsonschema.Draft7Validator(json.load(open(sys.argv[1])))\n"
                       "for line in sys.stdin: print(int(schema.is_valid(json.loads(line))), end='')";
  EXPECT_EQ (run ({ "/usr/bin/python3", "-c", script, prefix + "/share/c3/config.schema.json" }, input).out,
             verdicts);
  EXPECT_EQ (verdicts, "11111000000000000");
}

// The program looks for its catalogues under the prefix that it was built for, so the copy is mounted there.
TEST_F (Installed, ItSpeaksGermanAndSpanishToPeopleAlone)
{
  REQUIRE_OR_SKIP (run ({ "unshare", "--map-root-user", "--mount", "true" }).status == 0);
  folder ("~/locales");
  ASSERT_EQ (run ({ "localedef", "-i", "de_DE", "-f", "ISO-8859-1", home + "/locales/de_DE" }).status, 0);
  env["LOCPATH"] = home + "/locales";
  env["LC_ALL"] = "de_DE";
  const auto speak = [this] (const std::string &command) {
    return run ({ "unshare", "--map-root-user", "--mount", "sh", "-c",
                  "mount --bind \"$0\" /usr/local; c3 " + command, prefix })
        .out;
  };
  EXPECT_TRUE (contains (speak ("audit --help"), "Beispiel:"));
  EXPECT_TRUE (contains (speak ("audit"), "Keine "));
  EXPECT_TRUE (contains (speak ("access check --json .env"), "You may not read"));
  env["LANGUAGE"] = "es";
  EXPECT_TRUE (contains (speak ("audit --help"), "Ejemplo:"));
}
