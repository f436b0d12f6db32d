#include "redaction/harness.h"
#include "support/scratch.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace
{
using std::string;

struct Stream
{
  explicit Stream (const Words &values)
  {
    std::vector<const char *> list;
    for (const string &value : values)
      list.push_back (value.c_str ());
    list.push_back (nullptr);
    const auto write = [] (const char *bytes, size_t length, void *data) {
      static_cast<string *> (data)->append (bytes, length);
    };
    stream = c3_harness_stream_new (list.data (), write, &out);
  }
  ~Stream () { finish (); }

  const string &feed (const string &bytes)
  {
    c3_harness_stream_feed (stream, bytes.data (), bytes.size ());
    return out;
  }

  const string &finish ()
  {
    if (stream != nullptr)
      reports = take (c3_harness_stream_finish (std::exchange (stream, nullptr)));
    return out;
  }

  C3HarnessStream *stream;
  string out;
  string reports;
};

string
redact (const Words &values, const string &text, size_t chunk = string::npos)
{
  Stream stream (values);
  for (size_t at = 0; at < text.size (); at += std::min (chunk, text.size ()))
    stream.feed (text.substr (at, chunk));
  return stream.finish ();
}

string
hex (const string &text, const char *format = "%02x")
{
  string out;
  char digits[8];
  for (const unsigned char c : text)
    out.append (digits, snprintf (digits, sizeof digits, format, c));
  return out;
}

const string alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

string
base64 (const string &text, const string &last_digits = "+/")
{
  string out;
  for (size_t bit = 0; bit < 8 * text.size (); bit += 6)
    {
      const unsigned pair = (unsigned char) text[bit / 8] << 8 | (unsigned char) text[bit / 8 + 1];
      const unsigned digit = pair >> (10 - bit % 8) & 63;
      out += digit < 62 ? alphanumerics[digit] : last_digits[digit - 62];
    }
  return out;
}

struct Dice
{
  size_t below (size_t limit) { return engine () % limit; }

  string text (size_t length, const string &alphabet)
  {
    string out;
    while (out.size () < length)
      out += alphabet[below (alphabet.size ())];
    return out;
  }

  string url (const string &value, bool is_form)
  {
    string out;
    for (const char c : value)
      if (c == ' ' && is_form && below (2))
        out += '+';
      else
        out += c == '%' || c == '+' || below (3) == 0 ? hex ({ c }, below (2) ? "%%%02x" : "%%%02X")
                                                      : string{ c };
    return out;
  }

  string json (const string &value)
  {
    string out;
    for (const char c : value)
      if (below (6) == 0)
        out += hex ({ c }, below (2) ? "\\u%04x" : "\\u%04X");
      else if (c == '"' || c == '\\' || (c == '/' && below (2)))
        out += { '\\', c };
      else
        out += c == '\n' ? "\\n" : c == '\t' ? "\\t" : string{ c };
    return out;
  }

  std::mt19937 engine;
};

const string awkward = alphanumerics + "\"\"\\\\%%++  //&<\t~?";
}

TEST (Redactor, Table)
{
  const string pem = "-----BEGIN KEY-----\nMIIEvQIBADANBgkq\nhkiG9w0BAQEFAASC\n-----END KEY-----";
  const struct
  {
    const char *why;
    Words values;
    string text, expected;
  } cases[] = {
    { "eight bytes are enough", { "12345678" }, "a12345678b", "a<0>b" },
    { "seven are not", { "1234567", "" }, "1234567", "1234567" },
    { "no secrets", {}, "100%", "100%" },
    { "a near miss",
      { "C3DUMMY-key" },
      "C3DUMMY-kez c3dummy-key C3DUMMY-ke",
      "C3DUMMY-kez c3dummy-key C3DUMMY-ke" },
    { "twice in a row", { "C3DUMMY-key" }, "C3DUMMY-keyC3DUMMY-key", "<0><0>" },
    { "after a false start", { "aaaaaaaab" }, "aaaaaaaaaaab", "aaa<0>" },
    { "overlapping", { "abcdefghij", "ghijklmnop" }, "(abcdefghijklmnop)", "(<0>)" },
    { "overlapping itself", { "abababab" }, "(abababababab)", "(<0>)" },
    { "nested",
      { "C3DUMMY-pw", "db://u:C3DUMMY-pw@h" },
      "db://u:C3DUMMY-pw@h db://u:C3DUMMY-pw@",
      "<1> db://u:<0>@" },
    { "the start of a longer one", { "abcdefgh", "abcdefghijkl" }, "abcdefghijkl abcdefghij", "<1> <0>ij" },
    { "among NULs", { "C3DUMMY-key" }, string ("\0C3DUMMY-key\0\xff", 14), string ("\0<0>\0\xff", 6) },
    { "after what looks like an escape", { "nC3DUMMY", "41C3DUMMY" }, "\\nC3DUMMY %41C3DUMMY", "\\<0> %<1>" },
    { "base64 with its padding", { "C3DUMMY-key" }, "QzNEVU1NWS1rZXk=", "<0>=" },
    { "Basic authentication", { "C3DUMMY-key" }, "Basic dXNlcjpDM0RVTU1ZLWtleQ==", "Basic dXNlcj<0>==" },
    { "base64 in a URL", { "C3DUMMY-???" }, "?a=QzNEVU1NWS0%2FPz8%3D", "?a=<0>%3D" },
    { "Python's JSON", { "pä\"ss-😀-word" }, R"("p\u00e4\"ss-\ud83d\ude00-word")", R"("<0>")" },
    { "Node's JSON", { "pä\"ss-😀-word" }, R"("pä\"ss-😀-word")", R"("<0>")" },
    { "Go's JSON", { "<pass>&word" }, R"("\u003cpass\u003e\u0026word")", R"("<0>")" },
    { "a last backslash", { "password\\" }, R"("password\\")", R"("<0>")" },
    { "a URL in PHP's JSON", { "pass/word one" }, R"("pass\/word%20one")", R"("<0>")" },
    { "the shell's quoting", { "pass $word!" }, R"(pass\ \$word\!)", "<0>" },
    { "escapes that never end", { "C3DUMMY-key" }, "%4 \\ud83d\\u00 \\u12", "%4 \\ud83d\\u00 \\u12" },
    { "several lines", { pem }, "(" + pem + ")", "(<0>)" },
    { "on a terminal", { "one\ntwo\nsix" }, "one\r\ntwo\r\nsix\r\n", "<0>\r\n" },
    { "a line on its own", { pem }, "2: hkiG9w0BAQEFAASC\n-----END KEY-----", "2: <0>\n-----END KEY-----" },
  };
  for (const auto &c : cases)
    for (const size_t chunk : { string::npos, size_t{ 1 }, size_t{ 5 } })
      EXPECT_EQ (redact (c.values, c.text, chunk), c.expected) << c.why << ", in chunks of " << chunk;
}

TEST (Redactor, ReportsEachSecretOncePerPlace)
{
  Stream stream ({ "C3DUMMY-pw", "u:C3DUMMY-pw@h", "C3DUMMY-pw" });
  stream.feed ("\\n%20 u:C3DUMMY-pw@h C3DUMMY%2dpw");
  stream.finish ();
  EXPECT_EQ (stream.reports, "<1>@6 <0>@8 <2>@8 <0>@21 <2>@21 ");
}

TEST (Redactor, HoldsBackOnlyWhatMayStartASecret)
{
  const Words values = { "C3DUMMY-key" };
  for (const string text :
       { "Password: ", "data: {\"a\":\"C3\"}\n\n", "a line that ends in C\n", "50% \r", "C3DUMMY-k." })
    EXPECT_EQ (Stream (values).feed (text), text);
  EXPECT_EQ (Stream (values).feed ("key: C3DUMMY-k"), "key: ");
  EXPECT_EQ (Stream (values).feed ("key: C3DUMMY%2"), "key: ");
  EXPECT_EQ (Stream (values).feed ("key: C3DUMMY-key\n"), "key: <0>\n");
}

TEST (Redactor, AFlushGivesUpFourBytesAtMost)
{
  Stream stream ({ "C3DUMMY-key" });
  for (const char c : string ("> C3DUMMY-key"))
    {
      stream.feed ({ c });
      c3_harness_stream_flush (stream.stream);
    }
  EXPECT_EQ (stream.finish (), "> C3DU<0>");
}

TEST (Redactor, PlantedSpellingsLeaveOnlyTheStandIn)
{
  Dice dice;
  for (int round = 0; round < 300; round++)
    {
      const string value = dice.text (8 + dice.below (60), awkward + "\n");
      const Words values = { dice.text (20, awkward), value };
      const string before = dice.text (dice.below (9000), "ghij \n") + "(";
      for (const string &spelling :
           { value, hex (value), hex (value, "%02X"), dice.url (value, false), dice.url (value, true),
             dice.json (value), dice.json (dice.json (value)), dice.json (hex (value, "%%%02X")) })
        ASSERT_EQ (redact (values, before + spelling + ")", 1 + dice.below (3000)), before + "<1>)")
            << spelling;
    }
}

// What is left must be just the digits that hold no bit of the secret.
TEST (Redactor, Base64KeepsNoBitOfASecret)
{
  Dice dice;
  for (int round = 0; round < 1500; round++)
    {
      const string value = dice.text (8 + dice.below (120), awkward + "\xc3\xff");
      const string before = dice.text (dice.below (120), awkward);
      const string digits =
          base64 (before + value + dice.text (dice.below (5), awkward), round % 2 ? "+/" : "-_");
      const size_t first = 8 * before.size () / 6;
      const size_t last = (8 * (before.size () + value.size ()) - 1) / 6;
      const size_t width = std::vector<size_t>{ 60, 64, 76, 1000 }[dice.below (4)];
      const string line_break = Words{ "\n", "\r\n", "\\n" }[dice.below (3)];
      string text, expected;
      for (size_t i = 0; i < digits.size (); i++)
        {
          const string gap = i > 0 && i % width == 0 ? line_break : "";
          text += gap + digits[i];
          expected += i == first ? gap + "<0>" : i < first || i > last ? gap + digits[i] : "";
        }
      ASSERT_EQ (redact ({ value }, text, 1 + dice.below (100)), expected) << text;
    }
}

// With so few letters, matches overlap and escapes break off everywhere.
TEST (Redactor, EveryChunkingGivesTheSameOutput)
{
  Dice dice;
  for (int round = 0; round < 200; round++)
    {
      const string alphabet = Words{ "ab", "a\\n", "a%25", "a+ \n" }[round % 4];
      const Words values = { dice.text (8, alphabet), dice.text (11, alphabet), dice.text (90, alphabet) };
      string text;
      while (text.size () < 1500)
        {
          const string &value = values[dice.below (3)];
          const string piece =
              Words{ value, dice.json (value), dice.url (value, true), base64 ("x" + value) + "\r\n",
                     dice.text (30, alphabet) }[dice.below (5)];
          text += piece.substr (0, dice.below (2 * piece.size ()));
        }
      const string whole = redact (values, text);
      for (const string &value : values)
        ASSERT_EQ (whole.find (value), string::npos) << text;
      for (const size_t chunk : { size_t{ 1 }, 2 + dice.below (20), 20 + dice.below (300) })
        ASSERT_EQ (redact (values, text, chunk), whole) << "in chunks of " << chunk << ": " << text;
    }
}

// Long binary stretches are passed over, which chunks of one byte never are.
TEST (Redactor, ASecretAmongBinaryBytesIsFound)
{
  Dice dice;
  string any_byte;
  for (int byte = 0; byte < 256; byte++)
    any_byte += static_cast<char> (byte);
  for (int round = 0; round < 300; round++)
    {
      const string value = dice.text (8 + dice.below (40), awkward + (round % 2 != 0 ? "\xc3\x01" : ""));
      string text;
      for (const string &spelling : { value, hex (value), base64 (value), dice.url (value, true), value })
        text += dice.text (dice.below (700), any_byte) + '\0' + spelling;
      Stream whole ({ value });
      Stream bytewise ({ value });
      whole.feed (text);
      for (const char byte : text)
        bytewise.feed ({ byte });
      ASSERT_EQ (whole.finish (), bytewise.finish ());
      ASSERT_EQ (whole.reports, bytewise.reports);
      ASSERT_EQ (std::count (whole.reports.begin (), whole.reports.end (), '@'), 5);
      ASSERT_EQ (redact ({ value }, text, 130 + dice.below (400)), whole.out);
    }
}

TEST (Redactor, CleanTextIsUnchanged)
{
  Dice dice;
  Words values;
  while (values.size () < 1000)
    values.push_back (dice.text (24, alphanumerics));
  string text;
  while (text.size () < 300000)
    {
      const string start = values[dice.below (values.size ())].substr (0, dice.below (22));
      text += Words{ start, hex (start), base64 (start), dice.json (start),
                     dice.url (start, true) }[dice.below (5)];
      text += "." + dice.text (dice.below (20), awkward + string ("\r\n\xff\0", 4));
    }
  EXPECT_TRUE (redact (values, text, 4099) == text);
}

// A search that started over at each byte would take 10^11 steps here.
TEST (Redactor, ARepeatedPrefixIsNeitherSearchedAgainNorKept)
{
  const size_t length = 50000;
  Stream stream ({ repeat ("a", length) + "b" });
  const string block = repeat ("a", length);
  for (size_t i = 0; i < 40; i++)
    ASSERT_GE (stream.feed (block).size () + 1, i * length);
  stream.feed ("b");
  EXPECT_TRUE (stream.finish () == repeat (block, 39) + "<0>");
}
