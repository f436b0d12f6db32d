#include "clients/hook/leaks.h"

#include "base/os/process.h"
#include "base/text.h"
#include "clients/hook/payload.h"
#include "gate/supervisor.h"
#include "secrets/commonplace.h"
#include "secrets/known.h"
#include "secrets/redactor.h"

#include <string.h>

#define MAX_NAMED 5
/* An output that holds a whole secret file must not flood the log. */
#define MAX_RECORDS 100

struct C3Leaks
{
  C3Gate *gate;
  GArray *secrets;
  C3Redactor *redactor; /* Made on first use. */
};

/* The variable alone may be a stale copy. */
gboolean
c3_is_inside_run (void)
{
  return g_getenv (C3_RUN_VARIABLE) != NULL && c3_process_is_confined ();
}

/* The words of a title or a bucket's name also stand in code and in paths, which the agent must see as they
 * are. */
static gboolean
is_sought (const C3Secret *secret, const char *context)
{
  if (!c3_secret_is_ordinary (secret))
    return TRUE;
  g_autofree char *assignment = g_strconcat (secret->key, "=", NULL);
  return context != NULL
         && (strstr (context, assignment) != NULL || strstr (context, secret->stand_in) != NULL);
}

C3Leaks *
c3_leaks_new (C3Gate *gate, const char *context)
{
  C3Leaks *self = g_new (C3Leaks, 1);
  *self = (C3Leaks){ gate, c3_secrets_new () };
  if (c3_is_inside_run ())
    return self;

  g_autoptr (GArray) known = c3_secrets_new ();
  c3_secrets_gather (c3_gate_get_policy (gate), known, NULL);
  c3_secrets_gather_variables (known);
  for (guint i = 0; i < known->len; i++)
    if (is_sought (&g_array_index (known, C3Secret, i), context))
      c3_secrets_add (self->secrets, &g_array_index (known, C3Secret, i));
  return self;
}

void
c3_leaks_free (C3Leaks *self)
{
  if (self == NULL)
    return;
  c3_redactor_free (self->redactor);
  g_array_unref (self->secrets);
  g_free (self);
}

/* The secrets stay in their places, as a caller may still point to them. */
void
c3_leaks_excuse (C3Leaks *self, const char *file)
{
  g_clear_pointer (&self->redactor, c3_redactor_free);
  for (guint i = 0; i < self->secrets->len; i++)
    if (g_strcmp0 (g_array_index (self->secrets, C3Secret, i).file, file) == 0)
      g_array_index (self->secrets, C3Secret, i).value[0] = '\0';
}

static const C3Redactor *
get_redactor (C3Leaks *self)
{
  if (self->redactor == NULL)
    self->redactor = c3_redactor_new (self->secrets);
  return self->redactor;
}

typedef struct
{
  C3Leaks *leaks;
  GPtrArray *found;
  GHashTable *seen;
} Search;

static void
note (const C3Secret *secret, guint64 offset G_GNUC_UNUSED, gpointer data)
{
  const Search *search = data;
  if (g_hash_table_add (search->seen, (gpointer) secret))
    g_ptr_array_add (search->found, (gpointer) secret);
}

static void
search_text (Search *search, const char *text, gsize length)
{
  if (length < C3_REDACT_MIN_LENGTH || search->leaks->secrets->len == 0)
    return;
  g_autoptr (C3Redaction) redaction = c3_redaction_new (get_redactor (search->leaks), note, search);
  c3_redaction_feed (redaction, text, length, NULL);
  c3_redaction_finish (redaction, NULL);
}

static void
search_json (Search *search, JsonNode *node)
{
  const char *text = c3_json_string (node);
  if (text != NULL)
    search_text (search, text, strlen (text));
  for (guint i = 0; i < c3_json_length (node); i++)
    search_json (search, c3_json_element (node, i));
  if (!c3_json_is_object (node))
    return;
  JsonObjectIter members;
  json_object_iter_init_ordered (&members, json_node_get_object (node));
  for (JsonNode *member; json_object_iter_next_ordered (&members, &text, &member);)
    {
      search_text (search, text, strlen (text));
      search_json (search, member);
    }
}

void
c3_leaks_find (C3Leaks *self, const GString *text, GPtrArray *found)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  search_text (&(Search){ self, found, seen }, text->str, text->len);
}

void
c3_leaks_find_in_json (C3Leaks *self, JsonNode *node, GPtrArray *found)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  search_json (&(Search){ self, found, seen }, node);
}

static char *
redact (const char *text, gpointer leaks)
{
  GString *copy = g_string_new (text);
  c3_redact (get_redactor (leaks), copy);
  return g_string_free (copy, FALSE);
}

char *
c3_leaks_redact_json (C3Leaks *self, JsonNode *node)
{
  return c3_payload_format (node, redact, self);
}

/* The parts of a URL are several secrets under one key. */
static GPtrArray *
list_keys (const GPtrArray *found)
{
  GPtrArray *keys = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < found->len; i++)
    {
      const C3Secret *secret = found->pdata[i];
      if (g_hash_table_add (seen, g_strconcat (secret->key, "\n", secret->file, NULL)))
        g_ptr_array_add (keys, found->pdata[i]);
    }
  return keys;
}

char *
c3_leaks_name (const C3Leaks *self, const GPtrArray *found)
{
  const C3View *view = c3_policy_get_view (c3_gate_get_policy (self->gate));
  g_autoptr (GPtrArray) keys = list_keys (found);
  g_autoptr (GString) out = g_string_new (NULL);
  const guint n_named = MIN (keys->len, MAX_NAMED);
  for (guint i = 0; i < n_named; i++)
    {
      const C3Secret *secret = keys->pdata[i];
      g_autofree char *file = secret->file != NULL ? c3_view_abbreviate (view, secret->file) : NULL;
      g_string_append_printf (out, "%s%.80s", i == 0 ? "" : i + 1 < keys->len ? ", " : " and ", secret->key);
      if (i + 1 == n_named || g_strcmp0 (((const C3Secret *) keys->pdata[i + 1])->file, secret->file) != 0)
        g_string_append_printf (out, " in %s", file != NULL ? file : "the environment");
    }
  if (keys->len > n_named)
    g_string_append_printf (out, " and %u more", keys->len - n_named);
  return c3_text_safe (out->str);
}

gboolean
c3_leaks_record (const C3Leaks *self, const GPtrArray *found, C3AuditRecord record, GError **error)
{
  record.event = c3_event_name (C3_EVENT_ACCESS);
  g_autoptr (GPtrArray) keys = list_keys (found);
  for (guint i = 0; i < MIN (keys->len, MAX_RECORDS); i++)
    {
      const C3Secret *secret = keys->pdata[i];
      record.path = secret->file;
      record.detail = secret->key;
      if (!c3_gate_record (self->gate, &record, error))
        return FALSE;
    }
  return TRUE;
}
