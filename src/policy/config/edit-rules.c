/* Adding rules to a config.json, and taking them out. */
#include "policy/config/edit.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "policy/config/config-private.h"

gboolean
c3_config_same_glob (const char *a, const char *b)
{
  /* Most pairs differ in a plain character, and an import compares many. */
  gsize i = 0;
  while (a[i] != '\0' && a[i] == b[i])
    i++;
  if (g_ascii_isgraph (a[i]) && g_ascii_isgraph (b[i]) && a[i] != '\\' && b[i] != '\\'
      && g_ascii_tolower (a[i]) != g_ascii_tolower (b[i]))
    return FALSE;
  g_autofree char *plain_a = g_strdelimit (g_strstrip (c3_fold (a)), "\\", '/');
  g_autofree char *plain_b = g_strdelimit (g_strstrip (c3_fold (b)), "\\", '/');
  return strcmp (plain_a, plain_b) == 0;
}

void
c3_new_rule_clear (C3NewRule *self)
{
  g_free (self->glob);
  g_clear_pointer (&self->except, g_ptr_array_unref);
}

gboolean
c3_new_rule_is_within (const C3NewRule *self, const char *glob, const GPtrArray *except)
{
  for (guint i = 0; except != NULL && i < except->len; i++)
    if (!c3_texts_contain (self->except, except->pdata[i]))
      return FALSE;
  return c3_config_same_glob (glob, self->glob);
}

gboolean
c3_config_holds_rule (const C3Config *self, const C3NewRule *rule)
{
  for (guint i = 0; i < self->rules->len; i++)
    {
      const C3Rule *own = &g_array_index (self->rules, C3Rule, i);
      if (own->kind <= rule->kind && own->line == NULL && own->mask.kind == C3_MASK_NONE
          && c3_new_rule_is_within (rule, own->text, own->except_texts))
        return TRUE;
    }
  return FALSE;
}

static GString *
spell_rule (const C3NewRule *rule)
{
  GString *json = g_string_new (NULL);
  const gboolean has_exceptions = rule->except != NULL && rule->except->len > 0;
  if (!has_exceptions && !rule->is_optional)
    {
      c3_json_add_string (json, NULL, rule->glob);
      return json;
    }
  c3_json_begin_object (json, NULL);
  c3_json_add_string (json, "glob", rule->glob);
  if (has_exceptions)
    c3_json_add_strings (json, "except", rule->except);
  if (rule->is_optional)
    c3_json_add_boolean (json, "optional", TRUE);
  c3_json_end_object (json);
  return json;
}

/* A rule that @doc lacks goes to the values in @missing. */
static gboolean
add_rule (C3JsonDoc *doc, const C3NewRule *rule, GString *missing, GError **error)
{
  const char *key = c3_kind_name (rule->kind);
  JsonNode *list = c3_json_doc_get (doc, C3_JSON_PATH ("access", key));
  for (guint i = 0; i < c3_json_length (list); i++)
    {
      /* An entry with exceptions is narrower, so it does not count. */
      JsonNode *entry = c3_json_element (list, i);
      const char *glob =
          c3_json_is_object (entry) ? c3_json_member_string (entry, "glob") : c3_json_string (entry);
      if (c3_json_member (entry, "except") != NULL || !c3_config_same_glob (glob, rule->glob))
        continue;
      if (!rule->is_optional || c3_json_boolean (c3_json_member (entry, "optional"), FALSE))
        return TRUE;
      g_autofree char *index = g_strdup_printf ("%u", i);
      g_autoptr (GString) marked = spell_rule (&(C3NewRule){ .glob = (char *) glob, .is_optional = TRUE });
      return c3_json_doc_set (doc, C3_JSON_PATH ("access", key, index), marked->str, error);
    }
  g_autoptr (GString) json = spell_rule (rule);
  g_string_append_printf (missing, "%s%s", missing->len > 0 ? "," : "", json->str);
  return TRUE;
}

static gboolean
add_extends (C3JsonDoc *doc, const char *path, GError **error)
{
  C3JsonPath where = C3_JSON_PATH ("access", "extends");
  JsonNode *list = c3_json_doc_get (doc, where);
  for (guint i = 0; i < c3_json_length (list); i++)
    if (strcmp (c3_json_string (c3_json_element (list, i)), path) == 0)
      return TRUE;
  g_autofree char *quoted = c3_json_quote (path);
  return c3_json_doc_append (doc, where, quoted, error);
}

typedef struct
{
  const GArray *rules;
  const GPtrArray *extends;
} Additions;

static gboolean
add_all (C3JsonDoc *doc, gpointer data, GError **error)
{
  const Additions *self = data;
  /* One edit for each list, as each edit reads the whole text again. */
  for (C3Kind kind = C3_KIND_DENY; kind <= C3_KIND_CONFIRM; kind++)
    {
      g_autoptr (GString) missing = g_string_new (NULL);
      for (guint i = 0; i < self->rules->len; i++)
        {
          const C3NewRule *rule = &g_array_index (self->rules, C3NewRule, i);
          if (rule->kind == kind && !add_rule (doc, rule, missing, error))
            return FALSE;
        }
      if (missing->len > 0
          && !c3_json_doc_append (doc, C3_JSON_PATH ("access", c3_kind_name (kind)), missing->str, error))
        return FALSE;
    }
  for (guint i = 0; self->extends != NULL && i < self->extends->len; i++)
    if (!add_extends (doc, self->extends->pdata[i], error))
      return FALSE;
  return TRUE;
}

gboolean
c3_config_file_add (const char *file, C3Scope scope, const GArray *rules, const GPtrArray *extends,
                    gboolean *changed, GError **error)
{
  g_autoptr (C3Config) trial = c3_config_new (file, scope);
  for (guint i = 0; i < rules->len; i++)
    {
      const C3NewRule *rule = &g_array_index (rules, C3NewRule, i);
      if (!g_utf8_validate (rule->glob, -1, NULL))
        return c3_fail (error, C3_ERROR_INVALID,
                        _ ("A glob must be UTF-8. Write ? in place of each byte that is not."));
      if (c3_config_add_rule (trial, rule->kind, rule->glob, error) == NULL)
        return FALSE;
    }
  return c3_config_edit (file, scope, add_all, &(Additions){ rules, extends }, changed, error);
}

gboolean
c3_config_file_add_rule (const char *file, C3Scope scope, const C3NewRule *rule, gboolean *changed,
                         GError **error)
{
  g_autoptr (GArray) rules = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *rule), rule, 1);
  return c3_config_file_add (file, scope, rules, NULL, changed, error);
}

typedef struct
{
  C3Kind kind;
  const char *glob;
} RuleEdit;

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
