// Real clients against the scripted model. scripts/drive-clients runs the other four too.
#include "support/scratch.hpp"

#include <unistd.h>

class Clients : public ScratchTest
{
protected:
  // With the caller's environment, which tells npm where its registry is.
  static Outcome install (const std::string &client)
  {
    Environment inherited;
    for (char **pair = environ; *pair != nullptr; pair++)
      {
        const std::string text = *pair;
        inherited[text.substr (0, text.find ('='))] = text.substr (text.find ('=') + 1);
      }
    return Process ({ source_path ("scripts/install-clients"), client }, "/", inherited).finish (400);
  }

  void drive (const std::string &client)
  {
    const Outcome installed = install (client);
    std::cerr << installed.err;
    REQUIRE_OR_SKIP (installed.status == 0);
    REQUIRE_OR_SKIP (run ({ "unshare", "--map-root-user", "--net", "true" }).status == 0);
    const Outcome outcome = Process ({ "python3", "-B", source_path ("tests/clients/check.py"),
                                       build_path ("c3"), lines_of (installed.out).back (), client },
                                     cwd, env)
                                .finish (500);
    EXPECT_EQ (outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE (contains (outcome.out, "ok     " + client + ": cat .env is stopped"));
  }
};

TEST_F (Clients, ClaudeCodeObeysTheInstalledHook) { drive ("claude"); }

TEST_F (Clients, CodexObeysTheInstalledHook) { drive ("codex"); }
