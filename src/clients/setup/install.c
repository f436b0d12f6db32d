#include "clients/setup/install.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "base/replace.h"
#include "clients/setup/codex-trust.h"
#include "clients/setup/plugin.h"

#include <string.h>
#include <unistd.h>

#define LOCK_WAIT_MS 5000

typedef struct
{
  const C3Registration *registration;
  const char *program; /* NULL: it is being removed. */
  GPtrArray *changed;
  C3JsonDoc *before; /* The hooks, as the last edit found and left them. */
  C3JsonDoc *after;
} Job;

static void
clear_job (Job *self)
{
  g_clear_pointer (&self->before, c3_json_doc_free);
  g_clear_pointer (&self->after, c3_json_doc_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, clear_job)

/* A user's settings are where people put their API keys later. */
static mode_t
new_mode (const C3Registration *registration)
{
  return registration->level == C3_LEVEL_USER ? 0600 : 0644;
}

static gboolean
note_change (const Job *job, const char *file)
{
  c3_registration_forget (job->registration);
  g_ptr_array_add (job->changed, g_strdup (file));
  return TRUE;
}

static C3JsonDoc *
copy_doc (const Job *job, const C3JsonDoc *doc)
{
  const char *text = c3_json_doc_get_text (doc);
  return c3_json_doc_new (text, strlen (text), job->registration->setup->syntax, NULL);
}

static gboolean
edit_entries (C3JsonDoc *doc, gpointer data, GError **error)
{
  Job *job = data;
  clear_job (job);
  job->before = copy_doc (job, doc);
  const gboolean is_done = job->program != NULL ? c3_entries_add (job->registration, doc, job->program, error)
                                                : c3_entries_remove (job->registration, doc, error);
  job->after = copy_doc (job, doc);
  if (!is_done)
    g_prefix_error (error, "%s, ", job->registration->file);
  return is_done;
}

static gboolean
edit_plugin_list (C3JsonDoc *doc, gpointer data, GError **error)
{
  const Job *job = data;
  return c3_plugin_set_listed (job->registration, doc, job->program != NULL, error);
}

static gboolean
edit_json (Job *job, const char *file, C3JsonEdit edit, GError **error)
{
  edit.data = job;
  edit.limit = C3_SETTINGS_MAX_SIZE;
  edit.new_mode = new_mode (job->registration);
  edit.accepts_blank = TRUE;
  gboolean changed = FALSE;
  return c3_json_file_edit (file, &edit, &changed, error) && (!changed || note_change (job, file));
}

/* Failing to is harmless, as the file says nothing. */
static void
remove_if_empty (const Job *job)
{
  g_autoptr (GString) rest = g_string_new (NULL);
  for (const char *at = c3_json_doc_get_text (job->after); *at != '\0'; at++)
    if (!g_ascii_isspace (*at))
      g_string_append_c (rest, *at);
  if ((strcmp (rest->str, "{}") == 0 || strcmp (rest->str, "{\"version\":1}") == 0)
      && !g_file_test (job->registration->file, G_FILE_TEST_IS_SYMLINK))
    unlink (job->registration->file);
}

static gboolean
update_trust (const Job *job, GError **error)
{
  g_autofree char *file = c3_registration_path (job->registration, C3_LEVEL_USER, C3_CODEX_CONFIG);
  g_autofree char *folder = g_path_get_dirname (file);
  if (job->program == NULL && !g_file_test (file, G_FILE_TEST_EXISTS))
    return TRUE;
  g_auto (C3Fd) lock =
      c3_folder_make (folder, 0700, error) ? c3_lock_folder (folder, LOCK_WAIT_MS, error) : -1;
  g_autoptr (C3Toml) config = lock >= 0 ? c3_toml_load (file, C3_SETTINGS_MAX_SIZE, error) : NULL;
  if (config == NULL)
    return FALSE;

  g_autofree char *before = g_strdup (c3_toml_get_text (config));
  if (!c3_codex_trust_update (job->registration, config, job->before, job->after, error))
    {
      g_prefix_error (error, "%s, ", file);
      return FALSE;
    }
  const char *text = c3_toml_get_text (config);
  return strcmp (before, text) == 0
         || (c3_file_replace (file, text, strlen (text), 0600, error) && note_change (job, file));
}

static gboolean
needs_trust (const C3Registration *registration)
{
  return registration->setup->trust == C3_TRUST_CODEX && registration->level != C3_LEVEL_SYSTEM;
}

static gboolean
update_settings (Job *job, GError **error)
{
  const C3Registration *registration = job->registration;
  const guint n_changed = job->changed->len;
  if (!edit_json (job, registration->file,
                  (C3JsonEdit){ edit_entries, .syntax = registration->setup->syntax }, error))
    return FALSE;
  const gboolean has_changed = job->changed->len > n_changed;
  if (job->program == NULL && has_changed && registration->setup->holds_only_hooks)
    remove_if_empty (job);
  return !needs_trust (registration) || (job->program == NULL && !has_changed) || update_trust (job, error);
}

static gboolean
update_plugin_file (const Job *job, GError **error)
{
  const char *file = job->registration->file;
  g_autoptr (GError) cause = NULL;
  g_autoptr (GString) present = c3_file_read (file, C3_SETTINGS_MAX_SIZE, &cause);
  if (present == NULL && !g_error_matches (cause, C3_ERROR, C3_ERROR_NOT_FOUND))
    return c3_fail (error, C3_ERROR_FAILED, "%s", cause->message);
  g_autofree char *program = present != NULL ? c3_plugin_find_program (present->str) : NULL;
  if (job->program == NULL)
    return program == NULL
           || (unlink (file) == 0 ? note_change (job, file)
                                  : c3_fail_errno (error, _ ("Cannot remove %s"), file));
  if (present != NULL && program == NULL)
    return c3_fail (error, C3_ERROR_INVALID, _ ("%s exists and is not c3's plugin; rename that file"), file);

  g_autofree char *text = c3_plugin_print (job->program);
  g_autofree char *folder = g_path_get_dirname (file);
  return (present != NULL && strcmp (present->str, text) == 0)
         || (c3_folder_make (folder, 0755, error) && c3_file_replace (file, text, strlen (text), 0644, error)
             && note_change (job, file));
}

static gboolean
update (const C3Registration *registration, const char *program, GPtrArray *changed, GError **error)
{
  g_auto (Job) job = { registration, program, changed };
  if (registration->setup->layout != C3_LAYOUT_PLUGIN)
    return update_settings (&job, error);
  g_autofree char *config = c3_registration_path (registration, C3_LEVEL_SYSTEM, C3_OPENCODE_CONFIG);
  return update_plugin_file (&job, error)
         && (registration->level != C3_LEVEL_SYSTEM
             || edit_json (&job, config, (C3JsonEdit){ edit_plugin_list, .syntax = C3_JSON_WITH_COMMENTS },
                           error));
}

gboolean
c3_registration_install (const C3Registration *self, const char *program, GPtrArray *changed, GError **error)
{
  return update (self, program, changed, error);
}

gboolean
c3_registration_uninstall (const C3Registration *self, GPtrArray *changed, GError **error)
{
  return update (self, NULL, changed, error);
}

const char *
c3_registration_describe_granted_trust (const C3Registration *self)
{
  if (!needs_trust (self) || self->level != C3_LEVEL_PROJECT)
    return NULL;
  g_autofree char *file = c3_registration_path (self, C3_LEVEL_USER, C3_CODEX_CONFIG);
  const C3Toml *config = c3_registration_peek_toml (self, file, NULL);
  return config != NULL && c3_codex_has_project_from_c3 (self, config)
             ? _ ("c3 has marked this project as trusted in Codex, because Codex reads hooks only in trusted "
                  "projects.")
             : NULL;
}

static void
clear_fragment (C3Fragment *self)
{
  g_free (self->file);
  g_free (self->content);
}

GArray *
c3_registration_print (const C3Registration *self, const char *program)
{
  GArray *fragments = g_array_new (FALSE, FALSE, sizeof (C3Fragment));
  g_array_set_clear_func (fragments, (GDestroyNotify) clear_fragment);
  const gboolean is_plugin = self->setup->layout == C3_LAYOUT_PLUGIN;
  const C3Fragment hooks = { g_strdup (self->file),
                             is_plugin ? c3_plugin_print (program) : c3_entries_print (self, program) };
  g_array_append_val (fragments, hooks);

  g_autoptr (C3JsonDoc) blank = c3_json_doc_new ("{}\n", 3, C3_JSON_STRICT, NULL);
  if (is_plugin && self->level == C3_LEVEL_SYSTEM)
    {
      c3_plugin_set_listed (self, blank, TRUE, NULL);
      const C3Fragment list = { c3_registration_path (self, self->level, C3_OPENCODE_CONFIG),
                                g_strdup (c3_json_doc_get_text (blank)) };
      g_array_append_val (fragments, list);
    }
  if (needs_trust (self))
    {
      /* Trust goes by an entry's place, so entries that are in place are vouched for where they are. */
      g_autoptr (C3JsonDoc) present =
          c3_json_doc_load (self->file, C3_SETTINGS_MAX_SIZE, C3_JSON_STRICT, NULL);
      if (present == NULL || !c3_entries_add (self, present, program, NULL))
        {
          c3_json_doc_free (present);
          present = c3_json_doc_new (hooks.content, strlen (hooks.content), C3_JSON_STRICT, NULL);
        }
      g_autoptr (C3Toml) config = c3_toml_new ("", 0, NULL);
      c3_codex_trust_update (self, config, blank, present, NULL);
      const C3Fragment trust = { c3_registration_path (self, C3_LEVEL_USER, C3_CODEX_CONFIG),
                                 g_strdup (c3_toml_get_text (config)) };
      g_array_append_val (fragments, trust);
    }
  return fragments;
}
