#pragma once

#include "support/scratch.hpp"

class TeamsTest : public ScratchTest
{
protected:
  static std::string extending (const Words &files)
  {
    std::string list;
    for (const std::string &file : files)
      list += (list.empty () ? "" : ", ") + json_quote (file);
    return R"({"access": {"extends": [)" + list + "]}}";
  }

  void extend (const Words &files) const { write (".c3/config.json", extending (files)); }

  // One line of JSON for each.
  Words check (const Words &paths, const std::string &op = "read") const
  {
    return lines_of (c3 (Words{ "access", "check", "--json", "--op", op, "--" } + paths).out);
  }

  void expect (const std::string &verdict, const Words &paths, const std::string &op = "read") const
  {
    const Words answers = check (paths, op);
    ASSERT_EQ (answers.size (), paths.size ());
    for (const std::string &answer : answers)
      {
        EXPECT_EQ (json_at (answer, "verdict"), verdict) << answer;
        EXPECT_FALSE (contains (answer, "until the user fixes")) << answer;
      }
  }

  // All that c3 says of its rules, for an agent that looks for a file's text there.
  std::string everything_shown () const
  {
    std::string text;
    for (const Words &command :
         { Words{ "access", "list" }, Words{ "access", "validate" },
           Words{ "access", "check", "--command", "grep -r x ." }, Words{ "deck", "--json" } })
      {
        const Outcome outcome = c3 (command);
        text += outcome.out + outcome.err;
      }
    return text;
  }
};

inline std::string
as_utf16 (const std::string &ascii, bool is_big_endian = false)
{
  std::string wide = is_big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii)
    wide += is_big_endian ? std::string{ '\0', c } : std::string{ c, '\0' };
  return wide;
}
