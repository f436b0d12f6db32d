// The editor that changes a person's JSON file in one place and nowhere else.
#include "hooks/harness.h"
#include "support/scratch.hpp"

#include <algorithm>
#include <random>

static std::string
edited (const std::string &text, const char *edit, const std::string &path, const char *json = "")
{
  return take (c3_harness_json_edit (text.c_str (), edit, path.c_str (), json));
}

TEST (JsonDoc, AnEditFollowsTheLayoutAroundIt)
{
  static const struct
  {
    const char *why, *text, *edit, *path, *json, *expected;
  } cases[] = {
    { "makes the way", "{}\n", "set", "a.b", "1", "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n" },
    { "tabs and CRLF", "{\r\n\t\"a\": 1\r\n}", "set", "b", "[2]",
      "{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}" },
    { "one line stays one", "{\"a\": [1.50]}", "append", "a", "{\"b\":2}", "{\"a\": [1.50, {\"b\": 2}]}" },
    { "a comment stays by its item", "{\n  \"a\": 1 // one\n}", "set", "b", "2",
      "{\n  \"a\": 1, // one\n  \"b\": 2\n}" },
    { "a lone CR ends a comment", "{\"a\": [1 // one\r]}", "append", "a", "2", "{\"a\": [1, // one\n2\r]}" },
    { "a BOM stays", "\xef\xbb\xbf{\"a\": 1}", "set", "a", "2", "\xef\xbb\xbf{\"a\": 2}" },
    { "an escaped key is found", "{\"\\u0061\": 1}", "set", "a", "2", "{\"\\u0061\": 2}" },
    { "brackets in a string", "{\"a\": [\"]\"]}", "append", "a", "\"{,\"", "{\"a\": [\"]\", \"{,\"]}" },
    { "the first", "{\"a\": [1, 2]}", "remove", "a.0", "", "{\"a\": [2]}" },
    { "the only", "{\n  \"a\": 1\n}", "remove", "a", "", "{}" },
    { "what is not there", "{\"a\": 1}", "remove", "a.b", "", "{\"a\": 1}" },
    { "empty parents", "{\"a\": {\"b\": []}, \"c\": 1}", "prune", "a.b", "", "{\"c\": 1}" },
    { "a comment is content", "{\"a\": [/* x */]}", "prune", "a", "", "{\"a\": [/* x */]}" },
    { "a wrong type", "{\n\"a\": 1}", "append", "a", "2", "error: line 2: expected a list here" },
  };
  for (const auto &c : cases)
    EXPECT_EQ (edited (c.text, c.edit, c.path, c.json), c.expected) << c.why;
}

// Objects of up to three members, with every kind of space and comment between their tokens.
class RandomDocument
{
public:
  explicit RandomDocument (unsigned seed) : random (seed), size (random () % 4)
  {
    text = gap () + "{" + gap ();
    for (unsigned i = 0; i < size; i++)
      text += (i > 0 ? "," + gap () : "") + "\"k" + std::to_string (i) + "\": [" + std::to_string (i) + "]"
              + gap ();
    text += "}" + gap ();
  }

  // The text without its comments, or a note of the first one that is gone.
  std::string plain (std::string result) const
  {
    for (const auto &comment : comments)
      {
        const size_t at = result.find (comment);
        if (at == std::string::npos)
          return "lost " + comment;
        result.erase (at, comment.size ());
      }
    return result;
  }

  std::mt19937 random;
  unsigned size;
  std::string text;

private:
  std::string gap ()
  {
    static const char *const spaces[] = { "", " ", "\n", "\n  ", "\r\n\t", " \n\n" };
    std::string result = spaces[random () % 6];
    const unsigned kind = random () % 5;
    const std::string name = "c" + std::to_string (comments.size ()) + ", ]}\"";
    if (kind < 2)
      {
        comments.push_back (kind == 0 ? "/* " + name + " */" : "// " + name);
        result += comments.back () + (kind == 0 ? "" : "\n") + spaces[random () % 6];
      }
    return result;
  }

  Words comments;
};

static std::string
without_spaces (std::string text)
{
  text.erase (std::remove_if (text.begin (), text.end (), isspace), text.end ());
  return text;
}

TEST (JsonDoc, NoEditLosesACommentOrAnotherMember)
{
  for (unsigned seed = 0; seed < 3000; seed++)
    {
      RandomDocument doc (seed);
      SCOPED_TRACE (doc.text);
      const std::string added = edited (doc.text, "set", "new.inner", "[1]");
      ASSERT_EQ (json_at (doc.plain (added), "new.inner.0"), "1") << added;
      ASSERT_EQ (without_spaces (edited (added, "remove", "new")), without_spaces (doc.text)) << added;

      const unsigned victim = doc.random () % 3;
      const std::string rest = edited (doc.text, "remove", "k" + std::to_string (victim));
      for (unsigned i = 0; i < doc.size; i++)
        ASSERT_EQ (json_at (doc.plain (rest), "k" + std::to_string (i) + ".0"),
                   i == victim ? "(missing)" : std::to_string (i))
            << rest;
    }
}
