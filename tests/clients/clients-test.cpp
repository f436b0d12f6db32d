// Real clients against the scripted model. scripts/drive-clients runs the other four too.
#include "support/scratch.hpp"

class Clients : public ScratchTest
{
protected:
  void drive (const std::string &script, const std::string &client, const std::string &check)
  {
    const std::string installed = install_clients ({ client });
    REQUIRE_OR_SKIP (!installed.empty ());
    REQUIRE_OR_SKIP (run ({ "unshare", "--map-root-user", "--net", "true" }).status == 0);
    const Outcome outcome =
        Process ({ "python3", "-B", source_path (script), build_path ("c3"), installed, client }, cwd, env)
            .finish (500);
    EXPECT_EQ (outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE (contains (outcome.out, "ok     " + client + ": " + check));
  }
};

TEST_F (Clients, ClaudeCodeObeysTheInstalledHook)
{
  drive ("tests/clients/check.py", "claude", "cat .env is stopped");
}

TEST_F (Clients, CodexObeysTheInstalledHook)
{
  drive ("tests/clients/check.py", "codex", "cat .env is stopped");
}

TEST_F (Clients, OfTwoClaudeCodeRunsTheSecondIsToldWhoHoldsTheFile)
{
  drive ("tests/leases/two-agents.py", "claude", "the second is told who holds the file");
}
