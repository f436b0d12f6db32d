#include "mcp/tools/label.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/json.h"
#include "base/lock.h"
#include "base/path.h"
#include "base/replace.h"
#include "policy/labels.h"

#include <errno.h>
#include <unistd.h>

/* Tier 0 keeps agents from writing there. */
#define FOLDER C3_STATE_FOLDER "/run/labels"
#define FORMAT_VERSION 1
#define MAX_FILE_SIZE (64 * C3_KIB)
#define LOCK_WAIT_MS 2000
/* The time of last use is saved at most this often. */
#define USE_GRAIN_S 60

const char *
c3_taint_describe (C3Taint taint)
{
  static const char *const words[] = {
    [C3_TAINT_NONE] = "public",
    [C3_TAINT_PRIVATE] = "private",
    [C3_TAINT_UNTRUSTED] = "public, untrusted",
    [C3_TAINT_BOTH] = "private, untrusted",
  };
  return words[taint];
}

void
c3_taint_add_to_json (C3Taint taint, GString *out)
{
  c3_json_add_string (out, "class", c3_taint_describe (taint & C3_TAINT_PRIVATE));
  c3_json_add_boolean (out, "untrusted", (taint & C3_TAINT_UNTRUSTED) != 0);
}

C3Taint
c3_taint_of_file (C3Policy *policy, const char *path)
{
  C3Taint taint = C3_TAINT_NONE;
  for (C3Label label = 0; label < C3_N_LABELS; label++)
    taint |= c3_policy_has_label (policy, path, label) ? 1 << label : 0;
  return taint;
}

C3Taint
c3_taint_of_names (C3Policy *policy, const C3Names *names)
{
  return c3_taint_of_file (policy, names->real)
         | (strcmp (names->absolute, names->real) != 0 ? c3_taint_of_file (policy, names->absolute) : 0);
}

static C3Taint
taint_of_config (const C3Config *config)
{
  C3Taint taint = C3_TAINT_NONE;
  for (C3Label label = 0; label < C3_N_LABELS; label++)
    taint |= config->labels[label] != NULL && config->labels[label]->len > 0 ? 1 << label : 0;
  return taint;
}

C3Taint
c3_taint_of_any_file (C3Policy *policy)
{
  C3Taint taint = C3_TAINT_NONE;
  g_autoptr (GArray) sources = c3_policy_list_sources (policy, NULL);
  for (guint i = 0; i < sources->len; i++)
    taint |= taint_of_config (g_array_index (sources, C3Source, i).config);

  g_autoptr (GPtrArray) nested = c3_policy_list_roots_below (policy, c3_policy_get_project (policy)->path);
  for (guint i = 0; i < nested->len; i++)
    {
      const GPtrArray *configs = ((const C3Root *) nested->pdata[i])->configs;
      for (guint j = 0; j < configs->len; j++)
        taint |= taint_of_config (configs->pdata[j]);
    }
  return taint;
}

static char *
find_folder (C3Policy *policy)
{
  return c3_path_join (c3_view_get_home (c3_policy_get_view (policy))->real, FOLDER);
}

static char *
find_file (const char *folder, const C3Root *root)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, root->path, -1);
  return g_strconcat (folder, "/", digest, ".json", NULL);
}

typedef struct
{
  C3Taint taint;
  gint64 idle_s; /* Below 0 after the clock was set back, which shortens nothing. */
} Stored;

static gboolean
load (const char *file, Stored *stored, GError **error)
{
  *stored = (Stored){ C3_TAINT_NONE };
  g_autoptr (GError) cause = NULL;
  g_autoptr (GString) text = c3_file_read (file, MAX_FILE_SIZE, &cause);
  if (g_error_matches (cause, C3_ERROR, C3_ERROR_NOT_FOUND))
    return TRUE;

  g_autoptr (JsonNode) root = text != NULL ? c3_json_parse (text, C3_JSON_STRICT, NULL) : NULL;
  const gint64 version = c3_json_integer (c3_json_member (root, "version"), 0);
  const gint64 used_at = c3_json_integer (c3_json_member (root, "used_at"), -1);
  const char *class = c3_json_member_string (root, "class");
  JsonNode *untrusted = c3_json_member (root, "untrusted");
  if (version != FORMAT_VERSION || used_at < 0 || class == NULL || !c3_json_is_boolean (untrusted))
    return c3_fail (error, C3_ERROR_INVALID,
                    version > FORMAT_VERSION
                        ? _ ("%s was written by a newer c3, so the project's label counts as private and "
                             "untrusted until the user runs `c3 mcp reset`.")
                        : _ ("%s cannot be read, so the project's label counts as private and untrusted "
                             "until the user runs `c3 mcp reset`."),
                    file);

  const gint64 idle_s = c3_clock_now () - used_at;
  if (idle_s < C3_LABEL_IDLE_S)
    *stored = (Stored){ (strcmp (class, "public") != 0 ? C3_TAINT_PRIVATE : 0)
                            | (c3_json_boolean (untrusted, TRUE) ? C3_TAINT_UNTRUSTED : 0),
                        idle_s };
  return TRUE;
}

/* Several servers may serve one project, so it reads again under the lock. */
static gboolean
join (const char *folder, const C3Root *root, C3Taint taint, GError **error)
{
  g_auto (C3Fd) lock =
      c3_folder_make (folder, 0700, error) ? c3_lock_folder (folder, LOCK_WAIT_MS, error) : -1;
  if (lock < 0)
    return FALSE;
  g_autofree char *file = find_file (folder, root);
  Stored stored;
  if (!load (file, &stored, NULL))
    stored.taint = C3_TAINT_BOTH;
  if ((stored.taint | taint) == C3_TAINT_NONE)
    return TRUE;

  g_autoptr (GString) text = g_string_new (NULL);
  c3_json_begin_object (text, NULL);
  c3_json_add_integer (text, "version", FORMAT_VERSION);
  c3_json_add_string (text, "project", root->path);
  c3_taint_add_to_json (stored.taint | taint, text);
  c3_json_add_integer (text, "used_at", c3_clock_now ());
  c3_json_end_object (text);
  g_string_append_c (text, '\n');
  return c3_file_replace (file, text->str, text->len, 0600, error);
}

C3Taint
c3_label_use (C3Policy *policy, GError **error)
{
  g_autofree char *folder = find_folder (policy);
  C3Taint taint = C3_TAINT_NONE;
  for (const C3Root *root = c3_policy_get_project (policy); root != NULL; root = root->parent)
    {
      g_autofree char *file = find_file (folder, root);
      Stored stored;
      if (!load (file, &stored, error))
        return C3_TAINT_BOTH;
      if (stored.idle_s >= USE_GRAIN_S)
        join (folder, root, C3_TAINT_NONE, NULL);
      taint |= stored.taint;
    }
  return taint;
}

gboolean
c3_label_raise (C3Policy *policy, C3Taint taint, GError **error)
{
  const C3Root *project = c3_policy_get_project (policy);
  g_autofree char *folder = find_folder (policy);
  g_autofree char *file = find_file (folder, project);
  Stored stored;
  return (load (file, &stored, NULL) && (taint & ~stored.taint) == 0) || join (folder, project, taint, error);
}

gboolean
c3_label_reset (C3Policy *policy, GError **error)
{
  g_autofree char *folder = find_folder (policy);
  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    return TRUE;
  g_auto (C3Fd) lock = c3_lock_folder (folder, LOCK_WAIT_MS, error);
  for (const C3Root *root = c3_policy_get_project (policy); lock >= 0 && root != NULL; root = root->parent)
    {
      g_autofree char *file = find_file (folder, root);
      if (unlink (file) != 0 && errno != ENOENT)
        return c3_fail_errno (error, _ ("Cannot delete %s"), file);
    }
  return lock >= 0;
}
