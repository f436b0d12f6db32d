// `c3 deck` in the terminal, as JSON, live, and as a page in a real browser.
#include "leases/fixture.hpp"
#include "support/keyring.hpp"

#include <unistd.h>

const std::string markup =
    "</script><img src=x id=injected onerror=\"document.title='run'\"><!--\033[2J\xe2\x80\xae";

// `app` has leases, rules and refusals, `site` one lease, and `broken` damaged state.
class Deck : public LeaseTest
{
protected:
  Deck ()
  {
    write (".c3/config.json", R"({"access": {"deny": ["vault/**"], "confirm": ["deploy/**"]}})");
    acquire ("one", { "src/a.c", "--intent", "Rework the login" });
    acquire ("two", { "<img src=y>.c", "--intent", markup });
    edit ("two", "src/a.c");
    edit ("two", "vault/key");
    edit ("two", "vault/" + markup);
    for (const char *name : { "~/site", "~/broken" })
      {
        cwd = path (name);
        folder (cwd + "/.c3");
        edit ("three", "index.html");
      }
    write ("~/broken/" + state_file, "{");
    cwd = top;
  }

  std::string deck (const std::string &member, Words arguments = {}) const
  {
    arguments.insert (arguments.begin (), { "deck", "--json" });
    return json_at (c3 (arguments).out, member);
  }

  // OpenCode cannot ask its user, so its question becomes a request.
  void file_request () const
  {
    const std::string payload =
        R"({"input":{"tool":"write","sessionID":"four"},"output":{"args":{"filePath":"deploy/run.sh"}},"directory":)"
        + json_quote (project) + "}";
    EXPECT_TRUE (contains (c3 ({ "hook", "opencode" }, payload).err, "c3 requests approve"));
  }

  // As another host of a shared home would have logged it.
  void log_refusal (long days_ago, const std::string &root) const
  {
    const time_t then = time (nullptr) - days_ago * 86400;
    char stamp[32];
    strftime (stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S.000Z", gmtime (&then));
    write ("~/.c3/audit/host" + std::to_string (days_ago) + "-" + own_segment_suffix (),
           R"({"seq":1,"time":")" + std::string (stamp) + R"(","event":"access","verdict":"deny","project":)"
               + json_quote (root) + "}\n");
  }

  std::string own_segment_suffix () const
  {
    for (const auto &name : list ("~/.c3/audit"))
      if (name.find (".jsonl") != std::string::npos)
        return name.substr (name.rfind ('-') + 1);
    return "";
  }

  // The document once its scripts have run.
  std::string browse (const std::string &file) const
  {
    Words argv = { "chromium",
                   "--headless",
                   "--disable-gpu",
                   "--disable-quic",
                   "--no-first-run",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--disable-sync",
                   "--user-data-dir=" + top + "/browser",
                   "--dump-dom",
                   "file://" + file };
    if (geteuid () == 0)
      argv.push_back ("--no-sandbox"); // It does not start as root otherwise.
    const std::string document = run (argv).out;
    return document.substr (0, document.find ("<script type=\"application/json\""));
  }
};

TEST_F (Deck, ShowsTheProjectsLatelyInTheLog)
{
  log_refusal (3, project);
  log_refusal (9, home + "/forgotten");
  EXPECT_EQ (deck ("projects.#"), "3");
  const std::string app = deck ("projects.0");
  EXPECT_EQ (json_at (app, "root"), project);
  EXPECT_EQ (json_at (app, "available"), "true");
  EXPECT_EQ (json_at (app, "locks.1.intent"), "Rework the login");
  EXPECT_EQ (json_at (app, "rules.0.glob"), "vault/**");
  EXPECT_EQ (json_at (app, "refusals.total"), "4");
  EXPECT_EQ (deck ("projects.1.locks.0.session_id"), "three");
  EXPECT_EQ (deck ("projects.1.refusals.total"), "0");
}

TEST_F (Deck, ShowsNamedProjectsInTheirOrderAndEachOnce)
{
  folder ("~/plain");
  const std::string projects = deck ("projects", { "home/site", "home/app/src", project, "home/plain" });
  EXPECT_EQ (json_at (projects, "#"), "3");
  EXPECT_EQ (json_at (projects, "0.name"), "~/site");
  EXPECT_EQ (json_at (projects, "1.root"), project);
  EXPECT_EQ (json_at (projects, "2.leases_enabled"), "false");
}

TEST_F (Deck, WhatCannotBeReadHasNoCount)
{
  write ("~/corrupt/.c3/config.json", "{\"access\": 1}");
  const struct
  {
    const char *folder, *cause;
  } cases[] = {
    { "home/broken", "damaged" },
    { "home/corrupt", "config.json" },
    { "home/missing", "No such file" },
    { "home/app/src/a.c", "Not a directory" },
  };
  for (const auto &c : cases)
    {
      const std::string shown = deck ("projects.0", { c.folder });
      EXPECT_EQ (json_at (shown, "available"), "false") << c.folder;
      EXPECT_EQ (json_at (shown, "locks"), "(missing)");
      EXPECT_TRUE (contains (json_at (shown, "problem"), c.cause));
      const std::string text = c3 ({ "deck", c.folder }).out;
      EXPECT_TRUE (contains (text, "Unavailable"));
      EXPECT_FALSE (contains (text, "0 leases"));
    }
  remove ("~/.c3/audit");
  write ("~/.c3/audit");
  EXPECT_EQ (deck ("projects.0.refusals", { project }), "(missing)");
  EXPECT_TRUE (contains (deck ("problems.0"), "cannot show the refusals"));
}

TEST_F (Deck, TheTerminalShowsItAllAsText)
{
  file_request ();
  const std::string text = c3 ({ "deck" }).out;
  for (const char *part :
       { "3 projects (1 unavailable), 3 leases", "~/app", "src/a.c", "cli one", " left", "Rework the login",
         "vault/**", "in 24 hours", "opencode asks for approval: create", "c3 requests approve",
         "<!--\\x1b[2J\\u202e" })
    EXPECT_TRUE (contains (text, part));
  EXPECT_FALSE (contains (text, "\033"));
  EXPECT_EQ (deck ("requests.#", { "home/site" }), "0");
  EXPECT_EQ (deck ("requests.#", { project }), "1");
}

TEST_F (Deck, WarnsOfABuiltinOnlyWhileItIsReallyOff)
{
  REQUIRE_OR_SKIP (Keyring::is_installed ());
  Keyring keyring (*this);
  ASSERT_EQ (keyring.disable ({ "**/.env*", "--for", "2h" }).status, 0);
  EXPECT_TRUE (contains (c3 ({ "deck" }).out, "WARNING: the builtin **/.env* is off ("));
  keyring.stop ();
  const std::string text = c3 ({ "deck" }).out;
  EXPECT_FALSE (contains (text, "WARNING"));
  EXPECT_TRUE (contains (text, "**/.env* as off, but that has no effect"));
}

TEST_F (Deck, WritesNothingButItsOutput)
{
  file_request ();
  remove (".c3/locks.lock");
  EXPECT_EQ (writes_of ({ "deck" }), "");
  EXPECT_EQ (writes_of ({ "deck", "--json" }), "");
  const Words writes = lines_of (writes_of ({ "deck", "--html", "deck.html" }));
  EXPECT_FALSE (writes.empty ());
  for (const auto &line : writes)
    EXPECT_TRUE (contains (line, "deck.html") || contains (line, ".c3-draft-")) << line;
}

TEST_F (Deck, APageThatCannotBeWrittenIsAnError)
{
  for (const char *file : { "no/folder/deck.html", "home", "" })
    EXPECT_EQ (c3 ({ "deck", "--html", file }).status, 2) << file;
  EXPECT_TRUE (contains (c3 ({ "deck", "--html", "-" }).out, "<!doctype html>"));
}

TEST_F (Deck, WatchingFollowsChangesAndRestoresTheTerminal)
{
  Process watcher (c3_argv ({ "deck", "--watch", project }), cwd, env, Attach::terminal);
  ASSERT_TRUE (watcher.wait_for ("3 in 24 hours"));
  cwd = project;
  edit ("two", "vault/key");
  acquire ("five", { "src/b.c", "--intent", "Came later" });
  EXPECT_TRUE (watcher.wait_for ("Came later"));
  EXPECT_TRUE (watcher.wait_for ("4 in 24 hours"));
  watcher.send ("\003");
  const Outcome outcome = watcher.finish ();
  EXPECT_EQ (outcome.status, 0);
  EXPECT_TRUE (contains (outcome.out, "\033[?25h\033[?1049l"));
}

TEST_F (Deck, ThePageWorksInABrowser)
{
  REQUIRE_OR_SKIP (run ({ "chromium", "--version" }).status == 0 && Keyring::is_installed ());
  const Keyring keyring (*this);
  ASSERT_EQ (keyring.disable ({ "**/.env*" }).status, 0);
  file_request ();
  log_refusal (3, project);
  const std::string file = top + "/deck.html";
  ASSERT_EQ (c3 ({ "deck", "--html", file }).status, 0);
  std::string page = read (file);
  for (const char *part : { "http:", "https:", "<img", "<link", "url(", "\033" })
    EXPECT_FALSE (contains (page, part));

  std::string shown = browse (file);
  shown.erase (0, shown.find ("<body"));
  for (const char *part :
       { "3 agents hold 3 files in 2 projects", "</code> is switched off", "opencode asks to",
         "~/app/deploy/run.sh", "Unavailable", "m left", "vault/**", "**/.git/**" })
    EXPECT_TRUE (contains (shown, part));

  // Without its content security policy, so that the probe runs, and so would any markup.
  page.replace (page.find ("Content-Security-Policy"), 7, "No");
  write (file, page + "<script>" + read (source_path ("tests/deck/probe.js")) + "</script>");
  const std::string probed = browse (file);
  const size_t start = probed.find ("<title>") + 7;
  const std::string seen = probed.substr (start, probed.find ("</title>") - start);
  const struct
  {
    const char *what, *expected;
  } cases[] = {
    { "injected", "0" },
    { "overflows", "false" },
    { "byIntent", "~/app with src/a.c" },
    { "byRule", "~/app with " },
    { "byProject", "~/site with index.html" },
    { "byNothing", " with " },
    { "noticesWhileFiltered", "2" },
    { "all", "~/app|~/site|~/broken with &lt;img src=y&gt;.c|src/a.c|index.html" },
    { "day", "3 by a rule|1 by a lease" },
    { "week", "4 by a rule|1 by a lease" },
    { "themes", "rgb(245, 244, 240) to rgb(18, 20, 23)" },
  };
  for (const auto &c : cases)
    EXPECT_EQ (json_at (seen, c.what), c.expected) << c.what;
  EXPECT_GE (std::stoi (json_at (seen, "bars")), 2);
  EXPECT_TRUE (contains (json_at (seen, "intents"), "&lt;/script&gt;&lt;img src=x"));
  EXPECT_TRUE (contains (json_at (seen, "intents"), "\\u001b[2J\\u202e"));
}
