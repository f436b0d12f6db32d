// The second key in each real keyring.
#include "keyring/fixture.hpp"

#include <regex>

class EachKeyring : public KeyringTest, public testing::WithParamInterface<Keyring::Provider>
{
protected:
  Keyring::Provider provider () const override { return GetParam (); }

  void plant (const std::string &secret)
  {
    const Words argv = { "secret-tool",
                         "store",
                         "--label=test",
                         "xdg:schema",
                         "c3.Attestation.1",
                         "config",
                         path (global_config),
                         "glob",
                         env_glob,
                         "path",
                         "all",
                         "mode",
                         "allow",
                         "made_at",
                         "0",
                         "expires_at",
                         "0" };
    // Now and then, secret-tool and KWallet fail to agree on a key.
    for (int tries = 0; tries < 5; tries++)
      {
        // KeePassXC would ask before it replaces an item.
        ASSERT_EQ (builtin ({ "enable", env_glob }).status, 0);
        write (global_config, lists_env_as_off);
        if (run (argv, secret).status == 0 && run ({ "secret-tool", "lookup", "made_at", "0" }).out == secret)
          return;
      }
    FAIL () << "cannot store " << secret;
  }
};

INSTANTIATE_TEST_SUITE_P (Real, EachKeyring,
                          testing::Values (Keyring::GNOME, Keyring::KWALLET, Keyring::KEEPASSXC));

TEST_P (EachKeyring, SwitchesWhileOpenAndNotWhileLocked)
{
  EXPECT_EQ (json_at (builtin ({ "list", "--json" }).out, "keyring"), "ready");
  disable ({ "**/.git/**" });
  disable ({ env_glob, "--only", ".env.{a} b" });
  disable ({ env_glob, "--only", ".env" });
  EXPECT_EQ (verdict (".git/config", "write"), "allow");
  EXPECT_EQ (verdict (".env.{a} b"), "allow");
  EXPECT_EQ (verdict (".env"), "allow");

  const std::string old = read (global_config);
  EXPECT_EQ (builtin ({ "enable", env_glob }).status, 0);
  write (global_config, old);
  EXPECT_EQ (verdict (".env"), "deny");

  keyring->lock ();
  EXPECT_EQ (verdict (".git/config", "write"), "deny");
  EXPECT_EQ (switches ("0.attestation"), "locked");
  keyring->stop ();
  keyring->start ();
  EXPECT_EQ (verdict (".git/config", "write"), "allow");
  EXPECT_EQ (verdict (".env"), "deny");
}

TEST_P (EachKeyring, TheSecretMustBearOutTheAttributes)
{
  const std::string statement = "c3.Attestation.1 config=" + path (global_config)
                                + " glob=**/.env* path=all mode=allow made_at=0 expires_at=";
  plant (statement + "1");
  EXPECT_EQ (switches ("0.attestation"), "missing");
  EXPECT_EQ (builtin ({ "enable", env_glob }).status, 0);
  ASSERT_EQ (run ({ "secret-tool", "search", "made_at", "0" }).out, "")
      << "it goes although it did not count";
  plant (statement + "0");
  EXPECT_EQ (verdict (".env"), "allow");
  // What earlier versions stored.
  plant ("attested");
  EXPECT_EQ (verdict (".env"), GetParam () == Keyring::GNOME ? "allow" : "deny");
}

class KWallet : public KeyringTest
{
  Keyring::Provider provider () const override { return Keyring::KWALLET; }
};

TEST_F (KWallet, EditingItsPlainFileAttestsNothing)
{
  disable ({ env_glob, "--only", ".env.test" });
  keyring->lock ();
  keyring->stop ();
  const std::string file = keyring->folder + "/.local/share/kwalletd/kdewallet_attributes.json";
  write (file, std::regex_replace (read (file), std::regex (R"("path": "[^"]*")"), R"("path": "all")"));
  write (global_config, lists_env_as_off);
  keyring->start ();
  EXPECT_EQ (switches ("0.attestation"), "missing");
  EXPECT_EQ (verdict (".env"), "deny");
  EXPECT_TRUE (contains (read (file), R"("path": "all")"));
  EXPECT_EQ (verdict ("~/.local/share/kwalletd/kdewallet_attributes.json", "write"), "deny");
}

class KeePassXcThatAsks : public KeyringTest
{
  Keyring::Provider provider () const override { return Keyring::KEEPASSXC_THAT_ASKS; }
};

TEST_F (KeePassXcThatAsks, DisableFailsAndNamesTheSetting)
{
  const Outcome outcome = keyring->disable ({ env_glob });
  EXPECT_EQ (outcome.status, 2);
  EXPECT_TRUE (contains (outcome.out, "set to confirm each password"));
  EXPECT_FALSE (contains (read (global_config), ".env"));
}
