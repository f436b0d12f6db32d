// An OCI layout beside the scratch home, and `c3 run --image` on it.
#pragma once

#include "sandbox/fixture.hpp"

class ImageTest : public SandboxTest
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    REQUIRE_OR_SKIP (works ("mount"));
    layout = top + "/layout";
  }

  // Takes and returns the words of make-image.py.
  Words make (const Words &layers, const std::string &tag = "a") const
  {
    const Outcome made = run (Words{ source_path ("tests/images/make-image.py"), layout, tag } + layers);
    EXPECT_TRUE (succeeds (made));
    return lines_of (made.out);
  }

  Words image (const std::string &suffix = "") const
  {
    return { "--quiet", "--image", "oci:" + layout + suffix };
  }

  std::string shown_by (const std::string &script, const Words &flags = {}) const
  {
    const Outcome outcome = inside (script, image () + flags);
    return outcome.out + outcome.err;
  }

  testing::AssertionResult is_refused (const Words &flags, const std::string &cause) const
  {
    const Outcome outcome = inside ("echo x >build/made", flags);
    if (outcome.status != 125 || exists ("build/made"))
      return testing::AssertionFailure () << "status " << outcome.status << ": " << outcome.err;
    return contains (outcome.err, cause);
  }

  static std::string digits (const std::string &digest) { return digest.substr (digest.find (':') + 1); }

  std::string layout;
};
