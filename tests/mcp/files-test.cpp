#include "mcp/client.hpp"

#include <set>
#include <sys/stat.h>

static const char *const secret = "TOKEN=dummy-secret\n";

class Files : public ScratchTest
{
protected:
  void SetUp () override
  {
    write (".c3/config.json",
           R"({"access": {"deny": ["vault/**"], "read_only": ["migrations/**"], "confirm": ["deploy/**"]}})");
    write (".env", secret);
    write ("vault/key", secret);
    write ("migrations/1.sql", "one\n");
    write ("deploy/run.sh", "one\n");
    write ("src/a.c", "one\ntwo\nTOKEN\n");
  }

  static Result put (Client &client, const std::string &name, const std::string &content = "new\n")
  {
    return client.call ("write_file", { { "path", name }, { "content", content } });
  }

  static Result edit (Client &client, const std::string &name, const std::string &from, const std::string &to,
                      bool all = false)
  {
    return client.call ("edit_file", { { "path", name },
                                       { "old_string", from },
                                       { "new_string", to },
                                       { "replace_all=", all ? "true" : "false" } });
  }

  struct stat info (const std::string &name) const
  {
    struct stat found = {};
    lstat (path (name).c_str (), &found);
    return found;
  }
};

TEST_F (Files, ReadRefusesWhatThePolicyDoesAndWhatIsNoText)
{
  symlink ("alias", ".env");
  hard_link ("twin", ".env");
  symlink ("loop", "loop");
  symlink ("own", "/proc/self/environ");
  write ("blob", std::string ("a\0b", 3));
  ASSERT_EQ (mkfifo (path ("pipe").c_str (), 0600), 0);
  const struct
  {
    const char *path, *said;
  } cases[] = {
    { ".env", "[c3-access:denied]" },
    { "src/../vault/key", "[c3-access:denied]" },
    { "alias", "[c3-access:denied]" },
    { "twin", "[c3-access:denied]" },
    { "loop", "[c3-access:denied]" },
    { "/proc/self/environ", "/proc" },
    { "own", "/proc" },
    { "/dev/stdin", "/dev" },
    { "absent", "No such file" },
    { "src/a.c/b", "Not a directory" },
    { "src", "Use the list tool" },
    { "pipe", "not a regular file" },
    { "blob", "binary" },
    { "/", "/" },
  };
  Client client (*this);
  for (const auto &c : cases)
    {
      const Result result = client.read (c.path);
      EXPECT_TRUE (fails (result, c.said)) << c.path;
      EXPECT_FALSE (contains (result.json, "dummy-secret")) << c.path;
    }
  const std::string record = lines_of (c3 ({ "audit", "--json", "--rule", "vault/**" }).out).at (0);
  EXPECT_EQ (json_at (record, "client") + " " + json_at (record, "tool"), "tester read_file");
}

TEST_F (Files, ReadPagesThroughALongFileWithoutLoss)
{
  std::string whole;
  for (int i = 0; i < 12000; i++)
    whole += std::to_string (i) + " caf\xc3\xa9\r\n";
  write ("long", whole);
  Client client (*this);
  std::string joined;
  int pages = 0;
  for (std::string offset = "1"; !offset.empty () && pages < 10; pages++)
    {
      const Result page = client.call ("read_file", { { "path", "long" }, { "offset=", offset } });
      EXPECT_LE (page.text.size (), 48U << 10);
      joined += page.text;
      offset = page.is_truncated ? std::to_string (std::stoi (page.all.substr (page.all.rfind (' ')))) : "";
    }
  EXPECT_EQ (pages, 3);
  EXPECT_TRUE (joined == whole);

  EXPECT_EQ (client.call ("read_file", { { "path", "src/a.c" }, { "offset=", "2" }, { "limit=", "1" } }).all,
             "two\n\n[c3] The output is truncated. Read on with offset 3.");
  EXPECT_TRUE (
      succeeds (client.call ("read_file", { { "path", "src/a.c" }, { "offset=", "9" } }), "ends before"));
}

TEST_F (Files, ReadShowsOddTextAsText)
{
  write ("latin1", "caf\xe9 \x1b[2J\n");
  write ("empty", "");
  std::string line = "a";
  while (line.size () < 100000)
    line += "\xe2\x82\xac";
  write ("one-line", line);
  Client client (*this);
  EXPECT_TRUE (succeeds (client.read ("latin1"), "caf\xef\xbf\xbd \x1b[2J\n\n[c3] Bytes that are not UTF-8"));
  EXPECT_TRUE (succeeds (client.read ("empty"), "empty"));
  const Result cut = client.read ("one-line");
  EXPECT_TRUE (succeeds (cut, "Line 1 is too long"));
  EXPECT_TRUE (cut.text == line.substr (0, 49150)) << "between two characters";
}

TEST_F (Files, WriteReplacesAtOnceAndKeepsModeAndLinks)
{
  ASSERT_EQ (chmod (path ("src/a.c").c_str (), 0751), 0);
  hard_link ("old-inode", "src/a.c");
  symlink ("alias", "src/a.c");
  Client client (*this);
  EXPECT_TRUE (succeeds (put (client, "alias"), "Replaced"));
  EXPECT_EQ (read ("src/a.c"), "new\n");
  EXPECT_EQ (read ("old-inode"), "one\ntwo\nTOKEN\n") << "it was never written in place";
  EXPECT_EQ (info ("src/a.c").st_mode & 07777, 0751U);
  EXPECT_TRUE (S_ISLNK (info ("alias").st_mode));
  EXPECT_EQ (list ("src"), Words{ "a.c" });

  const std::string longest = "x/y/" + std::string (255, 'n');
  EXPECT_TRUE (succeeds (put (client, longest, ""), "Created"));
  EXPECT_EQ (read (longest), "");
  EXPECT_TRUE (fails (put (client, "src"), "folder"));
  EXPECT_TRUE (fails (edit (client, "src", "a", "b"), "folder"));
  EXPECT_EQ (c3 ({ "locks", "acquire", "src/b.c", "--session", "other" }).status, 0) << "src is not leased";
  EXPECT_TRUE (fails (put (client, "new/"), "folder"));
  EXPECT_TRUE (fails (put (client, "src/a.c/b"), "Not a directory"));
}

TEST_F (Files, WriteThatFailsLeavesTheFileAsItWas)
{
  Client client (*this, { "prlimit", "--fsize=20000", build_path ("c3"), "mcp" });
  EXPECT_TRUE (fails (put (client, "src/a.c", std::string (30000, 'x')), "File too large"));
  EXPECT_EQ (read ("src/a.c"), "one\ntwo\nTOKEN\n");
  EXPECT_EQ (list ("src"), Words{ "a.c" });
}

TEST_F (Files, WritesObeyTheRules)
{
  symlink ("alias", "migrations/1.sql");
  const struct
  {
    const char *path, *tag;
  } cases[] = {
    { ".env", "denied" },
    { "new/.env.local", "denied" },
    { "alias", "read_only" },
    { ".c3/config.json", "read_only" },
    { ".git/hooks/pre-commit", "read_only" },
    { "~/.c3/run/labels/x.json", "read_only" },
    { "deploy/run.sh", "confirm" },
    { "~/.bashrc", "confirm" },
  };
  Client client (*this);
  for (const auto &c : cases)
    {
      const std::string before = read (c.path);
      EXPECT_TRUE (fails (put (client, c.path), std::string ("[c3-access:") + c.tag)) << c.path;
      EXPECT_TRUE (fails (edit (client, c.path, "o", "0"), std::string ("[c3-access:") + c.tag)) << c.path;
      EXPECT_EQ (read (c.path), before);
    }
  EXPECT_FALSE (exists ("new"));

  for (const char *name : { "deploy/run.sh", "~/notes/a" })
    {
      approve (*this, put (client, name));
      EXPECT_FALSE (put (client, name).is_error);
      EXPECT_EQ (read (name), "new\n");
    }
  write ("~/.c3/config.json", R"({"sandbox": {"writable": ["~/out"]}})");
  EXPECT_TRUE (succeeds (put (client, "~/out/a"), "Created"));
}

TEST_F (Files, EditTable)
{
  const struct
  {
    const char *why;
    std::string before;
    const char *from, *to;
    bool all;
    const char *said, *after = nullptr; // No text after: it fails.
  } cases[] = {
    { "one place", "a b c", "b", "$1\\0", false, "1 place", "a $1\\0 c" },
    { "deleting", "a b", " b", "", false, "1 place", "a" },
    { "all", "a a a", "a", "aa", true, "3 places", "aa aa aa" },
    { "not unique", "a a", "a", "b", false, "2 times" },
    { "overlapping", "}\n}\n}\n", "}\n}\n", "b", false, "2 times" },
    { "absent", "a", "b", "c", true, "not in the file" },
    { "BOM and CRLF stay", "\xef\xbb\xbfx\r\ny\r\n", "x\ny", "1\n2\n3", false, "1 place",
      "\xef\xbb\xbf"
      "1\r\n2\r\n3\r\n" },
    { "CRLF as given", "x\r\ny\r\n", "x\r\n", "z\r\n", false, "1 place", "z\r\ny\r\n" },
    { "mixed ends", "x\r\ny\nz\n", "y\n", "1\n", false, "1 place", "x\r\n1\nz\n" },
    { "other bytes stay", "caf\xe9 x", "x", "y", false, "1 place", "caf\xe9 y" },
    { "binary", std::string ("x\0y", 3), "x", "z", false, "binary" },
  };
  Client client (*this);
  for (const auto &c : cases)
    {
      write ("f", c.before);
      EXPECT_TRUE ((c.after != nullptr ? succeeds : fails) (edit (client, "f", c.from, c.to, c.all), c.said))
          << c.why;
      EXPECT_EQ (read ("f"), c.after != nullptr ? c.after : c.before) << c.why;
    }
  EXPECT_TRUE (fails (edit (client, "no/such", "a", "b"), "No such file"));
  EXPECT_FALSE (exists ("no"));
  write ("f", std::string (100000, 'a'));
  EXPECT_TRUE (fails (edit (client, "f", "a", std::string (100000, 'b'), true), "too large"));
}

TEST_F (Files, EditsTakeLeasesThatEndWithTheServer)
{
  ASSERT_EQ (c3 ({ "locks", "acquire", "theirs", "--session", "other", "--intent", "a rework" }).status, 0);
  const Words contest = { "locks", "acquire", "src/a.c", "--session", "other" };
  {
    Client client (*this);
    EXPECT_TRUE (fails (put (client, "theirs"), "[c3-lock:held]"));
    EXPECT_TRUE (fails (client.call ("locks", { { "action", "acquire" }, { "paths=", R"(["theirs"])" } }),
                        "a rework"));
    client.call ("locks", { { "action", "release" }, { "paths=", R"(["theirs"])" } });
    EXPECT_TRUE (fails (client.shell ("echo > theirs"), "[c3-lock:held]"));
    EXPECT_FALSE (exists ("theirs"));

    EXPECT_TRUE (succeeds (edit (client, "src/a.c", "one", "1"), "Edited"));
    EXPECT_EQ (c3 (contest).status, 1);
    EXPECT_FALSE (client.shell ("echo own > src/a.c").is_error) << "its own lease stops no command";
    const std::string status = client.call ("status").text;
    EXPECT_EQ (json_at (status, "leases.#"), "2");
    EXPECT_EQ (json_at (status, "rules.0"), R"({"glob":"vault/**","kind":"deny","scope":"project"})");

    EXPECT_FALSE (client.call ("locks", { { "action", "release" } }).is_error);
    EXPECT_EQ (json_at (client.call ("status").text, "leases.#"), "1");
    put (client, "src/a.c");
  }
  EXPECT_EQ (c3 (contest).status, 0);

  write (".c3/locks.json", "{");
  Client client (*this);
  EXPECT_EQ (json_at (client.call ("status").text, "leases"), "null");
}

TEST_F (Files, ListMarksWhatIsProtected)
{
  write ("odd\n\xff");
  Client client (*this);
  EXPECT_EQ (client.call ("list").all,
             ".c3/  [read-only]\n.env  [denied]\n.git/  [read-only]\n"
             "deploy/  [needs approval]\nmigrations/  [read-only]\nodd\\n\\xff\nsrc/\n"
             "vault/  [denied]\n");
  EXPECT_EQ (client.call ("list", { { "path", "vault" } }).all, "key  [denied]\n") << "listing is no read";
  EXPECT_TRUE (fails (client.call ("list", { { "path", "src/a.c" } }), "Not a directory"));
  EXPECT_TRUE (fails (client.call ("list", { { "path", "absent" } }), "No such file"));

  for (int i = 0; i < 300; i++)
    write ("many/" + std::to_string (i) + std::string (200, 'x'));
  const Result many = client.call ("list", { { "path", "many" } });
  EXPECT_TRUE (many.is_truncated);
  EXPECT_TRUE (succeeds (many, "of 300 names"));
}

TEST_F (Files, SearchSkipsDeniedFilesAndAlwaysSaysSo)
{
  symlink ("alias", ".env");
  hard_link ("twin", ".env");
  write ("nested/.c3/config.json", R"({"access": {"deny": ["own.txt"]}})");
  write ("nested/own.txt", secret);
  write ("node_modules/m/index.js", "TOKEN\n");
  write (".gitignore", "*.log\n");
  write ("out.log", "TOKEN\n");
  write ("blob", std::string ("TOKEN\0", 6));
  write ("src/dos.txt", "\xef\xbb\xbf"
                        "first\r\n\r\ncaf\xe9 token\r\nlast");
  const struct
  {
    Arguments arguments;
    const char *found;
  } cases[] = {
    { { { "pattern", "TOKEN" } }, "src/a.c:3:TOKEN\n" },
    { { { "pattern", "dummy" } }, "No matches." },
    { { { "pattern", "token$" }, { "ignore_case=", "true" } },
      "src/a.c:3:TOKEN\nsrc/dos.txt:3:caf\xef\xbf\xbd token\n" },
    { { { "pattern", "^(first|last|)$" }, { "glob", "*.txt" } },
      "src/dos.txt:1:first\nsrc/dos.txt:2:\nsrc/dos.txt:4:last\n" },
    { { { "pattern", "one" }, { "glob", "{src,deploy}/**" } }, "deploy/run.sh:1:one\nsrc/a.c:1:one\n" },
    { { { "pattern", "^one" }, { "glob", "!deploy/**" }, { "path", "deploy" } }, "No matches." },
    { { { "pattern", "^one" }, { "glob", "!*.c" }, { "path", "deploy" } }, "deploy/run.sh:1:one\n" },
    { { { "pattern", "one\\s+two" } }, "No matches." },
    { { { "pattern", R"(\Atwo\z)" } }, "src/a.c:2:two\n" },
    { { { "pattern", R"((?<!\s)two(?!\s))" } }, "src/a.c:2:two\n" },
    { { { "pattern", R"(two\s*+$)" } }, "src/a.c:2:two\n" },
    { { { "pattern", "two" }, { "path", "src/a.c" } }, "src/a.c:2:two\n" },
    { { { "pattern", "TOKEN" }, { "path", "node_modules" } }, "node_modules/m/index.js:1:TOKEN\n" },
  };
  Client client (*this);
  for (const auto &c : cases)
    EXPECT_EQ (client.call ("search", c.arguments).all,
               c.found
                   + std::string ("\n[c3] Results are limited by policy: denied files are never searched."));
  for (const char *denied : { ".env", "vault", "alias" })
    EXPECT_TRUE (
        fails (client.call ("search", { { "pattern", "T" }, { "path", denied } }), "[c3-access:denied]"));
  EXPECT_TRUE (fails (client.call ("search", { { "pattern", "(" } }), "\"pattern\" is"));
  EXPECT_TRUE (fails (client.call ("search", { { "pattern", "a" }, { "glob", "[a" } }), "\"glob\" is"));
  EXPECT_TRUE (fails (client.call ("search", { { "pattern", "a" }, { "path", "absent" } }), "No such file"));
}

TEST_F (Files, SearchHasBounds)
{
  std::string lines;
  for (int i = 0; i < 1000; i++)
    lines += std::string (1000, 'a') + "needle" + std::string (1000, 'b') + "\n";
  write ("wide", lines);
  Client client (*this);
  const Result result = client.call ("search", { { "pattern", "needle" } });
  EXPECT_TRUE (result.is_truncated);
  EXPECT_LE (result.text.size (), 48U << 10);
  EXPECT_EQ (lines_of (result.text).at (0),
             "wide:1:[...]" + std::string (100, 'a') + "needle" + std::string (294, 'b') + "[...]");
  EXPECT_TRUE (
      fails (client.call ("search", { { "pattern", "(?:\\D{500}){100}\\d" }, { "timeout_s=", "1" } }),
             "[c3-mcp:timed_out]"));
}

TEST_F (Files, ACorruptConfigRefusesAllUntilItIsMended)
{
  Client client (*this);
  write (".c3/config.json", "{");
  const std::pair<const char *, Arguments> calls[] = {
    { "read_file", { { "path", "src/a.c" } } },
    { "list", {} },
    { "search", { { "pattern", "one" } } },
    { "shell", { { "command", "true" } } },
    { "status", {} },
    { "http_fetch", { { "url", "http://localhost:1/" } } },
  };
  for (const auto &[tool, arguments] : calls)
    EXPECT_TRUE (fails (client.call (tool, arguments), ".c3/config.json")) << tool;
  write (".c3/config.json", "{}");
  EXPECT_TRUE (succeeds (client.read ("vault/key"), "TOKEN"));
}

TEST_F (Files, OnlyAConfinedThreadOpensTheFile)
{
  // LeakSanitizer cannot work under a tracer.
  env["ASAN_OPTIONS"] += ":detect_leaks=0";
  const Outcome outcome =
      run ({ "strace", "-f", "-o", path ("~/trace"), "-e", "trace=openat,landlock_restrict_self",
             build_path ("c3"), "mcp" },
           call_line ("1", "read_file", { { "path", "src/a.c" } }) + "\n"
               + call_line ("2", "search", { { "pattern", "two" } }) + "\n"
               + call_line ("3", "edit_file",
                            { { "path", "src/a.c" }, { "old_string", "two" }, { "new_string", "2" } }));
  REQUIRE_OR_SKIP (contains (read ("~/trace"), "landlock_restrict_self"));
  std::set<int> confined;
  int opens = 0;
  for (const std::string &line : lines_of (read ("~/trace")))
    if (contains (line, "landlock_restrict_self"))
      confined.insert (std::stoi (line));
    else if (contains (line, "a.c\", O_RDONLY") && !contains (line, "O_PATH"))
      {
        opens++;
        EXPECT_EQ (confined.count (std::stoi (line)), 1U) << line;
      }
  // The edit opens it for its text and for its extended attributes, and the undo store before and after that.
  EXPECT_EQ (opens, 6) << outcome.out;
}

TEST_F (Files, WorkWithoutLandlock)
{
  Client client (*this, argv_without ("landlock"));
  REQUIRE_OR_SKIP (json_at (client.call ("status").text, "sandbox") == "mount");
  EXPECT_TRUE (succeeds (put (client, "a/b"), "Created"));
  EXPECT_TRUE (succeeds (edit (client, "a/b", "new", "newer"), "Edited"));
  EXPECT_EQ (client.read ("a/b").all, "newer\n");
  EXPECT_EQ (client.call ("list", { { "path", "a" } }).all, "b\n");
  EXPECT_EQ (client.call ("search", { { "pattern", "TOKEN" } }).text, "src/a.c:3:TOKEN\n");
}

TEST_F (Files, NothingRunsWithoutASandbox)
{
  write ("~/.c3/config.json", R"({"sandbox": {"hosts": ["localhost:1"]}})");
  for (const Words &argv : { argv_without ("all"), c3_argv ({ "mcp", "--backend", "none" }) })
    {
      Client client (*this, argv);
      for (const Result &result :
           { client.read ("src/a.c"), put (client, "made"), edit (client, "src/a.c", "one", "1"),
             client.call ("list"), client.call ("search", { { "pattern", "one" } }),
             client.shell ("touch made"), client.fetch ("http://localhost:1/") })
        EXPECT_TRUE (fails (result, "[c3-mcp:no_sandbox]"));
      EXPECT_TRUE (fails (client.read (".env"), "[c3-access:denied]")) << "the policy comes first";
      const std::string status = client.call ("status").text;
      EXPECT_EQ (json_at (status, "sandbox"), "null");
      EXPECT_EQ (json_at (status, "leases"), "[]");
      EXPECT_TRUE (contains (client.finish ().err, "No sandbox works"));
    }
  EXPECT_FALSE (exists ("made"));
}
