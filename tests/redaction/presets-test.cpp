#include "redaction/harness.h"
#include "support/scratch.hpp"

#include <algorithm>

namespace
{
using std::string;

const string secrets = R"({"preset": "redact_secrets"})";
const string emails = R"({"preset": "redact_columns", "params": {"columns": ["EMail"]}})";
const string first_two = R"({"preset": "sample_rows", "params": {"count": 2, "strategy": "first"}})";
const string last_two = R"({"preset": "sample_rows", "params": {"count": 2, "strategy": "last"}})";
const string github_token = string ("ghp_") + "C3DUMMYC3DUMMYC3DUMMYC3DUMMY";

string
copy_of (const string &rule, const string &text, const string &file = "/app/t.csv")
{
  return take (c3_harness_preset (rule.c_str (), text.data (), text.size (), file.c_str ()));
}

// Spells the different stand-ins as <0>, <1> and so on.
string
outline (string copy)
{
  Words seen;
  for (size_t at = 0; (at = copy.find ("c3mask", at)) != string::npos; at++)
    {
      const string stand_in = copy.substr (at, copy.find_first_not_of ("0123456789abcdef", at + 6) - at);
      if (stand_in == "c3mask")
        continue;
      const size_t index = std::find (seen.begin (), seen.end (), stand_in) - seen.begin ();
      seen.resize (std::max (seen.size (), index + 1), stand_in);
      copy.replace (at, stand_in.size (), "<" + std::to_string (index) + ">");
    }
  return copy;
}

struct Case
{
  const char *why;
  string text, expected;
  string file = "/app/t.csv";
};

void
check (const string &rule, const std::vector<Case> &cases)
{
  for (const Case &c : cases)
    EXPECT_EQ (outline (copy_of (rule, c.text, c.file)), c.expected) << c.why;
}
}

TEST (RedactSecrets, ReplacesEachKind)
{
  const string begin = "-----BEGIN RSA PRIVATE KEY-----";
  check (
      secrets,
      {
          { "a private key", "a\n" + begin + "\nabc\nd-f\n-----END RSA PRIVATE KEY-----\nb\n",
            "a\n<0>\nb\n" },
          { "one that is cut off", "a\n" + begin + "\nabc\n", "a\n<0>" },
          { "a token keeps its prefix", "use " + github_token + " here", "use ghp_<0> here" },
          { "an AWS key", string ("id AKIA") + "C3DUMMYC3DUMMY00,", "id AKIA<0>," },
          { "a JWT", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln x", "<0> x" },
          { "a connection string", "at postgres://bob:p@s/s@db:5432/app",
            "at postgres://<0>:<1>@db:5432/app" },
          { "a letter with a byte that is a space in Latin-1", "redis://:voilà@db --token voilàx",
            "redis://:<0>@db --token <1>" },
          { "a sign with a byte that is a letter in Latin-1", "9f86d081884c7d659a2feaa0c55ad015—x", "<0>—x" },
          { "one without a user", "redis://:pw@db", "redis://:<0>@db" },
          { "a bare PASSWORD", "PASSWORD=abc\nPORT=1\n", "PASSWORD=<0>\nPORT=1\n" },
          { "spaces and CRLF", "db.password = two words\r\nx = 1\r\n", "db.password = <0>\r\nx = 1\r\n" },
          { "JSON", R"({"apiKey":"a\"b","token":12,"n":1})", R"({"apiKey":"<0>","token":<1>,"n":1})" },
          { "JSON in JSON", R"("{\"secret\":\"abc\",\"n\":1}")", R"("{\"secret\":\"<0>\",\"n\":1}")" },
          { "a list", "tokens = ['a',\n 'b']\n", "tokens = [<0>]\n" },
          { "quotes over several lines", "SECRET='a\nb'\nTOKEN=\"\"\"c\"\nd\"\"\"\n",
            "SECRET='<0>'\nTOKEN=\"\"\"<1>\"\"\"\n" },
          { "a YAML block", "a:\n  secret: |\n    x\n\n    y\n  b: 1\n",
            "a:\n  secret: |\n    <0>\n  b: 1\n" },
          { "a YAML list", "passwords:\n  - x\n  - y\nb: 1\n", "passwords:\n  - <0>\nb: 1\n" },
          { "a YAML mapping", "secrets:\n  password: x\n  port: 1\n",
            "secrets:\n  password: <0>\n  port: 1\n" },
          { "a name beside a value", "- name: DB_PASSWORD\n  value: x\n",
            "- name: DB_PASSWORD\n  value: <0>\n" },
          { "XML", "<password>x y</password>", "<password><0></password>" },
          { "PHP", "define('DB_PASSWORD', 'x'); $a['secret'] => 'y'",
            "define('DB_PASSWORD', '<0>'); $a['secret'] => '<1>'" },
          { "after a prompt", "ask('password: ')\npassword = 'x'\n", "ask('password: '<0>'<1>'\n" },
          { "a query", "GET /?token=abc&page=2", "GET /?token=<0>&page=2" },
          { "a header", "Authorization: Basic eDp5\n", "Authorization: <0>\n" },
          { "an option", "mysql --password abc db", "mysql --password <0> db" },
          { "short words", "DB_PASS=a\nSTRIPE_KEY=b\npwd: c\n", "DB_PASS=<0>\nSTRIPE_KEY=<1>\npwd: <2>\n" },
          { "a random word", "x Zq8vN3kLp0Rt7YwB2mXc9HdF4sJg6AeU y", "x <0> y" },
          { "hex", "x 9f86d081884c7d659a2feaa0c55ad015 y", "x <0> y" },
          { "a password that stands again", "password=C3DUMMY-pw\n# was C3DUMMY-pw\n",
            "password=<0>\n# was <0>\n" },
          { "one that only starts like a stand-in", "password=c3mask real\n", "password=<0>\n" },
      });
}

TEST (RedactSecrets, LeavesHarmlessText)
{
  for (const string text :
       { "", "The password is kept elsewhere.\n",
         "PASSWORD=\nTOKEN=\"\"\nsecret: ${SECRET}\nuse_token: true\n",
         "max_tokens: 100\nauthor: Ann\ntokenizer: bpe\n", "http://localhost:8080/a@b ssh://git@host/x",
         "src/components/UserProfile2/AccountSettingsPanel.tsx", "AbstractSingletonProxyFactoryBeanTest",
         "backup-2024-01-01T10-20-30-x86_64-linux-gnu", "sk-learn-is-a-python-library",
         "{\"credentials\": {\"user\": \"ann\"}}", "--------------------------------------" })
    EXPECT_EQ (copy_of (secrets, text), text);
}

TEST (RedactColumns, Table)
{
  check (emails,
         {
             { "equal cells stay equal", "id,email\n1,a\n2,b\n3,\"a\"\n4,\n",
               "id,email\n1,<0>\n2,<1>\n3,<0>\n4,\n" },
             { "a quoted comma", "name,email,n\n\"Doe, J\",a,1\n", "name,email,n\n\"Doe, J\",<0>,1\n" },
             { "quotes and line breaks", "name,email\n\"x\"\"\ny\",\"a\n,b\"\nz,c",
               "name,email\n\"x\"\"\ny\",<0>\nz,<1>" },
             { "a BOM and CRLF", "\xef\xbb\xbf\"Email\",n\r\na,1\r\n\r\n",
               "\xef\xbb\xbf\"Email\",n\r\n<0>,1\r\n\r\n" },
             { "CR alone", "email,n\ra,1\r", "email,n\r<0>,1\r" },
             { "semicolons", "n;\"a,b,c\";email\n1,5;x;a\n", "n;\"a,b,c\";email\n1,5;x;<0>\n" },
             { "tabs", "a,b,c\temail\n\"hi\" there\ta\n", "a,b,c\temail\n\"hi\" there\t<0>\n", "/app/t.tsv" },
             { "the name twice", "email, EMAIL\na,b\n", "email, EMAIL\n<0>,<1>\n" },
             { "ragged rows", "n,email,m\n1,x,a,2\na\n", "n,email,m\n<0>,<1>,<2>,<3>\n<2>\n" },
             { "a secret in the column", "email\n" + github_token + "\n", "email\n<0>\n" },
             { "ids beside it", "id,email\n9f86d081-884c-7d65-9a2f-eaa0c55ad015,a\n",
               "id,email\n9f86d081-884c-7d65-9a2f-eaa0c55ad015,<0>\n" },
             { "a missing column", "id,mail\n1,a\n",
               "refused: the file has no column “email”, which its mask rule names" },
             { "no header", "", "refused: the file has no column “email”, which its mask rule names" },
             { "an open quote", "n,email\n\"1,a\n",
               "refused: a quote in line 2 is not closed at the end of its cell" },
             { "two stray quotes", "n,email\n\"1,a\n\"2,b\n",
               "refused: a quote in line 2 is not closed at the end of its cell" },
             { "a secret beside it", "n,email\n" + github_token + ",a\n",
               "refused: line 2 of the masked copy would still hold a secret" },
         });
}

TEST (RedactColumns, NoGuessAtACellCanBeChecked)
{
  EXPECT_EQ (copy_of (emails, "email\n1\n"), copy_of (emails, "email\n2\n"));
  EXPECT_NE (copy_of (emails, "email\n1\n"), copy_of (emails, "email\n1\n", "/app/other.csv"));
}

TEST (SampleRows, Table)
{
  check (
      first_two,
      {
          { "records, not lines", "h\n\"a\nb\"\nc\nd\ne\n", "h\n\"a\nb\"\nc\n# c3mask: 2 rows withheld\n" },
          { "fewer rows", "h\r\na", "h\r\na\r\n# c3mask: 0 rows withheld\r\n" },
          { "nothing", "", "# c3mask: 0 rows withheld\n" },
          { "a withheld secret", "h\na\nb\n" + github_token, "h\na\nb\n# c3mask: 1 row withheld\n" },
          { "a shown one", "h\na\n" + github_token,
            "refused: line 3 of the masked copy would still hold a secret" },
          { "a suffix in capitals", "h\n\"a\nb\nc\n", "h\n\"a\nb\n# c3mask: 1 row withheld\n", "/app/T.LOG" },
          { "one line of JSON", "[{\"a\":1},{\"a\":2},{\"a\":3}]\n",
            "refused: the file is one line of JSON or XML, and so has no rows" },
          { "a log has no cells", "h\n\"a\nb\nc\n", "h\n\"a\nb\n# c3mask: 1 row withheld\n", "/app/t.log" },
      });
  check (last_two, { { "the last", "h,i\na,1\nb,2\n\"c\n\",3\nd,4\n\n",
                       "h,i\n\"c\n\",3\nd,4\n# c3mask: 2 rows withheld\n" } });
}

TEST (Presets, RefuseWhatIsNoTextOrTooLarge)
{
  for (const string &rule : { secrets, emails, first_two })
    check (rule, { { "a NUL", string ("email\n\0", 7), "refused: the file is not text in UTF-8" },
                   { "Latin-1", "email\n\xe4\n", "refused: the file is not text in UTF-8" },
                   { "too large", string ((8 << 20) + 1, '\n'), "refused: the file is larger than 8 MiB" } });
}
