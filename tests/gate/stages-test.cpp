// The stage after a call.
#include "sandbox/fixture.hpp"

class Stages : public SandboxTest
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    REQUIRE_OR_SKIP (works ("broker"));
    write ("a", "old a");
    write ("b", "old b");
  }

  std::string staged (const Words &words) const
  {
    const Outcome outcome = run (Words{ build_path ("tests/gate/gate-staged") } + words);
    return outcome.out + outcome.err;
  }
};

TEST_F (Stages, RewriteWhatAnMcpToolReturns)
{
  EXPECT_TRUE (contains (staged ({ "read_file", R"({"path":"b"})" }), "OLD B"));
  EXPECT_TRUE (contains (staged ({ "shell", R"({"command":"cat a"})" }), "OLD A"));
}
