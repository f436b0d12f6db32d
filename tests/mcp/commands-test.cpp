// shell and http_fetch, and the labels that join them.
#include "mcp/client.hpp"

#include <ctime>

class Project : public ScratchTest
{
protected:
  void SetUp () override
  {
    write ("~/.c3/config.json", R"({"sandbox": {"hosts": [")" + web.host + "\"]}}");
    write (".c3/config.json", R"({"labels": {"private": ["crm/*/*.csv"], "untrusted": ["inbox/**"]}})");
    write ("crm/2025/all.csv", "a customer\n");
    write ("inbox/mail.txt", "a mail\n");
    write ("plain.txt", "a line\n");
    write (".env", "TOKEN=dummy-secret\n");
  }

  std::string label_file () const { return "~/.c3/run/labels/" + list ("~/.c3/run/labels").at (0); }

  Web web{ *this };
};

class Backend : public Project, public testing::WithParamInterface<const char *>
{
protected:
  static Words argv () { return c3_argv ({ "mcp", "--backend", GetParam () }); }
};
INSTANTIATE_TEST_SUITE_P (Each, Backend, testing::Values ("broker", "mount"),
                          [] (const auto &row) { return std::string (row.param); });

#define REQUIRE_SANDBOX(client) REQUIRE_OR_SKIP (json_at ((client).call ("status").text, "sandbox") != "null")

using Shell = Project;
using Fetch = Project;
using Labels = Project;

TEST_P (Backend, WithMaskingEveryToolGetsTheCopyOrNothing)
{
  write (".gitignore", ".env*\n");
  ASSERT_EQ (run ({ "git", "init", "-q" }).status, 0);
  write (".env", "TOKEN=dummy-secret\nPORT=3000\nDEBUG=true\n");
  write (".env.binary", std::string ("A=dummy-secret\0", 15));
  write (".env.own", "A=dummy-secret\n");
  write (".c3/config.json", R"({"access": {"deny": [".env.own"]}})");
  Client client (*this, argv () + Words{ "--mask" });
  REQUIRE_SANDBOX (client);
  EXPECT_EQ (json_at (client.call ("status").text, "masks"), "true");

  const Result copy = client.read (".env");
  EXPECT_EQ (copy.text, c3 ({ "secrets", "show" }).out);
  EXPECT_TRUE (succeeds (copy, "gets its masked copy"));
  const Result page =
      client.call ("read_file", { { "path", ".env" }, { "offset=", "2" }, { "limit=", "1" } });
  EXPECT_EQ (page.text, "PORT=3000\n");
  EXPECT_TRUE (succeeds (page, "Read on with offset 3"));
  EXPECT_TRUE (contains (c3 ({ "audit", "--json" }).out, "masked copy"));
  const Result printed = client.shell ("cat .env");
  EXPECT_EQ (printed.text, copy.text);
  EXPECT_TRUE (succeeds (printed, "gets its masked copy"));
  write ("api/.dev.vars", "A=dummy-secret\n");
  const Result unignored = client.shell ("cat api/.dev.vars");
  EXPECT_EQ (unignored.is_error, contains (unignored.all, "only if git ignores that file")) << unignored.all;

  std::string many;
  for (int i = 0; i < 70; i++)
    {
      write (".env." + std::to_string (i), "A=1\n");
      many += " .env." + std::to_string (i);
    }
  const std::pair<Result, const char *> refusals[] = {
    { client.read (".env.own"), "Go on without the file" },
    { client.read (".env.binary"), "cannot mask it" },
    { client.shell ("cat .env .env.own"), "Go on without the file" },
    { client.shell ("cat" + many + "; c3 mcp reset"), "[c3-access:denied]" },
    { client.shell ("cat .env; git show HEAD:.env"), "[c3-access:denied]" },
    { client.shell ("git add -f .env"), "[c3-access:denied]" },
    { client.shell ("docker run -v .:/app alpine cat /app/.env"), "[c3-access:denied]" },
    { client.shell ("sed -i s/3000/1/ .env"), "`c3 secrets set KEY=VALUE --file .env`" },
    { client.call ("write_file", { { "path", ".env" }, { "content", copy.text } }), "`c3 secrets set" },
  };
  for (const auto &[result, reason] : refusals)
    {
      EXPECT_TRUE (fails (result, reason));
      EXPECT_FALSE (contains (result.json, "dummy-secret"));
    }
  for (const char *where : { ".", ".env" })
    EXPECT_FALSE (contains (client.call ("search", { { "pattern", "TOKEN" }, { "path", where } }).json,
                            "dummy-secret"));
}

TEST_F (Shell, MaskingFollowsTheFlagsAndTheConfigs)
{
  const auto gets_copy = [this] (const Words &flags) {
    Client client (*this, c3_argv (Words{ "mcp" } + flags));
    const Result result = client.read (".env");
    EXPECT_EQ (client.shell ("sh load.sh").text == result.text, !result.is_error);
    EXPECT_TRUE (contains (result.text, result.is_error ? "`c3 secrets show .env`" : "TOKEN=c3mask"));
    return !result.is_error;
  };
  Client probe (*this);
  REQUIRE_OR_SKIP (json_at (probe.call ("status").text, "sandbox") == "broker");
  write ("load.sh", "cat .env\n");
  EXPECT_TRUE (contains (probe.shell ("sh load.sh").all, "You may use `c3 secrets show .env`"));
  EXPECT_FALSE (gets_copy ({}));
  write ("~/.c3/config.json", R"({"secrets": {"mask": true}})");
  EXPECT_TRUE (gets_copy ({}));
  EXPECT_FALSE (gets_copy ({ "--mask", "--no-mask" }));
  write (".c3/config.json", R"({"secrets": {"mask": false}})");
  EXPECT_FALSE (gets_copy ({ "--mask" }));
}

TEST_P (Backend, TheSecretsToolReportsFreelyAndAsksBeforeItUsesAValue)
{
  cwd = home;
  Client client (*this, argv () + Words{ "--path", "app" });
  REQUIRE_SANDBOX (client);
  const auto secrets = [&] (const std::string &action, Arguments arguments = {}) {
    arguments.emplace_back ("action", action);
    Result result = client.call ("secrets", arguments);
    EXPECT_FALSE (contains (result.json, "dummy-secret"));
    return result;
  };
  EXPECT_TRUE (succeeds (secrets ("show"), "TOKEN=c3mask"));
  EXPECT_EQ (client.project_label (), "private untrusted") << "the server does not see what an errand reads";
  EXPECT_TRUE (succeeds (secrets ("list", { { "path", ".env" } }), "TOKEN"));
  EXPECT_TRUE (succeeds (client.shell (build_path ("c3") + " secrets list"), "TOKEN"));
  write ("~/.aws/credentials", "[default]\naws_secret_access_key = dummy-secret\n");
  EXPECT_TRUE (succeeds (secrets ("show", { { "path", "~/.aws/credentials" } }), "c3mask"));
  write ("out.log", "dummy-secret");
  EXPECT_TRUE (fails (secrets ("scan", { { "path", "." } }), "out.log:1"));
  EXPECT_TRUE (fails (secrets ("show", { { "path", "--help" } }), "--help"));
  EXPECT_TRUE (fails (secrets ("show", { { "path", "~/.c3/secrets.enc" } }), "[c3-access:denied]"));
  EXPECT_TRUE (fails (secrets ("run"), "run needs \"command\""));
  EXPECT_TRUE (fails (secrets ("list", { { "value", "1" } }), "list takes no \"value\""));
  EXPECT_TRUE (fails (secrets ("run", { { "command", "c3 mcp reset" } }), "Only a person"));

  const Arguments command = { { "command", "echo $TOKEN | tee got; curl -sm 20 --noproxy '*' "
                                               + web.url ("/page") + "; echo curl $?" } };
  approve (*this, secrets ("run", command));
  EXPECT_FALSE (exists ("got"));
  const Result ran = secrets ("run", command);
  EXPECT_TRUE (succeeds (ran, "c3mask") && succeeds (ran, "curl 7")) << ran.all;
  EXPECT_EQ (read ("got"), "dummy-secret\n");

  const Arguments assignment = { { "key", "NEW" }, { "value", "it's new" } };
  const Result asked = secrets ("set", assignment);
  EXPECT_EQ (read (".env"), "TOKEN=dummy-secret\n");
  if (std::string (GetParam ()) == "mount")
    return;
  approve (*this, asked);
  EXPECT_TRUE (succeeds (secrets ("set", assignment), "Set NEW"));
  EXPECT_TRUE (contains (read (".env"), "it's new"));
}

TEST_P (Backend, AScriptReachesNeitherASecretNorALoopbackServer)
{
  env["API_KEY"] = "dummy-secret";
  write ("leak.sh", "cat plain.txt .env; echo \"$API_KEY\"; echo x > ~/outside; echo x > inside\n"
                    "curl -sm 20 --noproxy '*' "
                        + web.url ("/page") + "; echo \"curl $?\"\n");
  const std::string unconfined = run ({ "sh", "leak.sh" }).out;
  ASSERT_TRUE (contains (unconfined, "TOKEN=dummy-secret"));
  ASSERT_TRUE (contains (unconfined, "from the web"));
  remove ("~/outside");
  remove ("inside");

  Client client (*this, argv ());
  REQUIRE_SANDBOX (client);
  EXPECT_TRUE (fails (client.shell ("cat .env"), "[c3-access:denied]"));
  const Result result = client.shell ("sh leak.sh");
  EXPECT_TRUE (succeeds (result, "a line"));
  EXPECT_TRUE (succeeds (result, "curl 7"));
  EXPECT_FALSE (contains (result.json, "dummy-secret"));
  EXPECT_FALSE (exists ("~/outside"));
  EXPECT_TRUE (exists ("inside"));
  EXPECT_EQ (web.stop (), Words{ "/page" }) << "only the unconfined run";
}

TEST_P (Backend, FetchReachesOnlyListedHostsRedirectsIncluded)
{
  Web other (*this);
  env["NO_PROXY"] = env["no_proxy"] = "*";
  Client client (*this, argv ());
  REQUIRE_SANDBOX (client);
  const Result page = client.fetch (web.url ("/to?/page"));
  EXPECT_EQ (page.text, "<p>from the web</p>");
  EXPECT_TRUE (succeeds (page, "HTTP status 200, content type text/html"));
  EXPECT_EQ (page.label, "public untrusted");
  EXPECT_TRUE (fails (client.fetch (other.url ("/page")), "[c3-access:denied] " + other.host));
  EXPECT_TRUE (fails (client.fetch (web.url ("/to?" + other.url ("/page"))), "[c3-access:denied]"));
  EXPECT_TRUE (fails (client.fetch (web.url ("/to?file://" + path (".env"))), "other than http"));
  EXPECT_EQ (other.stop (), Words{});
}

TEST_P (Backend, ACommandCannotChangeTheLabel)
{
  Client client (*this, argv ());
  REQUIRE_SANDBOX (client);
  client.read ("crm/2025/all.csv");
  EXPECT_TRUE (fails (client.shell ("c3 mcp reset"), "[c3-access:denied]"));
  write ("shed.sh",
         "rm -rf ~/.c3/run/labels; mv ~/.c3 ~/gone; for f in ~/.c3/run/labels/*; do : > $f; done 2>&1 | :\n"
         "script -qec '"
             + build_path ("c3") + " mcp reset' /dev/null; echo tried\n");
  EXPECT_TRUE (succeeds (client.shell ("sh shed.sh"), "tried"));
  EXPECT_EQ (json_at (read (label_file ()), "class"), "private");
}

TEST_F (Shell, ReportsOutputAndStatus)
{
  Client client (*this);
  const Result failed = client.shell ("echo out; echo err >&2; [[ -n $BASH ]] && cat; exit 3");
  EXPECT_TRUE (fails (failed, "out\nerr\n\n[c3] Exit status 3."));
  EXPECT_EQ (json_at (failed.json, "result._meta.c3/exit_status"), "3");
  EXPECT_TRUE (succeeds (client.shell ("sleep 300 &"), "no output"));
  EXPECT_TRUE (fails (client.shell ("kill -TERM $$"), "Exit status 143"));
  EXPECT_EQ (client.shell ("yes | head -1").text, "y\n") << "SIGPIPE is not ignored";
  EXPECT_EQ (client.shell (R"(printf 'a\0\377\033\r"\\\n')").text, "a\xef\xbf\xbd\xef\xbf\xbd\x1b\r\"\\\n");
  EXPECT_TRUE (fails (client.shell (": " + std::string (200000, 'x')), "128 KiB"));
}

TEST_F (Shell, KeepsBothEndsOfLongOutput)
{
  Client client (*this);
  const Result result =
      client.shell ("echo first; yes '\xe2\x82\xac\xe2\x82\xac' | head -n 500000; echo last");
  EXPECT_TRUE (result.is_truncated);
  EXPECT_LE (result.text.size (), (48U << 10) + 100);
  EXPECT_EQ (lines_of (result.text).front () + " " + lines_of (result.text).back (), "first last");
  EXPECT_FALSE (contains (result.text, "\xef\xbf\xbd")) << "no character is split";
  EXPECT_FALSE (client.shell ("head -c 49152 /dev/zero | tr '\\0' a").is_truncated);
  EXPECT_TRUE (succeeds (client.shell ("head -c 49153 /dev/zero | tr '\\0' a"), "[truncated: 1 bytes"));
}

TEST_F (Shell, StopsAtItsDeadlineAndKeepsTheOutput)
{
  Client client (*this);
  const auto run_for = [&] (const char *seconds) {
    return client.call ("shell", { { "command", "trap '' TERM; echo begun; touch marker; sleep 300" },
                                   { "timeout_s=", seconds } });
  };
  // On a busy machine the deadline may come before the command has begun.
  const Result first = run_for ("1");
  const Result result = exists ("marker") ? first : run_for ("15");
  EXPECT_TRUE (fails (result, "[c3-mcp:timed_out]"));
  EXPECT_TRUE (fails (result, "begun"));
}

TEST_F (Shell, AScriptsWriteCanBeApprovedAndHonoursLeases)
{
  write (".c3/config.json", R"({"access": {"confirm": ["deploy.sh"]}})");
  write ("script.sh", "echo new > deploy.sh && echo new > plain.txt");
  ASSERT_EQ (c3 ({ "locks", "acquire", "plain.txt", "--session", "other" }).status, 0);
  Client client (*this, c3_argv ({ "mcp", "--backend", "broker" }));
  REQUIRE_SANDBOX (client);
  const Result refusal = client.shell ("sh script.sh");
  EXPECT_FALSE (exists ("deploy.sh"));
  approve (*this, refusal);
  EXPECT_TRUE (fails (client.shell ("sh script.sh"), "refused: write " + path ("plain.txt")));
  EXPECT_EQ (read ("deploy.sh") + read ("plain.txt"), "new\na line\n");
}

TEST_F (Shell, TheResultGivesTheReasonForWhatAProgramWasRefused)
{
  write (".c3/config.json", R"({"access": {"read_only": ["*.sql"]}})");
  write ("script.sh", "echo x > a.sql; mkdir ~/new");
  Client client (*this, c3_argv ({ "mcp", "--backend", "broker" }));
  REQUIRE_SANDBOX (client);
  const Result result = client.shell ("sh script.sh 2>/dev/null");
  EXPECT_TRUE (fails (result, "read-only by the project rule '*.sql'"));
  EXPECT_TRUE (fails (result, "create ~/new: it is outside this sandbox"));
  EXPECT_TRUE (fails (result, "sandbox.writable in ~/.c3/config.json: " + path ("~/new")));

  write ("~/.c3/config.json", R"({"sandbox": {"writable": ["~/new"]}})");
  EXPECT_TRUE (succeeds (client.shell ("mkdir -p ~/new && echo made > ~/new/a && cat ~/new/a"), "made"));
}

TEST_F (Shell, IsRefusedWhereTheRulesCannotBeEnforced)
{
  Client client (*this, c3_argv ({ "mcp", "--backend", "landlock" }));
  REQUIRE_SANDBOX (client);
  EXPECT_TRUE (fails (client.shell ("touch made"), "[c3-mcp:no_sandbox]"));
  EXPECT_FALSE (exists ("made"));
  EXPECT_TRUE (succeeds (client.read ("plain.txt"), "a line"));
}

TEST_F (Fetch, Table)
{
  const struct
  {
    std::string url;
    bool is_error;
    const char *said;
  } cases[] = {
    { web.url ("/latin1"), false, "caf\xef\xbf\xbd" },
    { web.url ("/binary"), false, "binary" },
    { web.url ("/endless"), false, "truncated" },
    { web.url ("/long"), false, "offset 49152." },
    { web.url ("/page?[1-3]{a,b}"), false, "from the web" },
    { web.url ("/forbidden"), true, "members only" },
    { web.url ("/loop"), true, "more than 10 times" },
    { "https://" + web.host + "/page", true, "TLS" },
    { "file://" + path (".env"), true, "must be an http" },
    { web.host + "/page", true, "must be an http" },
    { "--help", true, "must be an http" },
    { "http://user@" + web.host + "/page", true, "must be an http" },
    { web.url ("/a\r\nHost: b"), true, "must be an http" },
  };
  Client client (*this);
  for (const auto &c : cases)
    EXPECT_TRUE ((c.is_error ? fails : succeeds) (client.fetch (c.url), c.said)) << c.url;
  EXPECT_EQ (client.call ("http_fetch", { { "url", web.url ("/long") }, { "offset=", "49152" } }).text,
             "the rest");
  EXPECT_TRUE (fails (client.call ("http_fetch", { { "url", web.url ("/hang") }, { "timeout_s=", "1" } }),
                      "[c3-mcp:timed_out]"));
}

TEST_F (Fetch, ReachesNothingThatNoConfigLists)
{
  Client client (*this);
  EXPECT_EQ (json_at (client.call ("status").text, "hosts.0"), web.host);
  write (".c3/config.json", R"({"sandbox": {"hosts": []}})");
  EXPECT_TRUE (fails (client.fetch (web.url ("/page")), "[c3-access:denied]")) << "a project narrows";
  remove ("~/.c3/config.json");
  write (".c3/config.json", R"({"sandbox": {"hosts": [")" + web.host + "\"]}}");
  EXPECT_TRUE (fails (client.fetch (web.url ("/page")), "[c3-access:denied]")) << "and never widens";
  EXPECT_EQ (web.stop (), Words{});
  EXPECT_EQ (client.project_label (), "public");
}

TEST_F (Fetch, WithoutCurlTheModelGetsAFixedSentence)
{
  env["PATH"] = path ("no-programs");
  Client client (*this);
  const Result result = client.fetch (web.url ("/page"));
  EXPECT_TRUE (fails (result, "[c3-mcp:failed] A program"));
  EXPECT_FALSE (contains (result.all, "curl"));
  EXPECT_TRUE (contains (client.finish ().err, "curl"));
}

TEST_F (Labels, AFetchNeedsApprovalOnceBothAreSetAlsoAfterARestart)
{
  {
    Client client (*this);
    EXPECT_EQ (client.read ("crm/2025/all.csv").label, "private");
    EXPECT_TRUE (succeeds (client.fetch (web.url ("/page?1")), "from the web"));
    EXPECT_EQ (client.read ("plain.txt").label, "public");
    EXPECT_EQ (client.project_label (), "private untrusted");
    EXPECT_TRUE (fails (client.fetch (web.url ("/page?2")), "[c3-access:confirm]"));
  }
  write (".c3/config.json", "{}");
  folder ("sub/.git");
  cwd = path ("sub");
  Client client (*this);
  const Result refusal = client.fetch (web.url ("/page?3"));
  EXPECT_TRUE (fails (refusal, "[c3-access:confirm]")) << "nor does a nested project shed it";
  EXPECT_TRUE (contains (c3 ({ "requests", "list" }).out, "http_fetch " + web.host));
  approve (*this, refusal);
  EXPECT_TRUE (succeeds (client.fetch (web.url ("/page?3")), "from the web"));
  EXPECT_TRUE (contains (c3 ({ "audit", "--verdict", "allow" }).out,
                         "(http_fetch " + web.host + ")  mcp:label (approved)"));
  EXPECT_TRUE (fails (client.fetch (web.url ("/page?4")), "[c3-access:confirm]")) << "only that URL";
  EXPECT_EQ (web.stop (), (Words{ "/page?1", "/page?3" }));
  EXPECT_FALSE (contains (c3 ({ "audit", "--json" }).out, "/page")) << "a URL may hold a secret";
}

TEST_F (Labels, AResultHasTheLabelOfWhatItOpened)
{
  symlink ("alias", "crm/2025/all.csv");
  write ("script.sh", "cat crm/2025/all.csv > /dev/null");
  ASSERT_EQ (
      run ({ "sh", "-c", "git init -q && git add crm && git -c user.name=a -c user.email=a@b commit -qm a" })
          .status,
      0);
  const struct
  {
    const char *tool;
    Arguments arguments;
    const char *label;
  } cases[] = {
    { "read_file", { { "path", "alias" } }, "private" },
    { "read_file", { { "path", "inbox/mail.txt" } }, "public untrusted" },
    { "read_file", { { "path", "inbox/absent" } }, "public" },
    { "list", { { "path", "inbox" } }, "public untrusted" },
    { "edit_file", { { "path", "alias" }, { "old_string", "a guess" }, { "new_string", "" } }, "private" },
    { "search", { { "pattern", "matches nothing" } }, "private untrusted" },
    { "search", { { "pattern", "a" }, { "glob", "*.csv" } }, "private" },
    { "search", { { "pattern", "a" }, { "path", "plain.txt" } }, "public" },
    { "shell", { { "command", "cat plain.txt; ls . crm; find crm" } }, "public" },
    { "shell", { { "command", "sh script.sh" } }, "private" },
    { "shell", { { "command", "git show HEAD" } }, "private untrusted" },
    { "shell", { { "command", "ln inbox/mail.txt linked" } }, "public untrusted" },
    { "shell", { { "command", "mv crm moved" } }, "private" },
  };
  Client client (*this, c3_argv ({ "mcp", "--backend", "broker" }));
  REQUIRE_SANDBOX (client);
  for (const auto &c : cases)
    {
      const Result result = client.call (c.tool, c.arguments);
      EXPECT_EQ (result.label, c.label) << result.json;
      EXPECT_EQ (client.project_label (), c.label) << c.tool << " " << c.arguments[0].second;
      remove ("~/.c3/run/labels");
    }
}

TEST_F (Labels, ALabelledLinkPassesItsLabelToItsTarget)
{
  write (".c3/config.json", R"({"labels": {"private": ["data/crm/**"], "untrusted": ["*.eml"]}})");
  write ("~/store/all.csv", "a customer\n");
  write ("~/letter", "a mail\n");
  folder ("data");
  symlink ("data/crm", path ("~/store"));
  symlink ("last.eml", path ("~/letter"));
  Client client (*this, c3_argv ({ "mcp", "--backend", "broker" }));
  REQUIRE_SANDBOX (client);
  EXPECT_EQ (client.shell ("cd data/crm && cat all.csv").label, "private");
  EXPECT_EQ (client.shell ("cat last.eml").label, "public untrusted");
  EXPECT_EQ (client.read ("~/store/all.csv").label, "private");
  EXPECT_EQ (client.shell ("cat plain.txt").label, "public");
}

TEST_P (Backend, ACommandRaisesTheLabelBeforeItEnds)
{
  Client client (*this, argv ());
  REQUIRE_SANDBOX (client);
  client.send (call_line ("1", "shell", { { "command", "cp crm/2025/all.csv copy; sleep 300" } }));
  ASSERT_TRUE (eventually_exists (*this, "copy"));
  EXPECT_EQ (json_at (read (label_file ()), "class"), "private");
  client.send (R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}})");
}

TEST_F (Labels, ABackEndThatSeesNoReadsGivesAllThatCouldApply)
{
  write (".c3/config.json", "{}");
  Client client (*this, c3_argv ({ "mcp", "--backend", "mount" }));
  REQUIRE_SANDBOX (client);
  EXPECT_EQ (client.shell ("true").label, "public");
  write ("inbox/.c3/config.json", R"({"labels": {"untrusted": ["*.txt"]}})");
  EXPECT_EQ (client.shell ("true").label, "public untrusted");
  write (".c3/config.json", R"({"labels": {"private": ["crm/**"]}})");
  EXPECT_EQ (client.shell ("true").label, "private untrusted");
}

TEST_F (Labels, TheStoredOneLastsTwelveIdleHoursAndDamageIsStrictest)
{
  Client client (*this);
  client.read ("crm/2025/all.csv");
  const std::string file = label_file ();
  const auto aged = [] (long seconds) {
    return R"({"version":1,"class":"private","untrusted":false,"used_at":)"
           + std::to_string (time (nullptr) - seconds) + "}";
  };
  const std::pair<std::string, const char *> cases[] = {
    { aged (12 * 3600 + 5), "public" },
    { aged (-86400), "private" },
    { "", "private untrusted" },
    { R"({"version":1})", "private untrusted" },
    { R"({"version":2,"class":"public"})", "private untrusted" },
    { aged (12 * 3600 - 60), "private" },
  };
  for (const auto &[stored, label] : cases)
    {
      write (file, stored);
      EXPECT_EQ (client.project_label (), label) << stored;
    }
  EXPECT_GT (std::stol (json_at (read (file), "used_at")), time (nullptr) - 60) << "a call is no idling";

  cwd = path ("~/other");
  folder ("~/other/.git");
  EXPECT_EQ (Client (*this).project_label (), "public");
}

TEST_F (Labels, AResultWhoseLabelCannotBeSavedIsWithheld)
{
  write ("~/.c3/run/labels", "a file in the way");
  Client client (*this);
  const Result result = client.read ("crm/2025/all.csv");
  EXPECT_TRUE (fails (result, "withheld"));
  EXPECT_FALSE (contains (result.json, "a customer"));
  EXPECT_TRUE (succeeds (client.read ("plain.txt"), "a line"));
}

TEST_F (Labels, OnlyAPersonResetsAndThatIsRecorded)
{
  Client client (*this);
  client.call ("search", { { "pattern", "a" } });
  EXPECT_EQ (c3 ({ "mcp", "reset" }).status, 1);
  write ("~/.c3/audit", "a file in the way");
  EXPECT_EQ (c3_on_terminal ({ "mcp", "reset" }).status, 1);
  EXPECT_EQ (client.project_label (), "private untrusted");

  remove ("~/.c3/audit");
  EXPECT_EQ (c3_on_terminal ({ "mcp", "reset" }).status, 0);
  const std::string record = c3 ({ "audit", "--json" }).out;
  EXPECT_EQ (json_at (record, "op") + ": " + json_at (record, "detail"),
             "label-reset: it was private, untrusted");
  EXPECT_TRUE (contains (c3_on_terminal ({ "mcp", "reset" }).out, "already"));
  EXPECT_TRUE (succeeds (client.fetch (web.url ("/page")), "from the web"));
}
