#include "policy/config/binding.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/config/config-private.h"

gboolean
c3_bound_host_parse (const char *text, C3Host *host, GError **error)
{
  if (!c3_host_parse (text, host))
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("'%s' is not a host name. Give a name such as api.example.com or localhost:8443, "
                       "without a scheme or a path."),
                    text);
  return host->kind != C3_HOST_SUFFIX
         || c3_fail (
             error, C3_ERROR_INVALID,
             _ ("'%s' matches many hosts, and any of them could keep the secret. Name each host separately."),
             text);
}

C3BindingEntry
c3_binding_entry_new (const char *key, const char *host, const char *file)
{
  return (C3BindingEntry){ g_strdup (key), g_strdup (host), g_strdup (file),
                           g_strconcat (C3_BINDING_NAME_PREFIX, key, "@", host, NULL) };
}

gboolean
c3_binding_entry_from_name (const char *name, const char *file, C3BindingEntry *entry)
{
  const char *sign = strrchr (name, '@');
  if (!g_str_has_prefix (name, C3_BINDING_NAME_PREFIX) || sign == NULL)
    return FALSE;
  const char *start = name + strlen (C3_BINDING_NAME_PREFIX);
  g_autofree char *key = g_strndup (start, sign - start);
  *entry = c3_binding_entry_new (key, sign + 1, file);
  return TRUE;
}

gboolean
c3_binding_entry_equals (const C3BindingEntry *self, const C3BindingEntry *other)
{
  return strcmp (self->name, other->name) == 0 && g_strcmp0 (self->file, other->file) == 0;
}

void
c3_binding_entry_clear (C3BindingEntry *self)
{
  g_free (self->key);
  g_free (self->host);
  g_free (self->file);
  g_free (self->name);
}

C3Claim
c3_binding_entry_claim (const C3BindingEntry *self, const char *config)
{
  return (C3Claim){ self->name, C3_MODE_ALLOW, config, self->file };
}

char *
c3_binding_entry_undo_command (const C3BindingEntry *self)
{
  g_autofree char *key = c3_text_shell_word (self->key);
  g_autofree char *host = c3_text_shell_word (self->host);
  g_autofree char *file = self->file != NULL ? c3_text_shell_word (self->file) : NULL;
  return g_strconcat ("c3 secrets unbind ", key, " --host ", host, file != NULL ? " --file " : " --variable",
                      file, NULL);
}

const char *
c3_binding_explain (C3Attestation state)
{
  return state == C3_ATTESTATION_MISSING || state == C3_ATTESTATION_EXPIRED
             ? N_ ("The keyring holds no attestation for this binding; only `c3 secrets bind` makes one.")
             : c3_attestation_explain (state);
}

gboolean
c3_binding_entry_read (JsonNode *node, C3BindingEntry *entry)
{
  const char *key = c3_json_member_string (node, "key");
  const char *name = c3_json_member_string (node, "host");
  const char *file = c3_json_member_string (node, "file");
  C3Host host;
  if (key == NULL || *key == '\0' || name == NULL || !c3_bound_host_parse (name, &host, NULL)
      || (c3_json_member (node, "file") != NULL && (file == NULL || file[0] != '/')))
    return FALSE;
  g_autofree char *spelled = c3_host_format (&host);
  g_autofree char *path = file != NULL ? c3_path_normalize ("/", file) : NULL;
  *entry = c3_binding_entry_new (key, spelled, path);
  return TRUE;
}

/* In another scope the key has no effect, which `c3 access validate` says. */
gboolean
c3_config_read_bindings (const C3ConfigReader *reader)
{
  JsonNode *list =
      reader->config->scope == C3_SCOPE_GLOBAL ? c3_json_doc_get (reader->doc, C3_BINDINGS_PATH) : NULL;
  if (list != NULL && !c3_json_is_array (list))
    return c3_config_fail (reader, C3_BINDINGS_PATH, _ ("\"bindings\" must be a list; write [] for none"));
  for (guint i = 0; i < c3_json_length (list); i++)
    {
      g_autofree char *index = g_strdup_printf ("%u", i);
      C3JsonPath where = C3_JSON_PATH ("secrets", "bindings", index);
      C3BindingEntry entry;
      if (!c3_binding_entry_read (c3_json_element (list, i), &entry))
        return c3_config_fail (
            reader, where,
            _ ("a binding must look like {\"key\": \"API_KEY\", \"host\": \"api.example.com\", "
               "\"file\": \"/absolute/path\"}; `c3 secrets bind` writes one"));
      g_array_append_val (reader->config->bindings, entry);
      if (!c3_config_check_keys (reader, where, c3_json_element (list, i),
                                 C3_JSON_PATH ("key", "host", "file")))
        return FALSE;
    }
  return TRUE;
}
