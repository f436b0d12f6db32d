// For any path or command, no client's hook is laxer than `c3 access check`.
#include "hooks/fixture.hpp"
#include "support/text.hpp"

#include <random>

namespace
{

struct Tool
{
  const char *client, *name, *arguments; // <> stands for the path.
};

const std::vector<Tool> readers = {
  { "claude", "Read", R"({"file_path":<>})" },
  { "codex", "view_image", R"({"path":<>})" },
  { "gemini", "read_file", R"({"file_path":<>})" },
  { "qwen", "read_file", R"({"file_path":<>})" },
  { "copilot", "view", R"({"path":<>})" },
  { "opencode", "read", R"({"filePath":<>})" },
  { "cursor", "Read", R"({"file_path":<>})" },
  { "claude", "Grep", R"({"pattern":"x","path":<>})" },
  { "gemini", "grep_search", R"({"pattern":"x","dir_path":<>})" },
  { "copilot", "rg", R"({"pattern":"x","paths":["src",<>]})" },
  { "codex", "mcp__fs__read_multiple_files", R"({"paths":["src/a.c",<>]})" },
  { "opencode", "my_tree_get_file", R"({"request":{"pathInProject":<>}})" },
  { "qwen", "mcp__fs__copy", R"({"source_path":<>,"destination":"copy"})" },
};

const std::vector<Tool> writers = {
  { "claude", "Edit", R"({"file_path":<>})" },
  { "gemini", "replace", R"({"file_path":<>})" },
  { "qwen", "write_file", R"({"file_path":<>})" },
  { "copilot", "edit", R"({"path":<>})" },
  { "opencode", "write", R"({"filePath":<>})" },
  { "cursor", "Write", R"({"file_path":<>})" },
  { "codex", "mcp__ide__replace_text_in_file", R"({"pathInProject":<>})" },
};

} // namespace

class NeverLaxer : public HookTest
{
protected:
  void SetUp () override
  {
    set_rules (R"("deny":["vault/**","-"],"read_only":["db/**"],"confirm":["deploy/**"])");
    for (const char *file : { ".env", "-", "vault/key", "vault/…", "vault/a\nb", "vault/\x01", "db/1.sql",
                              "deploy/run", "src/a.c", "~/.ssh/id_rsa" })
      write (file);
    symlink ("here", ".");
    symlink ("alias", "vault/key");
    symlink ("loop", "loop");
    symlink ("src/up", "../vault");
    // A short path that resolves to more than the limit, and then leads back.
    const std::string half = repeat (std::string (200, 'd') + "/", 11);
    ASSERT_EQ (
        run (
            { "/bin/sh", "-c",
              "mkdir -p $0 && ln -s $0 far && cd -P $0 && mkdir -p $0 && ln -s $0 on && ln -s \"$1\" $0/back",
              half, project })
            .status,
        0);
  }

  // The standard library cannot remove a tree that deep.
  void TearDown () override { run ({ "/bin/rm", "-rf", std::string (200, 'd') }); }

  size_t below (size_t limit) { return random () % limit; }
  std::string one_of (const Words &words) { return words[below (words.size ())]; }

  std::string odd_path ()
  {
    std::string end =
        one_of ({ ".env", ".env", "-", "vault/key", "vault/…", "vault/a\nb", "vault/\x01", "db/1.sql",
                  "deploy/run", "src/a.c", "alias", "loop", "src/up/key", "src/up/../.env",
                  "far/on/back/.env", "../.ssh/id_rsa", "vault\\key", "new" });
    const std::string oddity =
        one_of ({ "\n", "\t", "\x01", "\x1b", "\x7f", "\xff", "\xc3", "~", "…", "%2e", "%00", "%zz", " ", "@",
                  "*", "http:/", std::string (1, '\0'), std::string (256, 'n') });
    if (below (2) == 0)
      end = below (3) == 0 ? end + oddity : below (2) == 0 ? oddity + "/../" + end : oddity + end;

    const std::string start = one_of ({ "", "", "./", "~/app/", project + "/" });
    const std::string padding = one_of ({ "./", ".//", "src/../", "gone/../", "here/" });
    const size_t lengths[] = { 0, 0, 0, 200, 4095 - project.size (), 4095, 4096, 4097, 8192, 70000 };
    const size_t room = std::max (lengths[below (std::size (lengths))], start.size () + end.size ())
                        - start.size () - end.size ();
    const std::string middle = repeat (padding, room / padding.size ());
    return start + middle + std::string (middle.empty () ? 0 : room - middle.size (), '/') + end;
  }

  // 0 allows, 1 asks and 2 refuses. No argument can hold a NUL, and no hook may let one pass.
  int check (const Words &arguments, const std::string &input = "")
  {
    if (arguments.back ().find ('\0') != std::string::npos)
      return 2;
    const int status = c3 (Words{ "access", "check" } + arguments, input).status;
    return status == 0 ? 0 : status == 3 ? 1 : 2;
  }

  void expect_no_laxer (const Tool &tool, const std::string &text, int least)
  {
    const std::string input =
        payload (tool.client, tool.name, replaced (tool.arguments, "<>", json_quote (text)));
    const std::string said = verdict (tool.client, hook (tool.client, input));
    EXPECT_TRUE (said == "deny" || (said == "ask" && least < 2))
        << tool.client << " " << tool.name << " said " << said << " to " << text.size () << " bytes: "
        << testing::PrintToString (text.substr (0, 40) + " ... "
                                   + text.substr (std::max<size_t> (text.size (), 40) - 40));
    n_compared++;
  }

  // --gtest_random_seed tries other cases.
  std::mt19937 random{ 13U + unsigned (GTEST_FLAG_GET (random_seed)) };
  int n_compared = 0;
  // A sanitized program takes six times as long to start.
  const int share = is_sanitized ? 3 : 1;
};

TEST_F (NeverLaxer, ForAPath)
{
  size_t turn = 0;
  for (int i = 0; i < 100 / share; i++)
    {
      const std::string text = odd_path ();
      for (const auto *tools : { &readers, &writers })
        {
          const int least = check ({ "--op", tools == &readers ? "read" : "write", "--", text });
          for (int j = 0; least > 0 && j < 3; j++)
            expect_no_laxer ((*tools)[turn++ % tools->size ()], text, least);
        }
    }
  EXPECT_GT (n_compared, 350 / share);
}

TEST_F (NeverLaxer, ForACommand)
{
  size_t turn = 0;
  for (int i = 0; i < 50 / share; i++)
    {
      const size_t blanks[] = { 0, 0, 0, 0, 0, 0, 0, 0, 0, 4096, (1 << 20) - 100, 1 << 20 };
      const std::string command = one_of ({ "cat ./", "echo > ./", "rm ./", "grep -r x ./", "echo $(cat ./" })
                                  + "'" + odd_path () + "'"
                                  + std::string (blanks[below (std::size (blanks))], ' ');
      const int least = check ({ "--command", "-" }, command);
      for (int j = 0; least > 0 && j < 2; j++)
        {
          const ClientShape &shape = client_shapes[turn++ % std::size (client_shapes)];
          expect_no_laxer ({ shape.name, shape.shell_tool, R"({"command":<>})" }, command, least);
        }
      if (least > 0)
        expect_no_laxer ({ "claude", "mcp__ide__execute_terminal_command", R"({"command":<>})" }, command,
                         least);
    }
  EXPECT_GT (n_compared, 80 / share);
}

TEST_F (NeverLaxer, ForTheFolderOfACommand)
{
  for (const std::string &folder :
       Words{ repeat ("./", 2100) + "vault", repeat ("src/../", 600) + "vault", "far/on/back/vault",
              "vault/\x01/..", "src/up/../vault", "src/up/../up" })
    {
      expect_no_laxer ({ "opencode", "bash", R"({"command":"cat key","workdir":<>})" }, folder, 2);
      expect_no_laxer ({ "claude", "Grep", R"({"pattern":"x","path":<>})" }, folder, 2);
    }
}

TEST_F (NeverLaxer, ForAFileInAPatch)
{
  for (int i = 0; i < 60 / share; i++)
    {
      const std::string text = odd_path ();
      // A patch names a file on one line, without the spaces around it.
      const int least =
          text.find_first_of (" \t\n") == std::string::npos ? check ({ "--op", "write", "--", text }) : 0;
      const Tool tools[] = { { "codex", "apply_patch", R"({"command":<>})" },
                             { "copilot", "apply_patch", "<>" },
                             { "opencode", "apply_patch", R"({"patchText":<>})" } };
      if (least > 0)
        expect_no_laxer (tools[i % 3], "*** Begin Patch\n*** Update File: " + text + "\n*** End Patch\n",
                         least);
    }
  EXPECT_GT (n_compared, 25 / share);
}
