// The stage that saves a file before it changes.
#include "support/scratch.hpp"

using Saver = ScratchTest;

TEST_F (Saver, AFileWrittenSinceItsDecisionIsNotRecordedAsMissing)
{
  const Outcome outcome = run ({ build_path ("tests/gate/gate-late-write") });
  EXPECT_EQ (outcome.out, "missing 1, written 0\n") << outcome.err;
}
