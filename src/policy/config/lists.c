/* The "sandbox" and "labels" sections. A slip in a key there would leave the network open or a file
 * unlabelled, so an unknown key is an error. */
#include "policy/config/config-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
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
                    _ ("there are more than the limit of 20,000 rules; combine some with wildcards"));
  C3Glob *glob = c3_config_compile (config, c3_glob_new, text, error);
  g_ptr_array_add (taken, glob);
  return glob != NULL;
}

static gboolean
read_list (const C3ConfigReader *reader, C3JsonPath object, const char *key, guint list, TakeFunc take,
           GPtrArray *taken)
{
  g_auto (GStrv) where = c3_strv_append (object, key);
  JsonNode *entries = c3_json_doc_get (reader->doc, (C3JsonPath) where);
  if (!c3_json_is_array (entries))
    return c3_config_fail (reader, (C3JsonPath) where, _ ("\"%s\" must be a list, [\"...\"]"), key);

  for (guint i = 0; i < c3_json_length (entries); i++)
    {
      const char *text = c3_json_string (c3_json_element (entries, i));
      g_autoptr (GError) cause = NULL;
      if (text == NULL || c3_json_string_has_nul (text))
        c3_fail (&cause, C3_ERROR_INVALID, _ ("each entry of \"%s\" must be text in double quotes"), key);
      else if (take (reader->config, list, text, taken, &cause))
        continue;
      g_autofree char *index = g_strdup_printf ("%u", i);
      g_auto (GStrv) entry = c3_strv_append ((C3JsonPath) where, index);
      return c3_config_fail (reader, (C3JsonPath) entry, "%s", cause->message);
    }
  return TRUE;
}

/* @other_key may be NULL. */
static gboolean
read_grants (const C3ConfigReader *reader, C3JsonPath where, const char *other_key, GStrv *grants)
{
  JsonNode *object = c3_json_doc_get (reader->doc, where);
  const char *names[C3_N_GRANTS + 2] = { [C3_N_GRANTS] = other_key };
  for (C3Grant grant = 0; grant < C3_N_GRANTS; grant++)
    {
      names[grant] = c3_grant_name (grant);
      if (c3_json_member (object, names[grant]) == NULL)
        continue;
      g_autoptr (GPtrArray) taken = g_ptr_array_new_with_free_func (g_free);
      if (!read_list (reader, where, names[grant], grant, take_grant, taken))
        return FALSE;
      g_ptr_array_add (taken, NULL);
      grants[grant] = (GStrv) g_ptr_array_steal (taken, NULL);
    }
  return c3_config_check_keys (reader, where, object, names);
}

static void
clear_project_grants (C3ProjectGrants *self)
{
  g_free (self->project);
  for (C3Grant grant = 0; grant < C3_N_GRANTS; grant++)
    g_strfreev (self->grants[grant]);
}

static gboolean
read_projects (const C3ConfigReader *reader, JsonNode *projects)
{
  if (!c3_json_is_object (projects))
    return c3_config_fail (reader, C3_JSON_PATH ("sandbox", "projects"),
                           _ ("\"%s\" must be an object, {...}"), "projects");
  GArray *all = reader->config->project_grants = g_array_new (FALSE, FALSE, sizeof (C3ProjectGrants));
  g_array_set_clear_func (all, (GDestroyNotify) clear_project_grants);
  g_autoptr (GList) keys = c3_json_keys (projects);
  for (const GList *key = keys; key != NULL; key = key->next)
    {
      const char *project = key->data;
      C3JsonPath where = C3_JSON_PATH ("sandbox", "projects", project);
      g_autofree char *plain = c3_path_normalize ("/", project);
      if (!g_str_equal (project, plain))
        return c3_config_fail (reader, where,
                               _ ("\"%.80s\" must be a project's full path, without a slash at its end"),
                               project);
      if (!c3_json_is_object (c3_json_member (projects, project)))
        return c3_config_fail (reader, where, _ ("\"%s\" must be an object, {...}"), project);
      g_array_append_vals (all, &(C3ProjectGrants){ g_strdup (project) }, 1);
      if (!read_grants (reader, where, NULL, g_array_index (all, C3ProjectGrants, all->len - 1).grants))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_sandbox (const C3ConfigReader *reader, JsonNode *section)
{
  JsonNode *projects = c3_json_member (section, "projects");
  return read_grants (reader, C3_JSON_PATH ("sandbox"),
                      reader->config->scope == C3_SCOPE_GLOBAL ? "projects" : NULL, reader->config->grants)
         && (projects == NULL || read_projects (reader, projects));
}

const char *const *
c3_config_get_project_grants (const C3Config *self, const char *project, C3Grant grant)
{
  for (guint i = 0; self->project_grants != NULL && i < self->project_grants->len; i++)
    {
      const C3ProjectGrants *entry = &g_array_index (self->project_grants, C3ProjectGrants, i);
      if (g_str_equal (entry->project, project))
        return (const char *const *) entry->grants[grant];
    }
  return NULL;
}

static gboolean
read_labels (const C3ConfigReader *reader, JsonNode *section)
{
  for (C3Label label = 0; label < C3_N_LABELS; label++)
    {
      if (c3_json_member (section, label_names[label]) == NULL)
        continue;
      reader->config->labels[label] = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_glob_free);
      if (!read_list (reader, C3_JSON_PATH ("labels"), label_names[label], label, take_label,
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
  if (labels != NULL && !c3_json_is_object (labels))
    return c3_config_fail (reader, C3_JSON_PATH ("labels"), _ ("\"%s\" must be an object, {...}"), "labels");
  return (sandbox == NULL || reader->config->owner != NULL || read_sandbox (reader, sandbox))
         && (labels == NULL || read_labels (reader, labels));
}
