#include "redaction/harness.h"

#include "secrets/known.h"
#include "secrets/presets.h"
#include "secrets/scan.h"

struct C3HarnessStream
{
  C3HarnessWrite write;
  void *data;
  GString *out;
  GString *reports;
  C3Redactor *redactor;
  C3Redaction *redaction;
};

static void
note (const C3Secret *secret, guint64 offset, gpointer reports)
{
  g_string_append_printf (reports, "%s@%" G_GUINT64_FORMAT " ", secret->stand_in, offset);
}

C3HarnessStream *
c3_harness_stream_new (const char *const *values, C3HarnessWrite write, void *data)
{
  g_autoptr (GArray) secrets = c3_secrets_new ();
  for (guint i = 0; values[i] != NULL; i++)
    {
      g_autofree char *stand_in = g_strdup_printf ("<%u>", i);
      c3_secrets_add (secrets, &(C3Secret){ NULL, stand_in, (char *) values[i], stand_in });
    }
  C3HarnessStream *self = g_new (C3HarnessStream, 1);
  *self =
      (C3HarnessStream){ write, data, g_string_new (NULL), g_string_new (NULL), c3_redactor_new (secrets) };
  self->redaction = c3_redaction_new (self->redactor, note, self->reports);
  return self;
}

static void
drain (C3HarnessStream *self)
{
  self->write (self->out->str, self->out->len, self->data);
  g_string_truncate (self->out, 0);
}

void
c3_harness_stream_feed (C3HarnessStream *self, const char *bytes, size_t length)
{
  c3_redaction_feed (self->redaction, bytes, length, self->out);
  drain (self);
}

void
c3_harness_stream_flush (C3HarnessStream *self)
{
  c3_redaction_flush (self->redaction, self->out);
  drain (self);
}

char *
c3_harness_stream_finish (C3HarnessStream *self)
{
  g_autofree C3HarnessStream *owned = self;
  c3_redaction_finish (self->redaction, self->out);
  drain (self);
  c3_redaction_free (self->redaction);
  c3_redactor_free (self->redactor);
  g_string_free (self->out, TRUE);
  return g_string_free (owned->reports, FALSE);
}

char *
c3_harness_preset (const char *rule, const char *text, size_t length, const char *file)
{
  g_autoptr (JsonNode) entry = json_from_string (rule, NULL);
  const C3Mask mask = c3_mask_read (entry);
  g_autoptr (GString) content = g_string_new_len (text, (gssize) length);
  g_autoptr (GError) error = NULL;
  GString *copy = c3_preset_apply (&mask, content, file, &error);
  g_free (mask.columns);
  return copy != NULL ? g_string_free (copy, FALSE) : g_strconcat ("refused: ", error->message, NULL);
}

static C3Policy *
open_policy (const char *cwd, const char *home)
{
  g_autofree char *system_config = g_build_filename (home, "no-system-config", NULL);
  return c3_policy_new (&(C3PolicyOptions){ .cwd = cwd, .home = home, .system_config = system_config });
}

static char *
end_with_problems (GString *out, const GPtrArray *problems)
{
  for (guint i = 0; i < problems->len; i++)
    g_string_append_printf (out, "problem: %s\n", (const char *) problems->pdata[i]);
  return g_string_free (out, FALSE);
}

char *
c3_harness_gather (const char *cwd, const char *home)
{
  g_autoptr (C3Policy) policy = open_policy (cwd, home);
  g_autoptr (GArray) secrets = c3_secrets_new ();
  g_autoptr (GPtrArray) problems = g_ptr_array_new_with_free_func (g_free);
  c3_secrets_gather (policy, secrets, problems);
  GString *out = g_string_new (NULL);
  for (guint i = 0; i < secrets->len; i++)
    {
      const C3Secret *secret = &g_array_index (secrets, C3Secret, i);
      g_autofree char *file = c3_view_abbreviate (c3_policy_get_view (policy), secret->file);
      g_autofree char *value = g_strescape (secret->value, NULL);
      g_string_append_printf (out, "%s %s=%s\n", file, secret->key, value);
    }
  return end_with_problems (out, problems);
}

char *
c3_harness_scan (const char *cwd, const char *home, const char *const *paths)
{
  g_autoptr (C3Policy) policy = open_policy (cwd, home);
  g_autoptr (GArray) secrets = c3_secrets_new ();
  g_autoptr (GPtrArray) problems = g_ptr_array_new_with_free_func (g_free);
  c3_secrets_gather (policy, secrets, NULL);
  g_autoptr (C3Redactor) redactor = c3_redactor_new (secrets);
  g_autoptr (GArray) leaks = c3_secrets_scan (policy, redactor, paths, problems);
  GString *out = g_string_new (NULL);
  for (guint i = 0; i < leaks->len; i++)
    {
      const C3Leak *leak = &g_array_index (leaks, C3Leak, i);
      g_autofree char *file = c3_view_abbreviate (c3_policy_get_view (policy), leak->file);
      g_autofree char *source = c3_view_abbreviate (c3_policy_get_view (policy), leak->secret->file);
      g_string_append_printf (out, "%s:%" G_GUINT64_FORMAT " %s of %s\n", file, leak->line, leak->secret->key,
                              source);
    }
  return end_with_problems (out, problems);
}
