#include "gate/preview.h"

#include "base/diff.h"
#include "base/error.h"
#include "base/file.h"

#include <string.h>

#define MAX_FILE_SIZE C3_MIB

static gboolean
is_open (C3Policy *policy, const char *file)
{
  g_autoptr (C3Decision) reading = c3_policy_check (policy, file, C3_OP_READ);
  return c3_decision_is_open (reading);
}

static gboolean
is_edit (const C3CallText *self)
{
  return self->old_text != NULL && *self->old_text != '\0';
}

char *
c3_call_text_apply (const C3CallText *self, const GString *before)
{
  if (self->new_text == NULL || !is_edit (self))
    return g_strdup (self->new_text);
  const char *first =
      before != NULL && strlen (before->str) == before->len ? strstr (before->str, self->old_text) : NULL;
  guint64 growth = 0;
  const gsize old_length = strlen (self->old_text);
  for (const char *at = first; at != NULL && growth <= MAX_FILE_SIZE;
       at = self->replaces_all ? strstr (at + old_length, self->old_text) : NULL)
    growth += strlen (self->new_text);
  if (first == NULL || growth > MAX_FILE_SIZE)
    return NULL;
  g_auto (GStrv) parts = g_strsplit (before->str, self->old_text, self->replaces_all ? -1 : 2);
  return g_strjoinv (self->new_text, parts);
}

static char *
compare (const C3CallText *self, const char *file)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) before = c3_file_read (file, MAX_FILE_SIZE, &error);
  if (g_error_matches (error, C3_ERROR, C3_ERROR_NOT_FOUND))
    before = g_string_new (NULL);
  g_autofree char *after = c3_call_text_apply (self, before);
  /* Clients also take a text that is nearly there, and then only the edit itself can be shown. */
  if (after == NULL)
    return c3_diff (self->old_text, self->new_text);
  return before != NULL && strlen (before->str) == before->len ? c3_diff (before->str, after) : NULL;
}

char *
c3_call_text_preview (const C3CallText *self, C3Policy *policy, const GPtrArray *decisions)
{
  const char *file = NULL;
  for (guint i = 0; i < decisions->len; i++)
    {
      const C3Decision *decision = decisions->pdata[i];
      if (decision->cause == C3_CAUSE_SECRET || decision->cause == C3_CAUSE_CONTENT
          || (c3_decision_changes_file (decision) && !is_open (policy, decision->file)))
        return NULL;
      if (file == NULL && decision->verdict == C3_VERDICT_ASK && c3_decision_changes_file (decision))
        file = decision->file;
    }
  if (self->command != NULL)
    return g_strconcat ("$ ", self->command, NULL);
  return file != NULL && self->new_text != NULL ? compare (self, file) : g_strdup (self->patch);
}
