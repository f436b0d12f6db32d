#include "policy/config/builtins.h"

#include "base/i18n.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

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

static const C3Builtin *
find_spelling (const C3Builtin *table, const char *wanted)
{
  const gsize length = strlen (wanted);
  for (; table->glob != NULL; table++)
    {
      const char *name = table->glob[0] == '*' ? table->glob + strlen ("**/") : table->glob;
      if (g_ascii_strncasecmp (name, wanted, length) == 0
          && (name[length] == '\0' || strcmp (name + length, "/**") == 0))
        return table;
    }
  return NULL;
}

const C3Builtin *
c3_builtin_find (const C3Builtin *tier, const char *name)
{
  g_autofree char *wanted = shortest_spelling (name);
  const C3Builtin *found = find_spelling (tier, wanted);
  /* A glob for a folder, such as "keys/", is no group. */
  const gboolean may_be_group = tier == c3_tier1_builtins && strchr (name, '/') == NULL;
  return found == NULL && may_be_group ? find_spelling (c3_builtin_groups, wanted) : found;
}

gboolean
c3_builtin_includes (const C3Builtin *self, const C3Builtin *builtin)
{
  return self != NULL && builtin != NULL && (self == builtin || self == builtin->group);
}

static int
compare_to_place (const void *name, const void *place)
{
  return g_ascii_strcasecmp (name, ((const C3BuiltinPlace *) place)->name);
}

const C3BuiltinPlace *
c3_builtin_place_find_child (const C3BuiltinPlace *self, const char *name)
{
  return self != NULL ? bsearch (name, &c3_builtin_places[self->first_child], self->n_children, sizeof *self,
                                 compare_to_place)
                      : NULL;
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
        N_ ("No keyring can be reached. Over SSH, install gnome-keyring and dbus-user-session, log in "
            "again, and run `gnome-keyring-daemon --replace --unlock`, which reads its password from "
            "standard input."),
    [C3_ATTESTATION_LOCKED] =
        N_ ("The keyring is locked. Unlock it on the desktop, or over SSH with "
            "`gnome-keyring-daemon --replace --unlock`, which reads its password from "
            "standard input. KeePassXC also counts as locked while it is set to confirm "
            "each password that a client retrieves."),
    [C3_ATTESTATION_SLOW] = N_ ("The keyring did not answer in time. If this keeps happening, end the "
                                "keyring's process and start it again with `gnome-keyring-daemon --unlock`, "
                                "which reads its password from standard input and also works over SSH."),
    [C3_ATTESTATION_FAILED] = N_ ("The keyring could not be used. Check that the program c3-keyring is "
                                  "installed beside c3, and run `c3 doctor`."),
    [C3_ATTESTATION_MISSING] = N_ ("The keyring holds no attestation that a person switched this builtin "
                                   "off; only `c3 access builtin disable` makes one."),
    [C3_ATTESTATION_EXPIRED] = N_ ("The attestation that switched this builtin off has expired; only `c3 "
                                   "access builtin disable` renews it."),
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
