/* `c3 secrets list`. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/secrets/secrets.h"
#include "gate/ordering.h"
#include "secrets/load.h"

typedef enum
{
  STATE_SET,
  STATE_EMPTY,
  STATE_MISSING,
} State;

static const struct
{
  const char *name;
  C3Style style;
} states[] = {
  [STATE_SET] = { "set", C3_STYLE_GOOD },
  [STATE_EMPTY] = { "empty", C3_STYLE_WARNING },
  [STATE_MISSING] = { "missing", C3_STYLE_BAD },
};

typedef struct
{
  GString *json;
  C3Table *table;
} Report;

static void
add_row (const Report *self, const char *file, const char *key, State state)
{
  c3_json_begin_object (self->json, NULL);
  c3_json_add_string (self->json, "file", file);
  c3_json_add_string (self->json, "key", key);
  c3_json_add_string (self->json, "state", states[state].name);
  c3_json_end_object (self->json);
  c3_table_add (self->table, C3_STYLE_FAINT, file);
  c3_table_add (self->table, C3_STYLE_PLAIN, key);
  c3_table_add (self->table, states[state].style, states[state].name);
}

/* Either document may be NULL. */
static void
add_rows (const Report *self, const char *file, const C3Document *document, const C3Document *template)
{
  g_autoptr (GHashTable) last = g_hash_table_new (g_str_hash, g_str_equal);
  const guint n_fields = document != NULL ? document->fields->len : 0;
  for (guint i = 0; i < n_fields; i++)
    g_hash_table_insert (last, g_array_index (document->fields, C3Field, i).key,
                         &g_array_index (document->fields, C3Field, i));
  for (guint i = 0; i < n_fields; i++)
    {
      const C3Field *field = &g_array_index (document->fields, C3Field, i);
      if (g_hash_table_lookup (last, field->key) == field)
        add_row (self, file, field->key, field->value[0] != '\0' ? STATE_SET : STATE_EMPTY);
    }
  for (guint i = 0; template != NULL && i < template->fields->len; i++)
    {
      char *key = g_array_index (template->fields, C3Field, i).key;
      if (g_hash_table_add (last, key))
        add_row (self, file, key, STATE_MISSING);
    }
}

static gboolean
list_file (C3Cli *cli, const char *path, const Report *report, GError **error)
{
  g_autoptr (C3Decision) decision = c3_gate_admit_file (c3_cli_get_gate (cli), path, C3_OP_READ, error);
  if (decision == NULL)
    return FALSE;
  g_autoptr (C3Document) template = c3_template_load (c3_cli_get_policy (cli), path, FALSE);
  g_autoptr (C3Document) document = c3_secrets_load (cli, decision, error);
  /* A fresh clone has only the template, and then every key is missing. */
  if (document == NULL && (template == NULL || !g_error_matches (*error, C3_ERROR, C3_ERROR_NOT_FOUND)))
    return FALSE;
  g_clear_error (error);
  g_autofree char *plain = g_canonicalize_filename (path, NULL);
  g_autofree char *name = c3_cli_abbreviate (cli, plain);
  add_rows (report, name, document, template);
  return TRUE;
}

int
c3_order_list (C3Cli *cli, const C3Order *order, GError **error)
{
  g_autoptr (C3Table) table = c3_table_new (C3_HEADINGS (N_ ("FILE"), N_ ("KEY"), N_ ("STATE")));
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_begin_array (json, "secrets");
  for (char **path = order->paths; *path != NULL; path++)
    if (!list_file (cli, *path, &(Report){ json, table }, error))
      return c3_exit_for_error (*error);
  const gboolean is_empty = g_str_has_suffix (json->str, "[");
  c3_json_end_array (json);

  if (order->json)
    c3_print_json (json);
  else if (is_empty)
    c3_print_line (C3_STYLE_PLAIN, "%s", _ ("No keys."));
  else
    c3_table_print (table);
  return C3_EXIT_OK;
}

static int
run (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  g_auto (C3Order) order = { C3_ORDER_LIST, c3_secrets_name_files (cli, cli->operands), .json = cli->json };
  return c3_secrets_dispatch (cli, &order, error);
}

const C3Command c3_secrets_list_command = {
  .name = "list",
  .summary = N_ ("List a file's keys, whether each is set, and which keys of its template are missing"),
  .operands = "[FILE...]",
  .example = "c3 secrets list .env .env.local",
  .run = run,
  .reports = TRUE,
};
