/* A request for leases as JSON, and the paths that it names. */
#include "stores/leases/service.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/text.h"

static const char *const actions[] = {
  [C3_LOCKS_LIST] = "list",       [C3_LOCKS_ACQUIRE] = "acquire", [C3_LOCKS_RENEW] = "renew",
  [C3_LOCKS_RELEASE] = "release", [C3_LOCKS_VERIFY] = "verify",   [C3_LOCKS_SWEEP] = "sweep",
};

void
c3_locks_request_clear (C3LocksRequest *self)
{
  g_clear_pointer (&self->paths, g_strfreev);
  g_clear_pointer (&self->intent, g_free);
}

static JsonNode *
find_given (JsonNode *object, const char *key)
{
  JsonNode *node = c3_json_member (object, key);
  return node != NULL && !JSON_NODE_HOLDS_NULL (node) ? node : NULL;
}

static GStrv
read_paths (JsonNode *array)
{
  if (array != NULL && !c3_json_is_array (array))
    return NULL;
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  for (guint i = 0; i < c3_json_length (array); i++)
    {
      const char *path = c3_json_string (c3_json_element (array, i));
      if (path == NULL || c3_json_string_has_nul (path))
        return NULL;
      g_strv_builder_add (paths, path);
    }
  return g_strv_builder_end (paths);
}

gboolean
c3_locks_request_parse (JsonNode *node, C3LocksRequest *request, GError **error)
{
  const int action = c3_text_index (c3_json_member_string (node, "action"), actions, G_N_ELEMENTS (actions));
  JsonNode *intent = find_given (node, "intent");
  JsonNode *ttl = find_given (node, "ttl_s");
  g_auto (GStrv) paths = read_paths (find_given (node, "paths"));
  const char *problem = action < 0 ? _ ("\"action\" must be list, acquire, renew, release, verify or sweep")
                        : paths == NULL ? _ ("\"paths\" must be a list of paths")
                        : intent != NULL && c3_json_string (intent) == NULL ? _ ("\"intent\" must be text")
                        : ttl != NULL && c3_json_integer (ttl, 0) < 1
                            ? _ ("\"ttl_s\" must be a whole number of 1 or more")
                            : NULL;
  if (problem != NULL)
    return c3_fail (error, C3_ERROR_INVALID, "%s.", problem);
  *request = (C3LocksRequest){ action, g_steal_pointer (&paths), g_strdup (c3_json_string (intent)),
                               c3_json_integer (ttl, 0), c3_json_integer (find_given (node, "token"), -1) };
  return TRUE;
}

char *
c3_locks_request_format (const C3LocksRequest *self)
{
  GString *out = g_string_new (NULL);
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "action", actions[self->action]);
  c3_json_begin_array (out, "paths");
  for (char **path = self->paths; *path != NULL; path++)
    c3_json_add_string (out, NULL, *path);
  c3_json_end_array (out);
  c3_json_add_string (out, "intent", self->intent);
  if (self->ttl_s > 0)
    c3_json_add_integer (out, "ttl_s", self->ttl_s);
  c3_json_add_integer (out, "token", self->token);
  c3_json_end_object (out);
  return g_string_free (out, FALSE);
}

static const C3Root *
find_outermost (const C3Root *project)
{
  const C3Root *outermost = project;
  for (const C3Root *root = project; root != NULL; root = root->parent)
    outermost = root->has_state ? root : outermost;
  return outermost;
}

gboolean
c3_locks_add_typed (C3Policy *policy, const char *typed, GArray *batch, GError **error)
{
  const C3Root *project = c3_policy_get_project (policy);
  const char *top = find_outermost (project)->path;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, typed);
  if (names->problem != NULL)
    return c3_fail (error, C3_ERROR_INVALID, _ ("'%.200s' cannot be leased: %s."), typed, names->problem);
  if (strcmp (names->real, top) == 0)
    return c3_fail (error, C3_ERROR_INVALID, _ ("'%s' is the whole project. Name files or folders in it."),
                    typed);

  g_auto (C3LeaseTarget) target = { .with_contents = TRUE, .takes = TRUE };
  /* Only what was typed as absolute can be a slip for a path in the project. */
  const gboolean is_inside = c3_path_below (top, names->real) != NULL;
  const gboolean is_plain = typed[0] == '/' && strcmp (names->absolute, names->real) == 0;
  const C3Root *root = is_inside || is_plain ? c3_lease_locate (policy, names->real, &target) : NULL;
  if (!is_inside && (root == NULL || c3_path_below (top, root->path) == NULL))
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("%s is outside the project %s. To lease a file of another project, give that "
                       "project's folder with --path."),
                    names->real, top);

  g_autofree char *explanation = NULL;
  if (c3_leases_check_enabled (policy, root, &explanation) != C3_LEASES_SOUND)
    return c3_fail (error, C3_ERROR_INVALID, "%s", explanation);
  c3_lease_batch_add (batch, root, &target);
  target = (C3LeaseTarget){ NULL };
  return TRUE;
}
