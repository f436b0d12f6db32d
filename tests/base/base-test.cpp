#include "base/harness.h"
#include "support/scratch.hpp"

static std::string
parse (const std::string &text)
{
  return take (c3_harness_parse_json (text.data (), text.size ()));
}

TEST (Json, ReadsWhatTheStandardAllows)
{
  const struct
  {
    const char *why, *text, *expected;
  } cases[] = {
    { "byte order mark and CRLF", "\xef\xbb\xbf{\r\n\"a\": 1\r\n}\r\n", R"({"a":1})" },
    { "empty key", R"({"": 1, "a": {"": []}})", R"({"":1,"a":{"":[]}})" },
    { "exponents", "[1E+2, 25e-1, -0, 1e2]", "[100.0,2.5,0,100.0]" },
    { "empty and nested", "[ [ ] , { } , [ [ 1 ] , { \"a\" : [ ] } ] ]", R"([[],{},[[1],{"a":[]}]])" },
    { "punctuation in strings", R"({"a:\"}": "],", "b": [null,false]})",
      R"({"a:\"}":"],","b":[null,false]})" },
    { "the widest integers", "[9223372036854775807,-9223372036854775808]",
      "[9223372036854775807,-9223372036854775808]" },
    { "a wider one does not wrap", "[18446744073709551616]", "[1.8446744073709552e+19]" },
    { "scalar at the top", " true ", "true" },
    { "string at the top", R"("a")", R"("a")" },
    { "surrogate pair", R"(["\ud83d\ude00"])", "[\"\xf0\x9f\x98\x80\"]" },
    { "lone surrogate", R"(["a\ud800b\udc00"])",
      "[\"a\xef\xbf\xbd"
      "b\xef\xbf\xbd\"]" },
    { "a NUL does not end the string", R"(["a\u0000z"])", "[\"a\xef\xb7\x90z\"]" },
    { "escaped slash", R"(["\/\\u0000"])", R"(["/\\u0000"])" },
    { "noncharacters", R"(["\uffff"])", "[\"\xef\xbf\xbf\"]" },
  };
  for (const auto &c : cases)
    EXPECT_EQ (parse (c.text), c.expected) << c.why;
  EXPECT_EQ (parse (std::string (128, '[') + std::string (128, ']')).substr (0, 2), "[[");
  EXPECT_EQ (parse (R"({"n": 123456789012345678901234567890, "x": 1e999})").substr (0, 5), R"({"n":)");
}

TEST (Json, RefusesWhatJsonGlibWouldLetThrough)
{
  const struct
  {
    std::string text;
    const char *message;
  } cases[] = {
    { "", "line 1" },
    { "{\n\"a\": 1,\n\"a\": 2}", "line 3" },
    { R"({"a": 1, "\u0061": 2})", "duplicate" },
    { R"({"a": [1,]})", "comma" },
    { "{'a': 1}", "line 1" },
    { "{} {}", "line 1" },
    { std::string ("{}\0{\"a\":1}", 10), "line 1" },
    { "{\"a\": \"cut", "line 1" },
    { "// note\n{}", "line 1" },
    { "[0x10]", "line 1" },
    { "[\"\xff\"]", "UTF-8" },
    { std::string ("\xff\xfe{\0}\0", 6), "UTF-16" },
    { std::string (129, '[') + std::string (129, ']'), "128" },
    { std::string (1000000, '['), "128" },
  };
  for (const auto &c : cases)
    {
      const std::string result = parse (c.text);
      EXPECT_EQ (result.rfind ("error: ", 0), 0U) << c.text.substr (0, 40);
      EXPECT_TRUE (contains (result, c.message));
    }
}

TEST (Json, FindsADuplicateAmongManyKeys)
{
  std::string members;
  for (int i = 0; i < 40; i++)
    {
      members += "\"" + std::to_string (i) + "\":0,";
      EXPECT_TRUE (contains (parse ("{" + members + "\"0\":0}"), "duplicate"));
      EXPECT_FALSE (contains (parse ("{" + members + "\"00\":0}"), "error"));
    }
}

TEST (Text, NothingSteersATerminal)
{
  const struct
  {
    const char *text, *safe, *json;
  } cases[] = {
    { "plain \xc3\xa9", "plain \xc3\xa9", "\"plain \xc3\xa9\"" },
    { "\033[2J", "\\x1b[2J", R"("\u001b[2J")" },
    { "a\nb", "a\\nb", R"("a\nb")" },
    { "\x7f", "\\x7f", R"("\u007f")" },
    { "\xc2\x9b", "\\u009b", R"("\u009b")" },
    { "\xe2\x80\x8f", "\\u200f", R"("\u200f")" },
    { "\xff", "\\xff", R"("\\xff")" },
  };
  for (const auto &c : cases)
    {
      EXPECT_EQ (take (c3_harness_safe (c.text)), c.safe);
      EXPECT_EQ (take (c3_harness_quote (c.text)), c.json);
    }
}

TEST (Text, AShellWordComesBackFromTheShell)
{
  const Scratch scratch;
  for (const char *text : { "plain/a.c", "", "a b", "it's", "$HOME `id` *", "~", "#", "a\nb", "{a,b}" })
    EXPECT_EQ (scratch.run ({ "bash", "-c", "printf %s. " + take (c3_harness_shell_word (text)) }).out,
               std::string (text) + ".");
}

TEST (Path, Normalizes)
{
  const char *const cases[][3] = {
    { "/a", "b//c/./d/", "/a/b/c/d" }, { "/a", "../../..", "/" },
    { "/a", "//b/../c", "/c" },        { "/", "", "/" },
    { "/a", "...", "/a/..." },
  };
  for (const auto &c : cases)
    EXPECT_EQ (take (c3_harness_normalize (c[0], c[1])), c[2]);
}

TEST (Clock, ReadsDurations)
{
  const char *const cases[][2] = {
    { "90s", "1m 30s" }, { "1H30m", "1h 30m" }, { "1w", "7d" },      { "15", "error" },
    { "0s", "error" },   { "-1h", "error" },    { "1.5h", "error" }, { "99999999999999999999d", "error" },
  };
  for (const auto &c : cases)
    EXPECT_EQ (take (c3_harness_duration (c[0])), c[1]) << c[0];
}

TEST (Diff, GivesUnifiedHunks)
{
  const struct
  {
    const char *why, *before, *after, *expected;
  } cases[] = {
    { "equal", "a\n", "a\n", "" },
    { "a new file", "", "a\n", "@@ -0,0 +1,1 @@\n+a\n" },
    { "an emptied file", "a\n", "", "@@ -1,1 +0,0 @@\n-a\n" },
    { "the last newline", "a\n", "a", "@@ -1,1 +1,1 @@\n-a\n+a\n\\ No newline at end of file\n" },
    { "changes far apart", "a\n1\n2\n3\n4\n5\n6\n7\nz\n", "A\n1\n2\n3\n4\n5\n6\n7\n",
      "@@ -1,4 +1,4 @@\n-a\n+A\n 1\n 2\n 3\n@@ -6,4 +6,3 @@\n 5\n 6\n 7\n-z\n" },
  };
  for (const auto &c : cases)
    EXPECT_EQ (take (c3_harness_diff (c.before, c.after)), c.expected) << c.why;

  const std::string many = "x\n" + std::string (2000, '\n');
  EXPECT_TRUE (contains (take (c3_harness_diff ("x\n", many.c_str ())), "@@ -1,1 +1,2001 @@\n-x\n+x\n+\n"));
}
