#include "policy/config/builtins.h"

#include "base/i18n.h"
#include "base/text.h"

#include <string.h>

const C3Builtin c3_tier0_builtins[] = {
  { "**/secrets.enc", C3_KIND_DENY, N_ ("the credential vault") },
  { "**/cred_state.json", C3_KIND_DENY, N_ ("the credential vault's state") },
  { "**/.c3/vault_backup.json", C3_KIND_DENY, N_ ("the credential vault's backup") },
  { "~/.local/share/keyrings/**", C3_KIND_DENY, N_ ("the keyring's files") },
  { "~/.local/share/kwalletd/**", C3_KIND_DENY, N_ ("KWallet's files") },
  { "~/.c3/{audit,requests,run}/**", C3_KIND_READ_ONLY, N_ ("c3's audit log, approvals and sockets") },
  { NULL },
};

static const char *const mode_names[] = { "deny", "confirm", "allow" };

static char *
shortest_spelling (const char *glob)
{
  g_autofree char *text = g_strdelimit (g_strstrip (c3_fold (glob)), "\\", '/');
  gsize length = strlen (text);
  length -= g_str_has_suffix (text, "/**") ? 3 : g_str_has_suffix (text, "/") ? 1 : 0;
  text[length] = '\0';
  return g_strdup (g_str_has_prefix (text, "**/") ? text + 3 : text);
}

const C3Builtin *
c3_builtin_find (const C3Builtin *tier, const char *name)
{
  g_autofree char *wanted = shortest_spelling (name);
  for (; tier->glob != NULL; tier++)
    {
      g_autofree char *spelling = shortest_spelling (tier->glob);
      if (strcmp (spelling, wanted) == 0)
        return tier;
    }
  return NULL;
}

const char *
c3_mode_name (C3Mode mode)
{
  return mode_names[mode];
}

gboolean
c3_mode_parse (const char *name, C3Mode *mode)
{
  const int index = c3_text_index (name, mode_names, G_N_ELEMENTS (mode_names));
  if (index >= 0)
    *mode = index;
  return index >= 0;
}

const char *
c3_attestation_explain (C3Attestation state)
{
  static const char *const texts[] = {
    [C3_ATTESTATION_NO_KEYRING] =
        N_ ("No keyring can be reached. Over SSH, start one in your login session with "
            "`gnome-keyring-daemon --unlock`, which reads its password from standard input."),
    [C3_ATTESTATION_LOCKED] =
        N_ ("The keyring is locked. Unlock it on the desktop, or over SSH with "
            "`gnome-keyring-daemon --replace --unlock`, which reads its password from "
            "standard input. KeePassXC also counts as locked while it is set to confirm "
            "each password that a client retrieves."),
    [C3_ATTESTATION_SLOW] =
        N_ ("The keyring did not answer in time. If that lasts, end its process and start "
            "it again, also over SSH, with `gnome-keyring-daemon --unlock`, which reads "
            "its password from standard input."),
    [C3_ATTESTATION_FAILED] = N_ ("The keyring could not be used. Check that the program c3-keyring is "
                                  "installed beside c3, and run `c3 doctor`."),
    [C3_ATTESTATION_MISSING] =
        N_ ("The keyring holds no attestation for it; only `c3 access builtin disable` makes one."),
    [C3_ATTESTATION_EXPIRED] =
        N_ ("Its attestation has expired; only `c3 access builtin disable` renews it."),
    [C3_ATTESTATION_VALID] = NULL,
  };
  return texts[state];
}

const char *
c3_attestation_name (C3Attestation state)
{
  static const char *const names[] = {
    [C3_ATTESTATION_NO_KEYRING] = "absent", [C3_ATTESTATION_LOCKED] = "locked",
    [C3_ATTESTATION_SLOW] = "slow",         [C3_ATTESTATION_FAILED] = "failed",
    [C3_ATTESTATION_MISSING] = "missing",   [C3_ATTESTATION_EXPIRED] = "expired",
    [C3_ATTESTATION_VALID] = "valid",
  };
  return names[state];
}
