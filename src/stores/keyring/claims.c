#include "stores/keyring/claims.h"

#include "base/json-writer.h"
#include "base/path.h"
#include "policy/config/edit.h"

#define DISABLED C3_JSON_PATH ("access", "disable_builtin")
#define MODES C3_JSON_PATH ("access", "builtin_mode")
#define EXCEPTIONS C3_JSON_PATH ("exceptions")

typedef struct
{
  const C3Claim *claim;
  C3Revocation which;
  gboolean removes_deny;
} Removal;

static gboolean
names_builtin (const char *name, const C3Claim *claim)
{
  const C3Builtin *builtin = c3_builtin_find (c3_tier1_builtins, name);
  return strcmp (builtin != NULL ? builtin->glob : name, claim->glob) == 0;
}

/* @entry is a name in disable_builtin, or an object in exceptions. */
static gboolean
is_unwanted (JsonNode *entry, const Removal *removal)
{
  const gboolean is_exception = c3_json_is_object (entry);
  g_autofree char *only =
      is_exception ? c3_path_normalize ("/", c3_json_member_string (entry, "path")) : NULL;
  return names_builtin (is_exception ? c3_json_member_string (entry, "glob") : c3_json_string (entry),
                        removal->claim)
         && (removal->which == C3_REVOKE_ALL || g_strcmp0 (only, removal->claim->only) == 0);
}

static gboolean
remove_from_list (C3JsonDoc *doc, C3JsonPath list, const Removal *removal, GError **error)
{
  for (guint i = c3_json_length (c3_json_doc_get (doc, list)); i-- > 0;)
    if (is_unwanted (c3_json_element (c3_json_doc_get (doc, list), i), removal)
        && !(c3_json_doc_remove_element (doc, list, i, error) && c3_json_doc_prune (doc, list, error)))
      return FALSE;
  return TRUE;
}

static gboolean
remove_mode (C3JsonDoc *doc, const Removal *removal, GError **error)
{
  JsonNode *modes = c3_json_doc_get (doc, MODES);
  if (modes == NULL || removal->claim->only != NULL)
    return TRUE;

  /* A sound config names a builtin here at most once. */
  g_autofree char *unwanted = NULL;
  g_autoptr (GList) names = c3_json_keys (modes);
  for (const GList *name = names; name != NULL && unwanted == NULL; name = name->next)
    if (names_builtin (name->data, removal->claim)
        && (removal->removes_deny
            || strcmp (c3_json_member_string (modes, name->data), c3_mode_name (C3_MODE_DENY)) != 0))
      unwanted = g_strdup (name->data);
  return unwanted == NULL
         || (c3_json_doc_remove (doc, C3_JSON_PATH ("access", "builtin_mode", unwanted), error)
             && c3_json_doc_prune (doc, MODES, error));
}

static gboolean
remove_claim (C3JsonDoc *doc, gpointer removal, GError **error)
{
  return remove_from_list (doc, DISABLED, removal, error) && remove_mode (doc, removal, error)
         && remove_from_list (doc, EXCEPTIONS, removal, error);
}

gboolean
c3_claim_remove (const C3Claim *claim, C3Revocation which, gboolean *changed, GError **error)
{
  Removal removal = { claim, which, c3_builtin_find (c3_tier1_builtins, claim->glob) == NULL };
  return c3_config_edit (claim->config, C3_SCOPE_GLOBAL, remove_claim, &removal, changed, error);
}

static gboolean
write_claim (C3JsonDoc *doc, gpointer data, GError **error)
{
  const C3Claim *claim = data;
  if (!remove_claim (doc, &(Removal){ claim, C3_REVOKE_ONE, TRUE }, error))
    return FALSE;

  g_autoptr (GString) json = g_string_new (NULL);
  if (claim->only != NULL)
    {
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, "glob", claim->glob);
      c3_json_add_string (json, "path", claim->only);
      c3_json_add_string (json, "mode", c3_mode_name (claim->mode));
      c3_json_end_object (json);
      return c3_json_doc_append (doc, EXCEPTIONS, json->str, error);
    }
  if (claim->mode == C3_MODE_ALLOW)
    {
      c3_json_add_string (json, NULL, claim->glob);
      return c3_json_doc_append (doc, DISABLED, json->str, error);
    }
  c3_json_add_string (json, NULL, c3_mode_name (claim->mode));
  return c3_json_doc_set (doc, C3_JSON_PATH ("access", "builtin_mode", claim->glob), json->str, error);
}

gboolean
c3_claim_write (const C3Claim *claim, GError **error)
{
  return c3_config_edit (claim->config, C3_SCOPE_GLOBAL, write_claim, (gpointer) claim, NULL, error);
}
