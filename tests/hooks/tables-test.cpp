// Each file in data/clients/ is a client, and every table must know it.
#include "hooks/fixture.hpp"

#include <filesystem>

static Words
client_names ()
{
  Words names;
  for (const auto &entry : std::filesystem::directory_iterator (source_path ("data/clients")))
    if (entry.path ().extension () == ".json")
      names.push_back (entry.path ().stem ());
  return names;
}

class EachClient : public HookTest, public testing::WithParamInterface<std::string>
{
protected:
  const std::string name = GetParam ();
  const std::string data = read (source_path ("data/clients/" + name + ".json"));
};

TEST_P (EachClient, BuiltinsProtectItsHooksAtEveryLevel)
{
  for (const Words &level : { Words{}, Words{ "--project" }, Words{ "--system" } })
    {
      Words install = { "hook", "install", name, "--print", "--json" };
      install.insert (install.end (), level.begin (), level.end ());
      const Outcome printed = c3 (install);
      ASSERT_EQ (printed.status, 0) << printed.err;
      const std::string file = json_at (printed.out, "files.0.file");
      EXPECT_EQ (verdict (name, hook (name, write_payload (name, file))), "deny") << file;
    }
}

TEST_P (EachClient, ItsProgramGetsItsProfile)
{
  const Outcome plan =
      c3 ({ "plan", "--json", "--backend", "none", "--", json_at (data, "profile.programs.0") });
  EXPECT_EQ (json_at (plan.out, "client"), name) << plan.err;
}

TEST_P (EachClient, ItIsCompletedAndDocumented)
{
  for (const char *file : { "packaging/c3", "packaging/_c3", "packaging/c3.fish" })
    {
      std::string words = read (build_path (file));
      for (const char *mark : { "'", "(", ")" })
        words = replaced (words, mark, " ");
      EXPECT_NE (words.find (" " + name + " "), std::string::npos) << file;
    }
  EXPECT_TRUE (contains (read (source_path ("docs/clients.md")), "\n| `" + name + "`, "));
}

TEST_P (EachClient, UnlessUntriedItHasPayloadsAndAVersionAndIsInTheHelp)
{
  const bool is_tried = json_at (data, "is_untried") != "true";
  EXPECT_EQ (json_at (c3 ({ "hook", "status", name, "--json" }).out, "hooks.0.docs_only"),
             is_tried ? "false" : "true");
  EXPECT_EQ (exists (source_path ("tests/hooks/payloads/" + name)), is_tried);
  EXPECT_EQ (bool (contains (read (source_path ("tests/clients/versions")), "\n" + name + " ")), is_tried);
  const std::string example = lines_of (c3 ({ "hook", "install", "--help" }).out).back () + " ";
  EXPECT_EQ (bool (contains (example, " " + name + " ")), is_tried);
}

INSTANTIATE_TEST_SUITE_P (Data, EachClient, testing::ValuesIn (client_names ()));

using ClientNames = ScratchTest;

TEST_F (ClientNames, NoneStandsInOtherCode)
{
  const Outcome outcome =
      run ({ "python3", "-B", source_path ("tests/clients/stray-names.py"), source_path ("") });
  EXPECT_EQ (outcome.status, 0) << outcome.err;
}
