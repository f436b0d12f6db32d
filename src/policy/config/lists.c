/* The "sandbox" and "labels" sections. A slip in a key there would leave the network open or a file
 * unlabelled, so an unknown key is an error. */
#include "policy/config/config-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "policy/config/grant.h"

static const char *const label_names[C3_N_LABELS + 1] = { "private", "untrusted", NULL };

typedef gboolean (*TakeFunc) (C3Config *config, guint list, const char *text, GPtrArray *taken,
                              GError **error);

static gboolean
take_grant (C3Config *config G_GNUC_UNUSED, guint list, const char *text, GPtrArray *taken, GError **error)
{
  g_ptr_array_add (taken, g_strdup (text));
  return c3_grant_check (list, text, error);
}

static gboolean
take_label (C3Config *config, guint list G_GNUC_UNUSED, const char *text, GPtrArray *taken, GError **error)
{
  if (taken->len >= C3_CONFIG_MAX_RULES)
    return c3_fail (error, C3_ERROR_LIMIT,
                    _ ("more than the limit of 20,000 rules; join some with wildcards"));
  C3Glob *glob = c3_config_compile (config, c3_glob_new, text, error);
  g_ptr_array_add (taken, glob);
  return glob != NULL;
}

static gboolean
read_list (const C3ConfigReader *reader, C3JsonPath where, guint list, TakeFunc take, GPtrArray *taken)
{
  JsonNode *entries = c3_json_doc_get (reader->doc, where);
  if (!c3_json_is_array (entries))
    return c3_config_fail (reader, where, _ ("\"%s\" must be a list, [\"...\"]"), where[1]);

  for (guint i = 0; i < c3_json_length (entries); i++)
    {
      const char *text = c3_json_string (c3_json_element (entries, i));
      g_autoptr (GError) cause = NULL;
      if (text == NULL || c3_json_string_has_nul (text))
        c3_fail (&cause, C3_ERROR_INVALID, _ ("each entry of \"%s\" must be text in double quotes"),
                 where[1]);
      else if (take (reader->config, list, text, taken, &cause))
        continue;
      g_autofree char *index = g_strdup_printf ("%u", i);
      return c3_config_fail (reader, C3_JSON_PATH (where[0], where[1], index), "%s", cause->message);
    }
  return TRUE;
}

static gboolean
read_grants (const C3ConfigReader *reader, JsonNode *section)
{
  const char *names[C3_N_GRANTS + 1] = { NULL };
  for (C3Grant grant = 0; grant < C3_N_GRANTS; grant++)
    {
      names[grant] = c3_grant_name (grant);
      if (c3_json_member (section, names[grant]) == NULL)
        continue;
      g_autoptr (GPtrArray) taken = g_ptr_array_new_with_free_func (g_free);
      if (!read_list (reader, C3_JSON_PATH ("sandbox", names[grant]), grant, take_grant, taken))
        return FALSE;
      g_ptr_array_add (taken, NULL);
      reader->config->grants[grant] = (GStrv) g_ptr_array_steal (taken, NULL);
    }
  return c3_config_check_keys (reader, C3_JSON_PATH ("sandbox"), section, names);
}

static gboolean
read_labels (const C3ConfigReader *reader, JsonNode *section)
{
  for (C3Label label = 0; label < C3_N_LABELS; label++)
    {
      if (c3_json_member (section, label_names[label]) == NULL)
        continue;
      reader->config->labels[label] = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_glob_free);
      if (!read_list (reader, C3_JSON_PATH ("labels", label_names[label]), label, take_label,
                      reader->config->labels[label]))
        return FALSE;
    }
  return c3_config_check_keys (reader, C3_JSON_PATH ("labels"), section, label_names);
}

gboolean
c3_config_read_lists (const C3ConfigReader *reader)
{
  JsonNode *sandbox = c3_json_doc_get (reader->doc, C3_JSON_PATH ("sandbox"));
  JsonNode *labels = c3_json_doc_get (reader->doc, C3_JSON_PATH ("labels"));
  return (sandbox == NULL || read_grants (reader, sandbox))
         && (labels == NULL || read_labels (reader, labels));
}
