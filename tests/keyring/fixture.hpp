#pragma once

#include "support/keyring.hpp"

inline const std::string env_glob = "**/.env*";
inline const std::string global_config = "~/.c3/config.json";
inline const std::string lists_env_as_off = R"({"access": {"disable_builtin": ["**/.env*"]}})";

class KeyringTest : public ScratchTest
{
protected:
  virtual Keyring::Provider provider () const { return Keyring::GNOME; }

  void SetUp () override
  {
    REQUIRE_OR_SKIP (Keyring::is_installed (provider ()));
    keyring = std::make_unique<Keyring> (*this, provider ());
    write (".env");
  }

  void disable (const Words &arguments)
  {
    const Outcome outcome = keyring->disable (arguments);
    ASSERT_EQ (outcome.status, 0) << outcome.out;
  }

  Outcome builtin (Words arguments)
  {
    arguments.insert (arguments.begin (), { "access", "builtin" });
    return c3 (arguments);
  }

  std::string check (const std::string &name, const std::string &field, const std::string &op = "read")
  {
    return json_at (c3 ({ "access", "check", "--json", "--op", op, name }).out, field);
  }

  std::string verdict (const std::string &name, const std::string &op = "read")
  {
    return check (name, "verdict", op);
  }

  std::string switches (const std::string &path)
  {
    return json_at (builtin ({ "list", "--json" }).out, "switches." + path);
  }

  // The log's records, oldest first.
  Words audit () { return lines_of (c3 ({ "audit", "--json" }).out); }

  std::unique_ptr<Keyring> keyring;
};
