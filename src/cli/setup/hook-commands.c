#include "cli/setup/hook-commands.h"

#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"

const C3Client *
c3_cli_find_client (const C3Cli *cli, const char *name, GError **error)
{
  const C3Client *client = c3_client_find (name);
  if (client != NULL)
    return client;

  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  for (guint i = 0; i < C3_N_CLIENTS; i++)
    g_strv_builder_add (builder, c3_clients[i].name);
  for (const C3Command *const *child = cli->command->children; child != NULL && *child != NULL; child++)
    g_strv_builder_add (builder, (*child)->name);
  g_auto (GStrv) names = g_strv_builder_end (builder);
  g_autoptr (GString) choices = g_string_new (NULL);
  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autofree char *label = i < C3_N_CLIENTS ? c3_cli_label_client (&c3_clients[i]) : g_strdup (names[i]);
      g_string_append_printf (choices, "%s%s", i > 0 ? ", " : "", label);
    }
  const char *closest = c3_text_closest (name, (const char *const *) names);
  if (closest != NULL)
    c3_cli_fail_usage (cli, error, _ ("The name '%s' is unknown. Did you mean `%s %s`?"), name, cli->title,
                       closest);
  else
    c3_cli_fail_usage (cli, error, _ ("The name '%s' is unknown. Choose from: %s."), name, choices->str);
  return NULL;
}

GPtrArray *
c3_cli_choose_clients (C3Cli *cli, C3Unnamed unnamed, GError **error)
{
  g_autoptr (GPtrArray) clients = g_ptr_array_new ();
  for (char **name = cli->operands; *name != NULL; name++)
    {
      g_autofree char *lower = g_ascii_strdown (*name, -1);
      const C3Client *client = c3_cli_find_client (cli, lower, error);
      if (client == NULL)
        return NULL;
      if (!g_ptr_array_find (clients, client, NULL))
        g_ptr_array_add (clients, (gpointer) client);
    }
  for (guint i = 0; cli->operands[0] == NULL && i < C3_N_CLIENTS; i++)
    if (unnamed == C3_UNNAMED_ALL || c3_client_is_present (&c3_clients[i], c3_cli_get_policy (cli)))
      g_ptr_array_add (clients, (gpointer) &c3_clients[i]);
  return g_steal_pointer (&clients);
}

char *
c3_cli_label_client (const C3Client *client)
{
  return client->is_untried ? g_strdup_printf (_ ("%s (from docs only)"), client->name)
                            : g_strdup (client->name);
}

C3Style
c3_style_for_hook (C3HookState state)
{
  return state == C3_HOOK_ACTIVE           ? C3_STYLE_GOOD
         : state == C3_HOOK_AWAITING_TRUST ? C3_STYLE_WARNING
                                           : C3_STYLE_BAD;
}

void
c3_hook_status_add_to_json (const C3Registration *registration, const C3HookStatus *status, GString *out)
{
  c3_json_add_string (out, "client", registration->client->name);
  c3_json_add_boolean (out, "docs_only", registration->client->is_untried);
  c3_json_add_string (out, "level", c3_level_name (registration->level));
  c3_json_add_string (out, "file", registration->file);
  c3_json_add_string (out, "state", c3_hook_state_name (status->state));
  c3_json_add_boolean (out, "redacts", status->redacts);
  c3_json_add_string (out, "program", status->program);
  c3_json_add_string (out, "problem", status->problem);
  c3_json_add_string (out, "fix", status->fix);
}

static void
clear_inspection (C3Inspection *self)
{
  c3_hook_status_free (self->status);
  c3_registration_free (self->registration);
}

GArray *
c3_cli_inspect_client (C3Cli *cli, const C3Client *client)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  GArray *all = g_array_new (FALSE, FALSE, sizeof (C3Inspection));
  g_array_set_clear_func (all, (GDestroyNotify) clear_inspection);
  for (C3Level level = 0; level < C3_N_LEVELS; level++)
    if (level != C3_LEVEL_PROJECT || !c3_project_is_home (policy))
      {
        C3Registration *registration = c3_registration_new (client, level, policy);
        g_array_append_vals (all, &(C3Inspection){ registration, c3_registration_inspect (registration) }, 1);
      }
  /* From the last, so that the user's is the one that stays. */
  for (guint i = all->len; i-- > 0 && all->len > 1;)
    if (g_array_index (all, C3Inspection, i).status->state == C3_HOOK_MISSING)
      g_array_remove_index (all, i);
  return all;
}
