#include "git/keys.h"

#include "git/config-syntax.h"

#include <string.h>

/* clang-format off */
static const char *const code_keys[] = {
  "alias.*", "filter.*", "hook.*", "include.*", "includeif.*", "pager.*",
  "core.alternaterefscommand", "core.askpass", "core.editor", "core.fsmonitor", "core.gitproxy",
  "core.hookspath", "core.pager", "core.sshcommand",
  "credential.*helper", "diff.*.command", "diff.*.textconv", "diff.external", "merge.*.driver",
  "gc.recentobjectshook", "gpg.*program", "gpg.*defaultkeycommand", "imap.tunnel", "init.templatedir",
  "interactive.difffilter", "sequence.editor", "tar.*.command", "trailer.*.cmd", "trailer.*.command",
  "remote.*.receivepack", "remote.*.uploadpack", "remote.*.vcs", "uploadpack.packobjectshook",
  "browser.*", "difftool.*.cmd", "difftool.*.path", "guitool.*", "instaweb.*", "man.*", "mergetool.*.cmd",
  "mergetool.*.path", "web.browser", "sendemail.*cmd", "sendemail.*smtpserver",
  "lfs.customtransfer.*", "lfs.extension.*", "lfs.*standalonetransferagent",
  "protocol.allow", "protocol.ext.allow", /* They let a URL be a command. */
};
/* clang-format on */

gboolean
c3_git_key_runs_code (const char *key)
{
  g_autofree char *lower = g_ascii_strdown (key, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (code_keys); i++)
    if (lower[0] == code_keys[i][0] && g_pattern_match_simple (code_keys[i], lower))
      return TRUE;
  return FALSE;
}

typedef struct
{
  gboolean is_submodule;
  GString *found;
} CodeList;

static gboolean
runs_code (const CodeList *self, const char *key, const char *value)
{
  /* A checkout into another folder could replace a shell's start-up file. */
  if (strcmp (key, "core.worktree") == 0)
    return !self->is_submodule;
  return c3_git_key_runs_code (key)
         || (value != NULL && strchr (value, '!') != NULL
             && g_pattern_match_simple ("submodule.*.update", key));
}

static gboolean
add_if_code (const char *key, const char *value, gpointer data)
{
  const CodeList *self = data;
  if (!runs_code (self, key, value))
    return TRUE;
  g_string_append_printf (self->found, "%s%s%s", key, value != NULL ? "\n" : "", value != NULL ? value : "");
  g_string_append_c (self->found, '\0');
  return TRUE;
}

gboolean
c3_git_config_runs_same_code (const GString *before, const GString *after, gboolean is_submodule)
{
  g_autoptr (GString) old_code = g_string_new (NULL);
  g_autoptr (GString) new_code = g_string_new (NULL);
  return c3_git_config_parse (before, add_if_code, &(CodeList){ is_submodule, old_code })
         && c3_git_config_parse (after, add_if_code, &(CodeList){ is_submodule, new_code })
         && g_string_equal (old_code, new_code);
}

static gboolean
add_key (const char *key, const char *value, gpointer keys)
{
  if (value == NULL || *value != '\0')
    g_hash_table_add (keys, g_strdup (key));
  return TRUE;
}

static gboolean
add_valid_key (const char *key, const char *value, gpointer keys)
{
  return (strcmp (key, "core.repositoryformatversion") != 0
          || (value != NULL && g_ascii_string_to_unsigned (value, 10, 0, 1, NULL, NULL)))
         && add_key (key, value, keys);
}

gboolean
c3_git_config_keeps_identity (const GString *before, const GString *after)
{
  g_autoptr (GHashTable) old_keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) new_keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) sections = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (!c3_git_config_parse (before, add_key, old_keys)
      || !c3_git_config_parse (after, add_valid_key, new_keys))
    return FALSE;

  GHashTableIter iter;
  g_hash_table_iter_init (&iter, new_keys);
  for (gpointer key; g_hash_table_iter_next (&iter, &key, NULL);)
    if (!g_hash_table_remove (old_keys, key) && strchr (key, '.') == NULL)
      return FALSE;
  g_hash_table_iter_init (&iter, old_keys);
  for (char *key; g_hash_table_iter_next (&iter, (gpointer *) &key, NULL);)
    if (g_str_has_prefix (key, "user.") || g_str_has_prefix (key, "remote.")
        || g_str_has_prefix (key, "core.") || g_str_has_prefix (key, "extensions."))
      g_hash_table_add (sections, g_strndup (key, strrchr (key, '.') - key));
  return g_hash_table_size (sections) <= 1
         && !g_hash_table_contains (old_keys, "core.repositoryformatversion");
}
