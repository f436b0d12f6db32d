#include "secrets/known.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/scan.h"
#include "secrets/commonplace.h"
#include "secrets/detect.h"
#include "secrets/formats/settings.h"
#include "secrets/lists.h"
#include "secrets/load.h"
#include "secrets/words.h"

#include <string.h>

/* A file of no known format that is larger, or one of so many, holds data or code rather than credentials. */
#define MAX_GUESSED_SIZE (64 * C3_KIB)
#define MAX_GUESSED_FILES 256
/* The first line of an OpenSSH key only names its format and cipher. */
#define OPENSSH_HEADER "b3BlbnNzaC1rZXktdjEAAAAA"

static const char *const skipped_folders[] = {
  ".cache",      ".git",       ".gradle",      ".hg",
  ".mypy_cache", ".next",      ".nuxt",        ".pnpm-store",
  ".svn",        ".terraform", ".tox",         ".venv",
  ".yarn",       "Pods",       "__pycache__",  "bower_components",
  "build",       "dist",       "node_modules", "site-packages",
  "target",      "vendor",     "venv",         NULL,
};

typedef struct
{
  C3Policy *policy;
  GArray *secrets;
  GPtrArray *problems;
  GHashTable *seen;    /* Resolved paths. */
  const char *project; /* NULL where it would take in all of home. */
  guint n_guessed;
} Gatherer;

/* Takes @sentence. */
static void
complain (const Gatherer *self, char *sentence)
{
  if (self->problems != NULL)
    g_ptr_array_add (self->problems, sentence);
  else
    g_free (sentence);
}

static void
add (const Gatherer *self, const C3Secret *secret)
{
  if (!c3_secret_is_commonplace (secret))
    c3_secrets_add (self->secrets, secret);
}

/* For a value that has no key. */
static void
add_at_line (const Gatherer *self, const char *file, guint line, const char *start, gsize length)
{
  g_autofree char *key = g_strdup_printf (C3_KEYLESS_PREFIX "%u", line);
  g_autofree char *value = g_strstrip (g_strndup (start, length));
  g_autofree char *stand_in = c3_stand_in_new (file, key, value);
  add (self, &(C3Secret){ (char *) file, key, value, stand_in });
}

static gboolean
add_document (const Gatherer *self, const char *file, const GString *text, C3MaskKind format, GError **error)
{
  g_autoptr (C3Document) document = c3_document_from_text (self->policy, text, file, format, error);
  for (guint i = 0; document != NULL && i < document->secrets->len; i++)
    add (self, &g_array_index (document->secrets, C3Secret, i));
  return document != NULL;
}

/* Takes the lines between the first and the last of each private key. */
static gboolean
add_keys (const Gatherer *self, const char *file, const GString *text)
{
  g_auto (GStrv) lines = g_strsplit (text->str, "\n", -1);
  gboolean has_key = FALSE;
  for (guint i = 0; lines[i] != NULL; i++)
    {
      if (!g_str_has_prefix (lines[i], "-----BEGIN ") || strstr (lines[i], "PRIVATE KEY") == NULL)
        continue;
      g_autoptr (GString) body = g_string_new (NULL);
      const guint line = i + 1;
      for (; lines[i + 1] != NULL && !g_str_has_prefix (lines[i + 1], "-----"); i++)
        if (strchr (lines[i + 1], ':') == NULL && !g_str_has_prefix (lines[i + 1], OPENSSH_HEADER))
          g_string_append_printf (body, "%s\n", lines[i + 1]);
      add_at_line (self, file, line, body->str, body->len);
      has_key = TRUE;
    }
  return has_key;
}

static void
add_suspects (const Gatherer *self, const char *file, const GString *text)
{
  g_autoptr (GArray) suspects = c3_detect (text, NULL);
  for (guint i = 0; suspects != NULL && i < suspects->len; i++)
    {
      const C3Suspect *suspect = &g_array_index (suspects, C3Suspect, i);
      add_at_line (self, file, suspect->line, text->str + suspect->start, suspect->end - suspect->start);
    }
}

static gboolean
is_one_line (const GString *text, const char *ends)
{
  const gsize length = strcspn (text->str, ends);
  return length + strspn (text->str + length, " \r\n") == text->len;
}

/* A preset's copy shows the other values of its file, so those are no secrets. */
static void
add_guessed (const Gatherer *self, const char *file, const GString *text, gboolean has_preset)
{
  const C3MaskKind format = has_preset ? C3_MASK_NONE : c3_mask_guess_format (file, C3_MASK_NONE);
  if (format != C3_MASK_NONE && add_document (self, file, text, format, NULL))
    return;
  if (!has_preset && is_one_line (text, "\r\n"))
    add_at_line (self, file, 1, text->str, text->len);
  add_suspects (self, file, text);
}

static void
read_known_format (const Gatherer *self, const C3Names *names, C3MaskKind format)
{
  /* To open a pipe would already disturb the program that serves it. */
  if (names->type == C3_FILE_SPECIAL)
    {
      complain (self, g_strdup_printf (_ ("%s is not a regular file"), names->real));
      return;
    }
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = c3_secret_file_read (names->real, C3_DOCUMENT_MAX_SIZE, &error);
  if (text == NULL || !add_document (self, names->real, text, format, &error))
    complain (self, g_strdup (error->message));
}

/* Unless its name says otherwise, as those of secrets.py and wp-config.php do. */
static gboolean
is_code_or_data (const char *file)
{
  const char *name = strrchr (file, '/') + 1;
  const char *dot = strrchr (name, '.');
  return dot != NULL && c3_list_has (c3_list_bulk_extensions, dot + 1) && strcasestr (name, "config") == NULL
         && strcasestr (name, "settings") == NULL && !c3_key_sounds_secret (name);
}

/* Of a builtin's files only keys and lone tokens are taken, as the others are histories and databases. */
static void
read_unknown_format (Gatherer *self, const char *file, const C3Decision *decision)
{
  const gboolean is_builtin = decision->scope == C3_SCOPE_BUILTIN;
  if (decision->mask.kind == C3_MASK_NONE && is_code_or_data (file))
    return;
  if (!is_builtin && self->n_guessed++ >= MAX_GUESSED_FILES)
    {
      if (self->n_guessed == MAX_GUESSED_FILES + 1)
        complain (self, g_strdup_printf (_ ("Only the first %d protected files of no known format were read"),
                                         MAX_GUESSED_FILES));
      return;
    }
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = c3_secret_file_read (file, MAX_GUESSED_SIZE, &error);
  if (text == NULL && !g_error_matches (error, C3_ERROR, C3_ERROR_LIMIT))
    complain (self, g_strdup (error->message));
  if (text == NULL || !g_utf8_validate_len (text->str, text->len, NULL))
    return;
  g_string_erase (text, 0, (gssize) c3_bom_length (text->str));
  if (add_keys (self, file, text))
    return;
  if (!is_builtin)
    add_guessed (self, file, text, decision->mask.kind != C3_MASK_NONE);
  else if (is_one_line (text, " \r\n") && c3_looks_like_token (text->str))
    add_at_line (self, file, 1, text->str, text->len);
}

static C3WalkStep
take (const C3Found *found, gpointer data)
{
  Gatherer *self = data;
  const C3Decision *decision = found->decision;
  const C3Names *names = found->names;
  if (decision->cause != C3_CAUSE_RULE || decision->scope == C3_SCOPE_ABSOLUTE)
    return C3_WALK_PRUNE;

  const C3MaskKind kind = decision->mask.kind;
  const gboolean has_format = kind != C3_MASK_NONE && !c3_mask_is_preset (kind);
  if (names->type == C3_FILE_FOLDER)
    {
      const gboolean is_in_project =
          self->project != NULL && c3_path_below (self->project, names->entry) != NULL;
      /* A folder that a rule denies as a whole may be huge, as a browser's profile is. One in ~/.ssh is not.
       */
      const gboolean is_small =
          decision->scope == C3_SCOPE_BUILTIN && g_str_has_suffix (decision->rule, "/*");
      return is_in_project || has_format || is_small ? C3_WALK_CONTINUE : C3_WALK_PRUNE;
    }
  if (names->type == C3_FILE_MISSING || !g_hash_table_add (self->seen, g_strdup (names->real)))
    return C3_WALK_CONTINUE;
  if (has_format)
    read_known_format (self, names, kind);
  else if (names->type == C3_FILE_REGULAR)
    read_unknown_format (self, names->real, decision);
  return C3_WALK_CONTINUE;
}

static gboolean
is_skipped (const C3Entry *folder, gpointer data G_GNUC_UNUSED)
{
  return g_strv_contains (skipped_folders, folder->name);
}

void
c3_secrets_gather (C3Policy *policy, GArray *secrets, GPtrArray *problems)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const char *project = c3_policy_get_project (policy)->path;
  const char *home = c3_view_get_home (c3_policy_get_view (policy))->real;
  Gatherer self = { policy, secrets, problems, seen, c3_path_below (project, home) == NULL ? project : NULL };
  const C3Config *corrupt = c3_policy_find_corrupt (policy);
  if (corrupt != NULL)
    complain (&self, g_strdup_printf (_ ("%s is corrupt, so c3 cannot tell which files are protected"),
                                      corrupt->file));

  const C3Scan scan = { C3_OP_READ, take, is_skipped, &self, g_get_monotonic_time () + C3_WALK_BUDGET_US };
  g_autoptr (GError) error = NULL;
  if (!c3_policy_scan_named_places (policy, &scan, &error))
    complain (&self, g_strdup (error->message));
  g_clear_error (&error);
  if (self.project != NULL && !c3_policy_scan (policy, &scan, project, &error))
    complain (&self, g_strdup (error->message));
}

void
c3_secrets_gather_variables (GArray *secrets)
{
  g_auto (GStrv) names = g_listenv ();
  for (char **name = names; *name != NULL; name++)
    {
      /* A path, as in PWD or SSH_AUTH_SOCK, may have a random part. */
      const char *value = g_getenv (*name);
      if (value == NULL || value[0] == '/' || !c3_looks_like_token (value) || !c3_key_sounds_secret (*name)
          || c3_secrets_have_value (secrets, value))
        continue;
      g_autofree char *stand_in = c3_stand_in_new (NULL, *name, value);
      c3_secrets_add (secrets, &(C3Secret){ NULL, *name, (char *) value, stand_in });
    }
}
