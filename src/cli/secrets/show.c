/* `c3 secrets show`. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/os/process.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/secrets/secrets.h"
#include "gate/ordering.h"
#include "secrets/hosts.h"
#include "secrets/load.h"
#include "secrets/presets.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A pipe or a file gets the very bytes that a program in a run would read. */
static int
print_copy (const GString *copy)
{
  if (!isatty (STDOUT_FILENO))
    {
      fwrite (copy->str, 1, copy->len, stdout);
      return C3_EXIT_OK;
    }
  g_autoptr (GString) plain = g_string_new (copy->str);
  g_string_replace (plain, "\r\n", "\n", 0);
  g_string_replace (plain, "\t", "    ", 0);
  g_auto (GStrv) lines = g_strsplit (plain->str, "\n", -1);
  for (char **line = lines; *line != NULL && (**line != '\0' || line[1] != NULL); line++)
    {
      g_autofree char *safe = c3_text_safe (*line);
      puts (safe);
    }
  return C3_EXIT_OK;
}

static int
show_text (C3Cli *cli, const GString *text, const char *file, const C3Mask *mask, GError **error)
{
  if (text == NULL)
    return C3_EXIT_ERROR;
  if (!c3_mask_is_preset (mask->kind))
    {
      g_autoptr (C3Document) document =
          c3_document_from_text (c3_cli_get_policy (cli), text, file, mask->kind, error);
      return document != NULL ? print_copy (document->copy) : C3_EXIT_ERROR;
    }
  g_autoptr (GString) copy = c3_preset_apply (mask, text, file, error);
  if (copy != NULL)
    return print_copy (copy);
  g_autofree char *name = c3_cli_abbreviate (cli, file);
  g_prefix_error (error, "%s: ", name);
  return C3_EXIT_ERROR;
}

int
c3_order_show (C3Cli *cli, const C3Order *order, GError **error)
{
  g_autoptr (C3Decision) decision =
      c3_gate_admit_file (c3_cli_get_gate (cli), order->paths[0], C3_OP_READ, error);
  if (decision == NULL)
    return c3_exit_for_error (*error);
  if (c3_mask_is_preset (decision->mask.kind))
    {
      g_autoptr (GString) text = c3_secret_file_read (decision->file, C3_PRESET_MAX_SIZE, error);
      return show_text (cli, text, decision->file, &decision->mask, error);
    }
  g_autoptr (C3Document) document = c3_secrets_load (cli, decision, error);
  return document != NULL ? print_copy (document->copy) : C3_EXIT_ERROR;
}

/* Whoever can change it chooses where the tokens go, so it counts only if an agent cannot. */
static C3Document *
load_cargo_settings (C3Policy *policy, const char *credentials)
{
  g_autofree char *folder = g_path_get_dirname (credentials);
  g_autofree char *path = c3_path_join (folder, "config.toml");
  g_autoptr (C3Decision) reading = c3_policy_check (policy, path, C3_OP_READ);
  g_autoptr (C3Decision) writing = c3_policy_check (policy, path, C3_OP_WRITE);
  /* A project's rule holds in that project only. */
  return reading->verdict == C3_VERDICT_ALLOW && writing->verdict != C3_VERDICT_ALLOW
                 && writing->scope <= C3_SCOPE_GLOBAL
             ? c3_document_load (policy, path, C3_MASK_TOML, NULL)
             : NULL;
}

/* c3-proxy reads the file with no environment, so that a file cannot draw another secret into a request. */
static GArray *
list_keys (const C3Document *document, const GString *text, const char *file, C3MaskKind format)
{
  clearenv ();
  g_autoptr (C3Document) bare =
      format == C3_MASK_DOTENV
          ? c3_document_parse (text, c3_mask_guess_format (file, format), file, NULL, NULL)
          : NULL;
  return c3_key_notes_list (document, bare);
}

static int
show_keys (C3Cli *cli, const GString *text, const char *file, C3MaskKind format, C3Binder binder,
           GError **error)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  g_autoptr (C3Document) document = c3_document_from_text (policy, text, file, format, error);
  if (document == NULL)
    return C3_EXIT_ERROR;
  g_autoptr (C3Document) settings = binder == C3_BINDER_CARGO ? load_cargo_settings (policy, file) : NULL;
  g_autoptr (GArray) notes = binder != C3_BINDER_NONE ? c3_hosts_find (document, binder, settings, error)
                                                      : list_keys (document, text, file, format);
  if (notes == NULL)
    {
      g_autofree char *name = c3_cli_abbreviate (cli, file);
      g_prefix_error (error, "%s: ", name);
      return C3_EXIT_ERROR;
    }
  g_autoptr (GString) bytes = c3_key_notes_format (notes);
  fwrite (bytes->str, 1, bytes->len, stdout);
  return C3_EXIT_OK;
}

/* For a supervisor, which has judged and opened the file. It grants nothing that its caller does not have. */
static int
show_input (C3Cli *cli, const char *recipe, int binder, const char *file, GError **error)
{
  C3Mask mask = c3_mask_parse (recipe);
  G_GNUC_UNUSED g_autofree char *columns = mask.columns;
  if (mask.kind == C3_MASK_NONE || !g_path_is_absolute (file))
    {
      c3_cli_fail_usage (cli, error, _ ("Unexpected argument '%s'."), recipe);
      return C3_EXIT_ERROR;
    }
  c3_process_forbid_dumps ();
  g_autoptr (GString) text = c3_fd_read (
      STDIN_FILENO, file, c3_mask_is_preset (mask.kind) ? C3_PRESET_MAX_SIZE : C3_DOCUMENT_MAX_SIZE, error);
  return text != NULL && binder >= 0 ? show_keys (cli, text, file, mask.kind, (C3Binder) binder, error)
                                     : show_text (cli, text, file, &mask, error);
}

static int
run (C3Cli *cli, GError **error)
{
  g_autofree char *recipe = NULL;
  int binder = -1;
  const GOptionEntry options[] = { { "input", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &recipe },
                                   { "keys", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &binder },
                                   { NULL } };
  if (!c3_cli_parse (cli, options, 0, 1, error))
    return C3_EXIT_ERROR;
  if (recipe != NULL && cli->operands[0] != NULL)
    return show_input (cli, recipe, binder, cli->operands[0], error);
  g_auto (C3Order) order = { C3_ORDER_SHOW, c3_secrets_name_files (cli, cli->operands) };
  return c3_secrets_dispatch (cli, &order, error);
}

const C3Command c3_secrets_show_command = {
  .name = "show",
  .summary = N_ ("Print the masked copy of a file, with a stand-in for each secret"),
  .operands = "[FILE]",
  .example = "c3 secrets show .env.local",
  .run = run,
};
