#include "policy/harness.h"
#include "support/scratch.hpp"
#include "support/text.hpp"

#include <random>
#include <regex>
#include <set>

TEST (Glob, Table)
{
  static const struct
  {
    const char *why, *glob, *path, *expected;
  } cases[] = {
    { "a star covers dot files", "src/*", "/app/src/.x", "match" },
    { "a star stops at a slash", "src/*.c", "/app/src/a/b.c", "miss" },
    { "a globstar may be empty", "src/**/b.c", "/app/src/b.c", "match" },
    { "two stars inside a name cross folders", "src/a**c", "/app/src/a/c", "match" },
    { "or none", "keys/**.key", "/app/keys/a.key", "match" },
    { "or many", "keys/**.key", "/app/keys/old/er/a.key", "match" },
    { "from the anchor only", "keys/**.key", "/app/lib/keys/a.key", "miss" },
    { "the slash after them may go with them", "a**/b.c", "/app/ab.c", "match" },
    { "one star beside them does not cross", "k/**.d/*.c", "/app/k/a/x.d/y/z.c", "miss" },
    { "nor does a class", "k/**a[!x]b", "/app/k/a/b", "miss" },
    { "nor two stars in a class", "k/a[**]c", "/app/k/a/c", "miss" },
    { "with no slash they are about one name", "a**c", "/app/a/c", "miss" },
    { "in front they mean any depth", "**keys/a", "/app/lib/old-keys/a", "match" },
    { "no inner slash: any depth", "*.pem", "/app/a/b/k.pem", "match" },
    { "but only below the root", "*.pem", "/other/k.pem", "miss" },
    { "the root's own name does not count", "app", "/app/x", "miss" },
    { "an inner slash anchors", "src/a.c", "/app/lib/src/a.c", "miss" },
    { "a dot anchors", "./a.c", "/app/lib/a.c", "miss" },
    { "a leading slash anchors", "/a.c", "/app/a.c", "match" },
    { "and is absolute", "/etc/hosts", "/etc/hosts", "match" },
    { "home", "~/.kube/config", "/home/.kube/config", "match" },
    { "above the root", "../other/**", "/other/x", "match" },
    { "a trailing slash changes nothing", "vault/", "/app/a/vault", "match" },
    { "a folder covers what it holds", "vault", "/app/vault/a/b", "match" },
    { "a globstar covers its folder", "vault/**", "/app/vault", "match" },
    { "a longer name is another", "vault/**", "/app/vaults/a", "miss" },
    { "a question mark is one character", "?.c", "/app/\xc3\xa9.c", "match" },
    { "range", "[a-c].c", "/app/B.c", "match" },
    { "negated class", "[!a-c].c", "/app/b.c", "miss" },
    { "a class matches its own text", "app/[id]/*", "/app/app/[id]/page.tsx", "match" },
    { "nested braces", "{a,b{c,d}}.txt", "/app/bd.txt", "match" },
    { "braces across a slash", "{src/a,b}.c", "/app/src/a.c", "match" },
    { "case", "Vault/*.KEY", "/app/vAULT/a.key", "match" },
    { "Unicode form", "caf\xc3\xa9", "/app/CAFE\xcc\x81", "match" },
    { "backslash", "vault\\keys", "/app/vault/keys", "match" },
    { "outer spaces", "  vault ", "/app/vault", "match" },
    { "a name that is not UTF-8", "*.key", "/app/\xff\xfe.key", "match" },
    { "blank", " ", "/app/a", "invalid" },
    { "negation", "!a", "/app/a", "invalid" },
    { "unclosed class", "[a", "/app/[a", "invalid" },
    { "unclosed brace", "{a,b", "/app/a", "invalid" },
  };
  for (const auto &c : cases)
    EXPECT_STREQ (c3_harness_glob (c.glob, c.path), c.expected) << c.why;
}

TEST (Glob, Limits)
{
  EXPECT_STREQ (c3_harness_glob (repeat ("a", 4096).c_str (), "/app/a"), "miss");
  EXPECT_STREQ (c3_harness_glob (repeat ("a", 4097).c_str (), "/app/a"), "invalid");
  EXPECT_STREQ (c3_harness_glob (repeat ("{a,b}", 10).c_str (), "/app/ababababab"), "match");
  EXPECT_STREQ (c3_harness_glob (repeat ("{a,b}", 11).c_str (), "/app/a"), "invalid");
  EXPECT_STREQ (c3_harness_glob (repeat ("{a,b}", 800).c_str (), "/app/a"), "invalid");
  // With unbounded backtracking, neither would end.
  EXPECT_STREQ (
      c3_harness_glob ((repeat ("*a", 100) + "?b").c_str (), ("/app/" + repeat ("a", 250)).c_str ()), "miss");
  EXPECT_STREQ (
      c3_harness_glob ((repeat ("**/a/", 100) + "?b").c_str (), ("/app" + repeat ("/a", 1000)).c_str ()),
      "miss");
  EXPECT_STREQ (
      c3_harness_glob ((repeat ("a**a/", 100) + "?b").c_str (), ("/app" + repeat ("/a", 1000)).c_str ()),
      "miss");
}

class Properties : public ScratchTest
{
protected:
  std::string pick (const Words &choices) { return choices[random () % choices.size ()]; }

  std::string any_path ()
  {
    std::string text = pick (names);
    for (auto depth = random () % 4; depth > 0; depth--)
      text += "/" + pick (names);
    return text;
  }

  // Left out, as git differs by design: braces, upper case, and a trailing slash or globstar.
  std::string any_glob ()
  {
    const Words parts = { "a",   "b", "ab", "a.c",  ".b",   "*",      "*.c", "a*",
                          "*b*", "?", "??", "[ab]", "[!a]", "[a-c]*", "?.?" };
    std::string text = pick ({ "", "", "/", "**/" }) + pick (parts);
    for (auto depth = random () % 3; depth > 0; depth--)
      text += pick ({ "/", "/", "/**/" }) + pick (parts);
    return text;
  }

  std::string any_rule ()
  {
    const std::string glob =
        json_quote (pick ({ any_glob (), any_glob () + "/**", "{" + any_glob () + ",.env}" }));
    return pick ({ glob, R"({"glob":)" + glob + R"(,"except":[)" + json_quote (any_glob ()) + "]}" });
  }

  Words verdicts (const std::string &op, const std::string &paths)
  {
    Words found;
    for (const auto &line : lines_of (c3 ({ "access", "check", "--stdin", "--op", op }, paths).out))
      found.push_back (line.substr (0, line.find (' ')));
    return found;
  }

  Words names = { "a", "b", "c", "ab", "ba", "a.c", "b.c", ".b", "abc" };
  std::mt19937 random{ 20260131 };
};

TEST_F (Properties, GlobsAgreeWithGitCheckIgnore)
{
  remove (".git");
  ASSERT_EQ (run ({ "git", "init", "-q" }).status, 0);
  size_t matches = 0;
  const size_t n_globs = 300;
  const size_t n_paths = 100;
  for (size_t round = 0; round < n_globs; round++)
    {
      const std::string glob = any_glob ();
      write (".gitignore", glob + "\n");
      Words paths;
      std::string input;
      while (paths.size () < n_paths)
        input += paths.emplace_back (any_path ()) + "\n";
      const Words listed = lines_of (run ({ "git", "check-ignore", "--no-index", "--stdin" }, input).out);
      const std::set<std::string> ignored (listed.begin (), listed.end ());
      // To git a leading slash only anchors; to c3 it is absolute as well.
      const std::string anchored = glob[0] == '/' ? "." + glob : glob;
      for (const auto &name : paths)
        ASSERT_STREQ (c3_harness_glob (anchored.c_str (), ("/app/" + name).c_str ()),
                      ignored.count (name) ? "match" : "miss")
            << glob << " on " << name;
      matches += listed.size ();
    }
  EXPECT_GT (matches, n_globs * n_paths / 20);
  EXPECT_LT (matches, n_globs * n_paths / 2);
}

// Python C3 turns a glob with a slash into a regular expression. In c3 a match also covers what lies below
// it.
TEST_F (Properties, StarsInsideNamesAgreeWithPythonC3)
{
  const std::pair<std::string, std::string> meanings[] = {
    { "**/", "(.*/)?" }, { "**", ".*" }, { "*", "[^/]*" }, { "?", "[^/]" }, { ".", "\\." },
  };
  const Words parts = { "a", "ab", "abc", "*", "?", "**.c", "a**", "a**c", "**b**", "a**b*", "***c", "?**b" };
  size_t matches = 0;
  for (int round = 0; round < 500; round++)
    {
      std::string glob = pick ({ "", "", "**/" }) + pick (parts);
      for (auto depth = 1 + random () % 2; depth > 0; depth--)
        glob += pick ({ "/", "/", "/", "/**/" }) + pick (parts);
      std::string expression;
      for (size_t at = 0; at < glob.size ();)
        {
          std::pair<std::string, std::string> token = { glob.substr (at, 1), glob.substr (at, 1) };
          for (const auto &meaning : meanings)
            if (glob.compare (at, meaning.first.size (), meaning.first) == 0)
              {
                token = meaning;
                break;
              }
          expression += token.second;
          at += token.first.size ();
        }
      const std::regex oracle (expression + "(/.*)?");
      for (int i = 0; i < 60; i++)
        {
          const std::string name = any_path ();
          const bool expected = std::regex_match (name, oracle);
          ASSERT_STREQ (c3_harness_glob (glob.c_str (), ("/app/" + name).c_str ()),
                        expected ? "match" : "miss")
              << glob << " on " << name;
          matches += expected;
        }
    }
  EXPECT_GT (matches, 1500U);
}

TEST_F (Properties, AddingAProjectRuleNeverAllowsMore)
{
  names.insert (names.end (), { ".env", ".mcp.json", "node_modules", "link" });
  write ("~/.c3/config.json", R"({"access": {"deny": ["c/**"], "confirm": ["b.c"]}})");
  write ("a/b/a.c");
  write ("b/.env");
  symlink ("link", "a/b");
  const std::map<std::string, int> openness = { { "deny", 0 }, { "ask", 1 }, { "allow", 2 } };
  int tightened = 0;
  for (int round = 0; round < 12; round++)
    {
      const std::string op = Words{ "read", "write", "create", "delete" }[round % 4];
      std::string paths;
      for (int i = 0; i < 300; i++)
        paths += any_path () + "\n";
      remove (".c3");
      remove ("a/.c3");
      Words before = verdicts (op, paths);
      std::map<std::string, std::map<std::string, std::string>> rules;
      for (int step = 0; step < 6; step++)
        {
          const std::string file = pick ({ ".c3/config.json", ".c3/config.json", "a/.c3/config.json" });
          std::string &list = rules[file][pick ({ "deny", "read_only", "confirm" })];
          list += (list.empty () ? "" : ",") + any_rule ();
          const std::string config = R"({"access": {"deny": [)" + rules[file]["deny"] + R"(], "read_only": [)"
                                     + rules[file]["read_only"] + R"(], "confirm": [)"
                                     + rules[file]["confirm"] + "]}}";
          write (file, config);
          ASSERT_EQ (c3 ({ "access", "validate" }).status, 0) << config;
          const Words after = verdicts (op, paths);
          ASSERT_EQ (after.size (), 300U);
          for (size_t i = 0; i < after.size (); i++)
            {
              ASSERT_LE (openness.at (after[i]), openness.at (before[i]))
                  << op << " " << lines_of (paths)[i] << " with " << config;
              tightened += after[i] != before[i];
            }
          before = after;
        }
    }
  EXPECT_GT (tightened, 200);
}
