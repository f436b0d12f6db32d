#include "policy/config/edit.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "policy/config/config-private.h"

typedef struct
{
  const char *file;
  C3Scope scope;
  C3ConfigEditFunc apply;
  gpointer data;
} CheckedEdit;

static gboolean
check (const CheckedEdit *edit, const C3JsonDoc *doc, GError **error)
{
  g_autoptr (C3Config) config = c3_config_new (edit->file, edit->scope);
  return c3_config_read (&(C3ConfigReader){ config, doc, error });
}

static gboolean
apply_checked (C3JsonDoc *doc, gpointer data, GError **error)
{
  const CheckedEdit *edit = data;
  return check (edit, doc, error) && edit->apply (doc, edit->data, error) && check (edit, doc, error);
}

gboolean
c3_config_edit (const char *file, C3Scope scope, C3ConfigEditFunc apply, gpointer data, gboolean *changed,
                GError **error)
{
  CheckedEdit checked = { file, scope, apply, data };
  const C3JsonEdit edit = { apply_checked, &checked, C3_CONFIG_MAX_SIZE, C3_JSON_STRICT,
                            scope == C3_SCOPE_GLOBAL ? 0600 : 0644 };
  return c3_json_file_edit (file, &edit, changed, error);
}

gboolean
c3_config_same_glob (const char *a, const char *b)
{
  g_autofree char *plain_a = g_strdelimit (g_strstrip (c3_fold (a)), "\\", '/');
  g_autofree char *plain_b = g_strdelimit (g_strstrip (c3_fold (b)), "\\", '/');
  return strcmp (plain_a, plain_b) == 0;
}

typedef struct
{
  C3Kind kind;
  const char *glob;
} RuleEdit;

static gboolean
add_rule (C3JsonDoc *doc, gpointer data, GError **error)
{
  const RuleEdit *edit = data;
  C3JsonPath where = C3_JSON_PATH ("access", c3_kind_name (edit->kind));
  JsonNode *list = c3_json_doc_get (doc, where);
  for (guint i = 0; i < c3_json_length (list); i++)
    {
      /* An entry with exceptions is narrower, so it does not count. */
      const char *glob = c3_json_string (c3_json_element (list, i));
      if (glob != NULL && c3_config_same_glob (glob, edit->glob))
        return TRUE;
    }
  g_autofree char *quoted = c3_json_quote (edit->glob);
  return c3_json_doc_append (doc, where, quoted, error);
}

gboolean
c3_config_file_add_rule (const char *file, C3Scope scope, C3Kind kind, const char *glob, gboolean *changed,
                         GError **error)
{
  if (!g_utf8_validate (glob, -1, NULL))
    return c3_fail (error, C3_ERROR_INVALID, _ ("A glob must be UTF-8. Put ? in place of each other byte."));
  g_autoptr (C3Config) trial = c3_config_new (file, scope);
  return c3_config_add_rule (trial, kind, glob, error) != NULL
         && c3_config_edit (file, scope, add_rule, &(RuleEdit){ kind, glob }, changed, error);
}

static gboolean
remove_from_list (C3JsonDoc *doc, const char *key, const char *unwanted, GError **error)
{
  C3JsonPath where = C3_JSON_PATH ("access", key);
  for (guint i = c3_json_length (c3_json_doc_get (doc, where)); i-- > 0;)
    {
      JsonNode *entry = c3_json_element (c3_json_doc_get (doc, where), i);
      const char *glob =
          c3_json_is_object (entry) ? c3_json_member_string (entry, "glob") : c3_json_string (entry);
      if (c3_config_same_glob (glob, unwanted) && !c3_json_doc_remove_element (doc, where, i, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
remove_rule (C3JsonDoc *doc, gpointer data, GError **error)
{
  const RuleEdit *edit = data;
  return remove_from_list (doc, c3_kind_name (edit->kind), edit->glob, error)
         && (edit->kind != C3_KIND_DENY || remove_from_list (doc, "mask", edit->glob, error));
}

gboolean
c3_config_file_remove_rule (const char *file, C3Scope scope, C3Kind kind, const char *glob, gboolean *changed,
                            GError **error)
{
  return c3_config_edit (file, scope, remove_rule, &(RuleEdit){ kind, glob }, changed, error);
}
