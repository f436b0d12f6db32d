// A real gnome-keyring on a private bus, for one scratch home.
#pragma once

#include "support/scratch.hpp"

#include <memory>

class Keyring
{
public:
  // For REQUIRE_OR_SKIP.
  static bool is_installed ();

  // Starts both, unlocked, and points the scratch's environment at the bus. They end with this object.
  explicit Keyring (Scratch &scratch);

  // Runs `c3 access builtin disable` as a person would. The glob is the first argument.
  Outcome disable (const Words &arguments) const;

  void lock () const;
  void hang () const;
  // Leaves the bus running without a keyring.
  void stop ();

  std::string socket;
  std::string address;

private:
  Scratch &scratch;
  std::unique_ptr<Process> bus;
  std::unique_ptr<Process> daemon;
};
