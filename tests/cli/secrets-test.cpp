// The `c3 secrets` commands, outside a run.
#include "support/scratch.hpp"

#include <csignal>
#include <sys/stat.h>

class Secrets : public ScratchTest
{
protected:
  void SetUp () override { write (".env", content); }

  // Whatever else happens, no value is printed or logged.
  Outcome secrets (const Words &arguments, const std::string &input = "") const
  {
    Outcome outcome = c3 (Words{ "secrets" } + arguments, input);
    EXPECT_FALSE (contains (outcome.out + outcome.err + c3 ({ "audit", "--json" }).out, "DUMMY"))
        << outcome.out << outcome.err;
    return outcome;
  }

  const std::string content = "# OLD=DUMMY-parked\nexport API_KEY='DUMMY-api-key' # why\nPORT=3000\nEMPTY=\n";
};

TEST_F (Secrets, AFileHasACopyOnlyIfEveryRuleOnItAgrees)
{
  const std::string rows = R"({"glob": "*.csv", "preset": "sample_rows", "params": {"count": 1}})";
  const std::string words = R"({"glob": "**", "preset": "redact_secrets"})";
  const struct
  {
    const char *why;
    std::string access;
    const char *file;
    bool has_copy;
  } cases[] = {
    { "a builtin's format", "", ".env", true },
    { "a link to it", "", "link", true },
    { "a builtin without one", "", "~/.ssh/id_rsa", false },
    { "tier 0", R"("mask": [)" + words + "]", "secrets.enc", false },
    { "a person's own deny", R"("deny": [".env"])", ".env", false },
    { "that deny, by another name", R"("deny": [".env"])", "link", false },
    { "a preset", R"("mask": [)" + rows + "]", "a.csv", true },
    { "the same one twice", R"("mask": [)" + rows + "," + rows + "]", "a.csv", true },
    { "two that differ", R"("mask": [)" + rows + "," + words + "]", "a.csv", false },
    { "a preset and a deny", R"("deny": ["a.csv"], "mask": [)" + rows + "]", "a.csv", false },
    { "a preset that would open a builtin",
      R"("mask": [{"glob": ".env", "preset": "sample_rows", "params": {"count": 9}}])", ".env", false },
    { "one that the format outdoes", R"("mask": [)" + words + "]", ".env", true },
    { "signatures_only", R"("mask": [{"glob": "a.csv", "preset": "signatures_only"}])", "a.csv", false },
    { "bad params", R"("mask": [{"glob": "a.csv", "preset": "sample_rows", "params": 1}])", "a.csv", false },
  };
  symlink ("link", ".env");
  for (const char *file : { "~/.ssh/id_rsa", "secrets.enc", "a.csv" })
    write (file, "id\n1\nDUMMY\n");
  for (const auto &c : cases)
    {
      write (".c3/config.json", R"({"access": {)" + c.access + "}}");
      const std::string checked = c3 ({ "access", "check", "--json", c.file }).out;
      EXPECT_TRUE (contains (checked, R"("verdict":"deny")")) << c.why;
      EXPECT_EQ (contains (checked, R"("masked":true)"), c.has_copy) << c.why;
      EXPECT_EQ (secrets ({ "show", path (c.file) }).status, c.has_copy ? 0 : 1) << c.why;
      EXPECT_TRUE (c.has_copy || secrets ({ "run", "--file", path (c.file), "true" }).status == 125) << c.why;
    }
}

TEST_F (Secrets, BadFilesAreRefusedWithTheCause)
{
  write (".env.binary", std::string ("A=DUMMY\0\n", 9));
  write (".env.large", "A=DUMMY" + std::string (1 << 20, 'x'));
  folder (".env.d");
  ASSERT_EQ (mkfifo (path (".env.pipe").c_str (), 0600), 0);
  const std::pair<const char *, const char *> cases[] = { { ".env.binary", "text" },
                                                          { ".env.large", "limit" },
                                                          { ".env.d", "not a regular file" },
                                                          { ".env.pipe", "not a regular file" } };
  for (const auto &[file, cause] : cases)
    for (const Words &command :
         { Words{ "show", file }, Words{ "list", file }, Words{ "set", "A=1", "--file", file },
           Words{ "run", "--file", file, "true" } })
      {
        const Outcome outcome = secrets (command);
        EXPECT_EQ (outcome.status, command[0] == "run" ? 125 : 2) << command[0] << " " << file;
        EXPECT_TRUE (contains (outcome.err, cause) && contains (outcome.err, file)) << outcome.err;
      }
  EXPECT_EQ (secrets ({ "run", "true" }).status, 0) << "they stop no other file";
}

TEST_F (Secrets, WithoutTheDefaultFileTheErrorSaysHowToNameAnother)
{
  remove (".env");
  for (const Words &command : { Words{ "show" }, Words{ "list" }, Words{ "run", "true" } })
    {
      const Outcome outcome = c3 (Words{ "secrets" } + command);
      EXPECT_EQ (outcome.status, command[0] == "run" ? 125 : 2);
      EXPECT_TRUE (
          contains (outcome.err, ".env: No such file or directory. If the keys are in another file"));
    }
  EXPECT_FALSE (contains (c3 ({ "secrets", "list", ".env.locl" }).err, "another file"));
}

TEST_F (Secrets, ListGivesEachKeysState)
{
  write (".env.example", "API_KEY=\nNEW=\n");
  folder ("src");
  cwd = path ("src");
  const std::string listed = secrets ({ "list", "--json" }).out;
  const char *expected[][2] = {
    { "API_KEY", "set" }, { "PORT", "set" }, { "EMPTY", "empty" }, { "NEW", "missing" }
  };
  for (int i = 0; i < 4; i++)
    {
      EXPECT_EQ (json_at (listed, "secrets." + std::to_string (i) + ".key"), expected[i][0]);
      EXPECT_EQ (json_at (listed, "secrets." + std::to_string (i) + ".state"), expected[i][1]);
    }
  remove (".env");
  EXPECT_EQ (json_at (secrets ({ "list", "--json" }).out, "secrets.0.state"), "missing");
  remove (".env.example");
  EXPECT_EQ (secrets ({ "list" }).status, 2);
}

TEST_F (Secrets, SetKeepsTheRestOfTheFileItsModeAndItsLink)
{
  remove (".env");
  write ("~/store/app", content);
  chmod (path ("~/store/app").c_str (), 0640);
  symlink (".env", path ("~/store/app"));
  EXPECT_EQ (secrets ({ "set", "TOKEN=DUMMY-new" }).status, 0);
  EXPECT_EQ (read ("~/store/app"), content + "TOKEN=DUMMY-new\n");
  EXPECT_EQ (secrets ({ "set", "A=1", "--file", ".env.new" }).status, 0);
  EXPECT_EQ (run ({ "stat", "-c", "%a", path ("~/store/app"), ".env.new" }).out, "640\n600\n");
}

TEST_F (Secrets, SetTreatsAnEnvrcAsAScript)
{
  write (".envrc", "use flake\n");
  EXPECT_EQ (secrets ({ "set", "A=1", "--file", ".envrc" }).status, 0);
  EXPECT_EQ (read (".envrc"), "use flake\nexport A=1\n");
  write (".envrc", "export A=1 B=2\n");
  EXPECT_EQ (secrets ({ "set", "A=3", "--file", ".envrc" }).status, 0);
  EXPECT_EQ (read (".envrc"), "export A=3 B=2\n");
}

TEST_F (Secrets, SetRefusesWhatWouldDoHarm)
{
  write (".claude/settings.json", "{}");
  for (const Words &words : { Words{ "API_KEY=c3mask0123" }, Words{ "BAD KEY=DUMMY" },
                              Words{ "A=x", "DUMMY" }, Words{ "A", "-----BEGIN DUMMY" }, Words{ "A" },
                              Words{ "A=DUMMY", "--file", ".claude/settings.json" } })
    EXPECT_NE (secrets (Words{ "set" } + words).status, 0) << words[0];
  EXPECT_EQ (read (".env"), content);
  EXPECT_EQ (read (".claude/settings.json"), "{}");
}

TEST_F (Secrets, SetLeavesNoOldSecretsUnderAHardLink)
{
  ASSERT_EQ (run ({ "ln", ".env", "notes.txt" }).status, 0);
  EXPECT_TRUE (contains (secrets ({ "set", "A=1" }).err, "hard link"));
  EXPECT_EQ (read (".env"), content);
}

TEST_F (Secrets, SetPromptsWithoutEcho)
{
  const std::string pasted = "DUMMY" + std::string (5000, 'x');
  for (const std::string &typed : { std::string ("half\3"), std::string ("\n"), pasted + "y\x7f\n" })
    {
      Process person (c3_argv ({ "secrets", "set", "TOKEN" }), cwd, env, Attach::terminal);
      ASSERT_TRUE (person.wait_for ("not shown"));
      person.send (typed);
      const Outcome outcome = person.finish ();
      EXPECT_EQ (outcome.status, typed.size () > 100 ? 0 : 1);
      EXPECT_FALSE (contains (outcome.out, "DUMMY"));
    }
  EXPECT_EQ (read (".env"), content + "TOKEN=" + pasted + "\n");
}

TEST_F (Secrets, SetThatIsKilledOrFindsTheDiskFullLeavesTheOldFile)
{
  env["ASAN_OPTIONS"] += ":detect_leaks=0"; // The leak check cannot run under a tracer.
  const Words names = list (".");
  for (const char *fault : { "write:error=ENOSPC:when=1", "fsync:error=ENOSPC", "fsync:signal=KILL" })
    {
      EXPECT_NE (run (Words{ "strace", "-o", "/dev/null", "-e", std::string ("inject=") + fault }
                      + c3_argv ({ "secrets", "set", "A=1" }))
                     .status,
                 0);
      EXPECT_EQ (read (".env"), content) << fault;
    }
  ASSERT_EQ (list (".").size (), names.size () + 1);
  EXPECT_EQ (c3 ({ "access", "check", list (".")[1] }).status, 1) << "the draft holds the values too";
  EXPECT_EQ (secrets ({ "set", "A=1" }).status, 0);
  EXPECT_EQ (list ("."), names);
}

TEST_F (Secrets, SetsAtOneTimeAreAllKept)
{
  run ({ "sh", "-c", "for i in 1 2 3 4 5 6 7 8; do \"$0\" secrets set K$i=1 & done; wait",
         build_path ("c3") });
  EXPECT_EQ (lines_of (read (".env")).size (), lines_of (content).size () + 8);
}

TEST_F (Secrets, RunGivesRealValuesAndRedactsBothStreams)
{
  write (".env.local", "OTHER=DUMMY-not-loaded\n");
  env["PORT"] = "1";
  const Outcome outcome =
      secrets ({ "run", "sh", "-c",
                 "echo $API_KEY $PORT >got; cat - .env.local; printf DUMMY-a >&2; sleep 0.1; "
                 "echo pi-key >&2; ulimit -c; exit 9" },
               "typed\n");
  EXPECT_EQ (read ("got"), "DUMMY-api-key 3000\n");
  EXPECT_EQ (outcome.status, 9);
  EXPECT_TRUE (contains (outcome.out, "typed\nOTHER=c3mask"));
  EXPECT_EQ (lines_of (outcome.out).back (), "0") << "a core would hold the values";
  EXPECT_TRUE (contains (secrets ({ "show" }).out, lines_of (outcome.err).at (0)));
  EXPECT_EQ (
      secrets ({ "run", "--file", ".env", "--file", ".env.local", "sh", "-c", "test $API_KEY -a $OTHER" })
          .status,
      0);
}

TEST_F (Secrets, RunFillsInReferencesToAnEarlierFile)
{
  write (".env.local", "URL=redis://:${API_KEY}@h:$PORT\nPORT=1\n");
  secrets (
      { "run", "--file", ".env", "--file", ".env.local", "sh", "-c", "echo $URL $PORT >got; echo $URL" });
  EXPECT_EQ (read ("got"), "redis://:DUMMY-api-key@h:3000 1\n");
}

TEST_F (Secrets, RunLeavesOutWhatOnlyAShellCanWorkOut)
{
  write (".envrc",
         "export A=$(pass DUMMY)\nB=\"x$A\"\nC=`id`\nD=${PWD##*/}\nE=$'x'\nF='$(x)'\"\\`$\"\nG=~/g\n");
  env["A"] = "inherited";
  const Outcome outcome =
      secrets ({ "run", "--file", ".envrc", "sh", "-c", "echo $A $B $C $D $E $F $G >got" });
  EXPECT_EQ (read ("got"), "inherited $(x)`$ " + home + "/g\n");
  EXPECT_TRUE (contains (outcome.err, ".envrc: A is left out"));
}

TEST_F (Secrets, RunLeavesAWellKnownDefaultInTheOutput)
{
  write (".env", "DB_PASSWORD=postgres\n");
  EXPECT_EQ (secrets ({ "run", "echo", "postgres is up" }).out, "postgres is up\n");
}

TEST_F (Secrets, RunBehavesAsItsCommandWould)
{
  EXPECT_EQ (secrets ({ "run", "--", "no-such-program" }).status, 127);
  EXPECT_EQ (secrets ({ "run", "--", "./.env" }).status, 126);
  EXPECT_EQ (secrets ({ "run" }).status, 125);
  EXPECT_EQ (run ({ "sh", "-c", "\"$0\" secrets run yes | head -1", build_path ("c3") }).out, "y\n");

  Process command (c3_argv ({ "secrets", "run", "sh", "-c", "printf 'Name or ID'; exec sleep 100" }), cwd,
                   env);
  ASSERT_TRUE (command.wait_for ("Name or ID")) << "its last letter could start the secret";
  kill (command.pid, SIGTERM);
  EXPECT_EQ (command.finish ().status, 128 + SIGTERM);
}

TEST_F (Secrets, GradlesCopyKeepsTheJvmsOptionsButNoProperty)
{
  write ("~/.gradle/gradle.properties", "org.gradle.jvmargs=-Xmx2048m -Dfile.encoding=UTF-8\n"
                                        "kotlin.daemon.jvmargs=-Xmx2g -Dhttp.proxyPassword=dummy\n");
  const std::string copy = secrets ({ "show", path ("~/.gradle/gradle.properties") }).out;
  EXPECT_TRUE (contains (copy, "-Xmx2048m -Dfile.encoding=UTF-8\n"));
  EXPECT_FALSE (contains (copy, "dummy"));
}

TEST_F (Secrets, ScanLooksThroughTheProjectAndTheTranscripts)
{
  EXPECT_EQ (secrets ({ "scan" }).status, 0);
  write ("dist/app.js", "one\nkey = 'DUMMY-api-key'\n");
  write ("~/.claude/projects/app/1.jsonl", R"({"output": "RFVNTVktYXBpLWtleQ=="})");
  write ("~/elsewhere", "DUMMY-api-key");
  const Outcome outcome = secrets ({ "scan", "--json" });
  EXPECT_EQ (outcome.status, 1);
  EXPECT_EQ (json_at (outcome.out, "found.1"), R"({"key":"API_KEY","file":")" + path (".env")
                                                   + R"(","path":")" + path ("dist/app.js")
                                                   + R"(","line":2})");
  EXPECT_EQ (json_at (outcome.out, "found.0.path"), path ("~/.claude/projects/app/1.jsonl"));
  EXPECT_FALSE (contains (outcome.out, "elsewhere"));
  EXPECT_TRUE (contains (secrets ({ "scan", "../elsewhere" }).out, "API_KEY"));
  EXPECT_EQ (secrets ({ "scan", "missing" }).status, 2);
}

// The `c3 secrets` command that a refusal offers, or "".
static std::string
offer_in (const std::string &json)
{
  const std::string reason = json_at (json, "reason");
  const size_t at = reason.find ("`c3 secrets");
  return at == std::string::npos ? "" : reason.substr (at + 1, reason.find ('`', at + 1) - at - 1);
}

TEST_F (Secrets, ARefusalOffersTheCommandThatFitsAndThatWorks)
{
  const std::string show = "c3 secrets show .env";
  const std::string list = "c3 secrets list .env";
  const std::string load = "c3 secrets run --file .env -- COMMAND";
  const std::string set = "c3 secrets set KEY=VALUE --file .env";
  const std::pair<const char *, std::string> cases[] = {
    { "cat .env", show },
    { "grep PORT .env", show },
    { "cut -d= -f2 .env", show },
    { "cat .env; ls | wc -l", show },
    { "python3 -c 'print(open(\".env\").read())'", show },
    { "cut -d= -f1 .env", list },
    { "cut -d '=' -f 1 < .env", list },
    { "cat .env | grep -v '^#' | cut -d= -f1 | sort", list },
    { "grep -c API_KEY .env", list },
    { "if [ \"$(grep -ic key .env)\" = 1 ]; then :; fi", list },
    { "grep -oE '^[A-Z_]+=' .env", list },
    { "awk -F= '{print $1}' .env", list },
    { "sed 's/=.*/=hidden/' .env", list },
    { "source .env && npm test", load },
    { "set -a; . ./.env; set +a; make", load },
    { "source <(grep -v '^#' .env)", load },
    { "export $(cat .env | xargs) && npm start", load },
    { "env $(grep -v '^#' .env | xargs) npm start", load },
    { "dotenv -- printenv", load },
    { "node --env-file=.env -p process.env.API_KEY", load },
    { "echo A=1 >> .env", set },
    { "sed -i s/3000/4000/ .env", set },
    { "echo A=1 > .env.new", set + ".new" },
    { "cd 'my app' && cat .env", "c3 secrets show 'my app/.env'" },
    { "cat ./-x/.env", "c3 secrets show " + path ("-x/.env") },
    { "cat ~/.aws/credentials", "c3 secrets show " + path ("~/.aws/credentials") },
    { "source .env.json", show + ".json" },
    { "cut -d, -f1 a.csv", "c3 secrets show a.csv" },
    { "echo 1 >> .env.json", "" },
    { "echo 1 >> a.csv", "" },
    { "cat .env.missing", "" },
    { "cat .env.own", "" },
    { "cat .env.pipe", "" },
    { "echo A=1 > .env.pipe", "" },
    { "echo A=1 > \"$X/.env\"", "" },
    { "cat $'.env\\e'", "" },
    { "rm .env", "" },
    { "grep -r KEY .", "" },
  };
  write (".c3/config.json", R"({"access": {"deny": [".env.own"],
      "mask": [{"glob": "a.csv", "preset": "sample_rows", "params": {"count": 1}}]}})");
  for (const char *file : { "my app/.env", "-x/.env", ".env.own", ".env\033", "~/.aws/credentials" })
    write (file, "A=DUMMY-value\n");
  write (".env.json", R"({"a": "DUMMY-value"})");
  write ("a.csv", "id\n1\n");
  ASSERT_EQ (mkfifo (path (".env.pipe").c_str (), 0600), 0);

  const std::string functions = "c3 () { " + build_path ("c3") + " \"$@\"; }; ";
  write (top + "/bin/COMMAND", "#!/bin/sh\ntest -n \"$API_KEY\"\n");
  ASSERT_EQ (chmod ((top + "/bin/COMMAND").c_str (), 0700), 0);
  env["PATH"] += ":" + top + "/bin";
  for (const auto &[command, offer] : cases)
    {
      const Outcome refusal = c3 ({ "access", "check", "--json", "--command", command });
      EXPECT_EQ (refusal.status, 1) << command;
      EXPECT_EQ (offer_in (refusal.out), offer) << command;
      if (offer.empty ())
        continue;
      EXPECT_NE (c3 ({ "access", "check", "--command", offer }).status, 1) << offer;
      const Outcome tried = run ({ "sh", "-c", functions + offer });
      EXPECT_EQ (tried.status, 0) << offer << tried.err;
    }
  EXPECT_TRUE (
      contains (c3 ({ "access", "check", "--command", "c3 secrets run -- sh -c '. ./.env; make'" }).out,
                "COMMAND must not read the file"));
  EXPECT_EQ (offer_in (c3 ({ "access", "check", "--json", ".env" }).out), show);
  EXPECT_EQ (offer_in (c3 ({ "access", "check", "--json", "--op", "write", ".env" }).out), set);
}

TEST_F (Secrets, APersonsOwnDenyStopsAnAgentsCommandOnTheDefaultFile)
{
  folder ("src");
  write (".c3/config.json", R"({"access": {"deny": [".env"]}})");
  for (const char *command : { "cd src; c3 secrets list", "c3 secrets run -- true", "c3 secrets set A=1" })
    EXPECT_EQ (c3 ({ "access", "check", "--command", command }).status, 1) << command;
}

TEST_F (Secrets, ARequestFromAHookNamesEachKeyAndNoValue)
{
  const auto request_for = [this] (const std::string &command) {
    remove ("~/.c3/requests");
    c3 ({ "hook", "codex" }, R"({"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","cwd":)"
                                 + json_quote (cwd) + R"(,"tool_input":{"command":)" + json_quote (command)
                                 + "}}");
    return json_at (c3 ({ "requests", "list", "--json" }).out, "requests.0.questions.0");
  };
  EXPECT_EQ (
      json_at (request_for ("c3 secrets set A=DUMMY && c3 secrets set B=2 --file .env.local"), "command"),
      "c3 secrets set A=... --file " + path (".env") + "; c3 secrets set B=... --file "
          + path (".env.local"));
  EXPECT_NE (run ({ "grep", "-r", "DUMMY", path ("~/.c3") }).status, 0);
  const std::string partly_known = request_for ("c3 secrets set A=1; c3 secrets set \"$X\"");
  EXPECT_EQ (json_at (partly_known, "type"), "call");
  EXPECT_FALSE (contains (partly_known, "secrets set"));
}
