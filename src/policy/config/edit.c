#include "policy/config/edit.h"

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
