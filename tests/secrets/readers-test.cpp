// Masked copies as the real programs read them.
#include "secrets/masked.hpp"

#include <random>
#include <set>
#include <sstream>

namespace
{
using Values = std::map<std::string, std::string>;

// Each reader gets the files, and prints for each its keys and values and then an empty key, all ending in
// NUL.
const char node_reader[] = R"(
const { parse } = require(process.argv[1]), fs = require('fs');
for (const file of process.argv.slice(2))
  fs.writeSync(1, Object.entries(parse(fs.readFileSync(file))).flat().map(word => word + '\0').join('') + '\0');
)";
const char python_reader[] = R"(
import dotenv, sys
for file in sys.argv[1:]:
    print(*(f"{key}\0{value}\0" for key, value in dotenv.dotenv_values(file).items() if value is not None), sep="", end="\0")
)";
const char bash_reader[] = R"(
PATH=/nowhere
command_not_found_handle() { return 127; }
for file; do
  (. "./$file" >/dev/null; for key in ${!K_@}; do printf '%s\0%s\0' "$key" "${!key}"; done)
  printf '\0'
done
)";

class Readers : public ScratchTest
{
protected:
  void SetUp () override
  {
    REQUIRE_OR_SKIP (run ({ "/usr/bin/python3", "-c", "import dotenv" }).status == 0);
    static const std::string installed = install_clients ({ "dotenv" });
    REQUIRE_OR_SKIP (!installed.empty ());
    readers = { { "node",
                  { installed + "/bin/node", "-e", node_reader, installed + "/node_modules/dotenv" } },
                { "python", { "/usr/bin/python3", "-c", python_reader } },
                { "bash", { "bash", "-c", bash_reader, "bash" } } };
  }

  std::vector<Values> load (const Words &reader, const Words &texts, bool must_be_silent = false)
  {
    Words names;
    for (const auto &text : texts)
      write (names.emplace_back (std::to_string (names.size ())), text);
    const Outcome outcome = run (reader + names);
    EXPECT_EQ (must_be_silent ? outcome.err : "", "");
    std::vector<Values> files (1);
    std::istringstream words (outcome.out);
    for (std::string key; std::getline (words, key, '\0');)
      if (key.empty ())
        files.emplace_back ();
      else
        std::getline (words, files.back ()[key], '\0');
    EXPECT_EQ (files.size (), texts.size () + 1) << outcome.err;
    files.resize (texts.size ());
    return files;
  }

  std::string pick (const Words &choices) { return choices[random () % choices.size ()]; }

  std::string string_of (const Words &pieces, unsigned most)
  {
    std::string text;
    for (unsigned n = random () % (most + 1); n > 0; n--)
      text += pick (pieces);
    return text;
  }

  std::map<std::string, Words> readers;
  // With --gtest_shuffle, each --gtest_random_seed gives other files.
  std::mt19937 random{ 14U + testing::UnitTest::GetInstance ()->random_seed () * GTEST_FLAG_GET (shuffle) };
};

std::set<std::string>
keys_of (const Values &values)
{
  std::set<std::string> keys;
  for (const auto &[key, value] : values)
    keys.insert (key);
  return keys;
}
}

TEST_F (Readers, FindTheSameKeysInTheCopy)
{
  const Words values = {
    "",
    "true",
    "3000",
    "C3DUMMY",
    "sk-C3DUMMY+/==",
    "C3DUMMY#C3DUMMY",
    "'C3DUMMY \" # $x'",
    "\"C3DUMMY ' # \\\" \\n\"",
    "\"-----BEGIN-----\nK_C3DUMMY=1\n# C3DUMMY\n\nC3DUMMY==\n-----END-----\"",
    "'{\n\"a\": \"C3DUMMY\"\n}'",
    "\"\"",
    "postgres://C3DUMMY:C3DUMMY@localhost/app",
    "'redis://:C3DUMMY/#?@h/0?a=C3DUMMY&b'",
    "http://localhost:3000",
    "https://example.com/C3DUMMY",
    "${K_0}",
    "\"${K_0:-C3DUMMY}\"",
    "C3DUMMY${K_1_PORT}",
    "é€C3DUMMY",
  };
  Words texts, copies;
  for (int i = 0; i < 150; i++)
    {
      std::string text;
      for (unsigned line = 0, n = 1 + random () % 8; line < n; line++)
        {
          text += pick ({ "", "", "\n", "# K_OLD=C3DUMMY\n", "  # it's \"C3DUMMY\n", "export ", "  " });
          text += "K_" + std::to_string (random () % 6);
          text += pick ({ "", "_PORT", "_TOKEN", "_ENV", "_HOST" }) + "=";
          const std::string value = pick (values);
          text += value + pick ({ "\n", "\n", " \n", value.empty () ? "\n" : " # C3DUMMY's\n" });
        }
      const Masked masked ("/.env", text);
      ASSERT_EQ (masked.error + masked.left_out, "") << text;
      EXPECT_FALSE (contains (masked.copy, "DUMMY")) << text;
      texts.push_back (text);
      copies.push_back (masked.copy);
    }
  for (const auto &[name, reader] : readers)
    {
      const auto originals = load (reader, texts), masked = load (reader, copies, true);
      for (size_t i = 0; i < texts.size (); i++)
        {
          EXPECT_FALSE (originals[i].empty ()) << name << "\n" << texts[i];
          EXPECT_EQ (keys_of (masked[i]), keys_of (originals[i])) << name << "\n" << texts[i];
        }
    }
}

// Each key is written once, so one that a reader finds within a value must be missing from the copy.
TEST_F (Readers, TakeNothingForAValueThatTheCopyShows)
{
  const Words pieces = { "\"", "\"", "'",  "'",        "`", "\\", "\\\"", "\\'",
                         " ",  "#",  " #", "C3DUMMYx", "=", "\n", "$" };
  Words texts, copies;
  for (int i = 0; i < 250; i++)
    {
      std::string text = "K_FIRST=1\n";
      for (int line = 0; line < 5; line++)
        {
          text += pick ({ "", "", "", "", "export ", "# " }) + "K_" + std::to_string (line);
          text += pick ({ "=", "=", "=", "=", "= ", " =", ": ", ":" });
          text += string_of (pieces, 3) + "\n";
        }
      texts.push_back (text);
      copies.push_back (Masked ("/.env", text).copy);
      EXPECT_FALSE (contains (copies.back (), "DUMMY")) << text;
    }
  int n_swallowed = 0;
  for (const auto &[name, reader] : readers)
    {
      const auto originals = load (reader, texts), masked = load (reader, copies, true);
      for (size_t i = 0; i < texts.size (); i++)
        {
          Values shown;
          for (const auto &field : Masked ("/.env", texts[i]).fields)
            shown[field.path] = field.shown;
          EXPECT_EQ (masked[i], shown) << name << "\n" << texts[i];
          for (const auto &[key, value] : originals[i])
            for (size_t at = 0; (at = value.find ("K_", at)) != std::string::npos; at++, n_swallowed++)
              EXPECT_FALSE (contains (copies[i], value.substr (at, 3))) << name << "\n" << texts[i];
        }
    }
  EXPECT_GT (n_swallowed, 50);
}

TEST_F (Readers, ReadWhatWasSet)
{
  const Words pieces = { "a",  "n", "é", " ", "\t", "\n", "#", "'", "\"", "`",
                         "\\", "$", "{", "}", "=",  "~",  ":", ";", "!",  "*" };
  Words texts, values;
  for (int i = 0; i < 300; i++)
    {
      const std::string value = string_of (pieces, 5);
      const std::string before =
          pick ({ "K_B='b'", "export K_A=\"1\n2\" # it's\nK_B=\"b\"\n", "K_A=\nK_B=b\n" });
      const std::string text = take (c3_harness_dotenv_set (before.c_str (), "K_A", value.c_str ()));
      if (contains (text, "error: "))
        EXPECT_NE (value.find_first_of ("'\\{"), std::string::npos) << value << "\n" << text;
      else
        {
          texts.push_back (text);
          values.push_back (value);
        }
    }
  EXPECT_GT (texts.size (), 250U);
  for (const auto &[name, reader] : readers)
    {
      const auto files = load (reader, texts, true);
      for (size_t i = 0; i < texts.size (); i++)
        EXPECT_EQ (files[i], (Values{ { "K_A", values[i] }, { "K_B", "b" } })) << name << "\n" << texts[i];
    }
}

class Tools : public ScratchTest
{
protected:
  // Puts the copy in the file's place, and returns what it shows for the last field.
  std::string mask (const std::string &name, const std::string &text)
  {
    const Masked masked (path (name), text);
    write (name, masked.copy);
    return masked.fields.at (masked.fields.size () - 1).shown;
  }
};

TEST_F (Tools, GitFindsTheStandIn)
{
  const std::string shown = mask ("~/.git-credentials", "https://a%40b:DUMMY@example.invalid%3a8443\n");
  EXPECT_EQ (run ({ "git", "credential-store", "get" }, "protocol=https\nhost=example.invalid:8443\n").out,
             "username=a@b\npassword=" + shown + "\n");
}

TEST_F (Tools, PythonParsesEachFormat)
{
  REQUIRE_OR_SKIP (run ({ "/usr/bin/python3", "-c", "import yaml" }).status == 0);
  std::string expected = mask ("a.netrc", "machine a\n login me\n password \"DUM MY\"\n") + " ";
  expected +=
      mask (".pypirc", "[distutils]\nindex-servers=\n a\n b\n[a]\npassword: DUMMY\n") + " ['a', 'b'] ";
  expected += mask ("a.json", "{\"a\": [{\"b\": 12345}]}") + " ";
  expected += mask ("a.yml", "a:\n  - {b: \"DUMMY\"}\n") + "\n";
  const Outcome outcome = run ({ "/usr/bin/python3", "-c", R"(
import configparser, json, netrc, yaml
ini = configparser.ConfigParser()
ini.read(".pypirc")
print(netrc.netrc("a.netrc").authenticators("a")[2], ini["a"]["password"], ini["distutils"]["index-servers"].split(),
      json.load(open("a.json"))["a"][0]["b"], yaml.safe_load(open("a.yml"))["a"][0]["b"])
)" });
  EXPECT_EQ (outcome.out, expected) << outcome.err;
}

TEST_F (Tools, NpmKeepsItsSettings)
{
  const std::string text =
      "registry = \"https://example.invalid/a/\" \nprefix=${HOME}/g ; mine\nfetch-retries=0\n"
      "init-author-name=Jo O'Neil\nsave-prefix=''\nomit[]=dev\nomit[]=peer\nupdate-notifier=false\n"
      "@a:registry=https://example.invalid/b/\n//example.invalid/a/:_authToken=DUMMY\n";
  write ("~/.npmrc", text);
  const Outcome before = run ({ "npm", "config", "list", "--json" });
  REQUIRE_OR_SKIP (before.status == 0);
  EXPECT_TRUE (contains (before.out, "Jo O'Neil"));
  mask ("~/.npmrc", text);
  EXPECT_EQ (run ({ "npm", "config", "list", "--json" }).out, before.out);
}
