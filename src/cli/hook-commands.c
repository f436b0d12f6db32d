#include "cli/hook-commands.h"

#include "base/i18n.h"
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
  g_autofree char *choices = g_strjoinv (", ", names);
  const char *closest = c3_text_closest (name, (const char *const *) names);
  if (closest != NULL)
    c3_cli_fail_usage (cli, error, _ ("There is no '%s'. Did you mean `%s %s`?"), name, cli->title, closest);
  else
    c3_cli_fail_usage (cli, error, _ ("There is no '%s'. Choose from: %s."), name, choices);
  return NULL;
}
