#include "fuzz/targets.h"
#include "support/scratch.hpp"

class Fuzz : public ScratchTest
{
};

// Each seed, and each of its beginnings, as input that is cut off finds the most.
TEST_F (Fuzz, SeedsReplay)
{
  c3_fuzz_make_warnings_fatal ();
  folder ("~/.c3");
  folder (".c3");
  write (".env");
  // The supervisor finds its state through this process's environment.
  for (const char *name : { "HOME", "DBUS_SESSION_BUS_ADDRESS" })
    setenv (name, env[name].c_str (), 1);
  for (const C3FuzzTarget *target = c3_fuzz_targets; target->name != nullptr; target++)
    {
      std::map<bool, int> taken;
      for (const auto &line : lines_of (read (source_path ("tests/fuzz/seeds/") + target->name + ".txt")))
        for (std::string seed = take (c3_fuzz_read_seed (line.c_str ())); !seed.empty (); seed.pop_back ())
          taken[target->run (seed.c_str (), seed.size (), home.c_str ()) != 0]++;
      EXPECT_GT (taken[true], 0) << target->name;
      EXPECT_GT (taken[false], 0) << target->name;
    }
}
