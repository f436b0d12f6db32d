// A real keyring on a private bus, for one scratch home.
#pragma once

#include "support/scratch.hpp"

#include <memory>

class Keyring
{
public:
  enum Provider
  {
    GNOME,
    KWALLET,
    KEEPASSXC,
    KEEPASSXC_THAT_ASKS, // As it comes: a person confirms each program's access to each item.
  };

  // For REQUIRE_OR_SKIP.
  static bool is_installed (Provider provider = GNOME);

  // Starts both, unlocked, and points the scratch's environment at the bus. They end with this object.
  explicit Keyring (Scratch &scratch, Provider provider = GNOME);

  // Runs `c3 access builtin disable` as a person would. The glob is the first argument.
  Outcome disable (const Words &arguments) const;

  void lock () const;
  void hang () const;
  // Leaves the bus running without a keyring.
  void stop ();
  // Starts it, unlocked, on the files in `folder`.
  void start ();

  std::string folder; // The keyring's own home.

  std::string socket;
  std::string address;

private:
  void launch (const std::string &command);
  void make_database ();

  Scratch &scratch;
  Provider provider;
  Environment env;
  std::unique_ptr<Process> bus;
  std::unique_ptr<Process> daemon;
};
