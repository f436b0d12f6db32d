#include "stores/keyring/bindings.h"

#include "base/i18n.h"
#include "base/json-writer.h"
#include "policy/config/edit.h"

static void
clear_state (C3BindingState *self)
{
  c3_binding_entry_clear (&self->entry);
}

/* Takes the entry of @state. */
static void
add_once (GArray *states, C3BindingState *state)
{
  for (guint i = 0; i < states->len; i++)
    if (c3_binding_entry_equals (&g_array_index (states, C3BindingState, i).entry, &state->entry))
      {
        clear_state (state);
        return;
      }
  g_array_append_vals (states, state, 1);
}

GArray *
c3_bindings_compare (const C3Config *global, const C3Keyring *keyring)
{
  GArray *states = g_array_new (FALSE, FALSE, sizeof (C3BindingState));
  g_array_set_clear_func (states, (GDestroyNotify) clear_state);
  for (guint i = 0; i < global->bindings->len; i++)
    {
      const C3BindingEntry *entry = &g_array_index (global->bindings, C3BindingEntry, i);
      const C3Claim claim = c3_binding_entry_claim (entry, global->file);
      add_once (states, &(C3BindingState){ c3_binding_entry_new (entry->key, entry->host, entry->file), TRUE,
                                           c3_keyring_check (keyring, &claim, NULL) });
    }
  for (guint i = 0; i < keyring->attested->len; i++)
    {
      const C3Attested *attested = &g_array_index (keyring->attested, C3Attested, i);
      C3BindingState state = { .attestation = C3_ATTESTATION_VALID };
      if (c3_binding_entry_from_name (attested->glob, attested->only, &state.entry))
        add_once (states, &state);
    }
  return states;
}

const char *
c3_binding_state_explain (const C3BindingState *self)
{
  return self->is_listed ? c3_binding_explain (self->attestation)
                         : N_ ("The keyring holds an attestation for this binding, but the config does not "
                               "list the binding. `c3 secrets unbind` removes the attestation.");
}

static gboolean
remove_entry (C3JsonDoc *doc, gpointer unwanted, GError **error)
{
  for (guint i = c3_json_length (c3_json_doc_get (doc, C3_BINDINGS_PATH)); i-- > 0;)
    {
      g_auto (C3BindingEntry) entry = { 0 };
      if (c3_binding_entry_read (c3_json_element (c3_json_doc_get (doc, C3_BINDINGS_PATH), i), &entry)
          && c3_binding_entry_equals (&entry, unwanted)
          && !(c3_json_doc_remove_element (doc, C3_BINDINGS_PATH, i, error)
               && c3_json_doc_prune (doc, C3_BINDINGS_PATH, error)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
write_entry (C3JsonDoc *doc, gpointer data, GError **error)
{
  const C3BindingEntry *entry = data;
  g_autoptr (GString) json = g_string_new (NULL);
  c3_json_begin_object (json, NULL);
  c3_json_add_string (json, "key", entry->key);
  c3_json_add_string (json, "host", entry->host);
  if (entry->file != NULL)
    c3_json_add_string (json, "file", entry->file);
  c3_json_end_object (json);
  return remove_entry (doc, data, error) && c3_json_doc_append (doc, C3_BINDINGS_PATH, json->str, error);
}

static gboolean
edit (const C3Claim *claim, C3ConfigEditFunc apply, GError **error)
{
  g_auto (C3BindingEntry) entry = { 0 };
  c3_binding_entry_from_name (claim->glob, claim->only, &entry);
  return c3_config_edit (claim->config, C3_SCOPE_GLOBAL, apply, &entry, NULL, error);
}

gboolean
c3_binding_write (const C3Claim *claim, GError **error)
{
  return edit (claim, write_entry, error);
}

gboolean
c3_binding_remove (const C3Claim *claim, GError **error)
{
  return edit (claim, remove_entry, error);
}
