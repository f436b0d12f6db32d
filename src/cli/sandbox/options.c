#include "cli/sandbox/options.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "cli/output.h"
#include "sandbox/mount/mount.h"

#include <errno.h>
#include <string.h>

/* A bare number is seconds, as for timeout(1). */
static gboolean
parse_timeout (const char *text, gint64 *seconds, GError **error)
{
  const gboolean is_bare = text[0] != '\0' && text[strspn (text, G_CSET_DIGITS)] == '\0';
  g_autofree char *duration = g_strconcat (text, is_bare ? "s" : "", NULL);
  if (c3_duration_parse (duration, seconds, error))
    return TRUE;
  g_prefix_error (error, "--timeout: ");
  return FALSE;
}

gboolean
c3_run_options_parse (C3RunOptions *self, C3Cli *cli, GError **error)
{
  g_autofree char *timeout = NULL;
  gboolean mask = FALSE;
  gboolean no_mask = FALSE;
  const GOptionEntry options[] = {
    { "backend", 0, 0, G_OPTION_ARG_FILENAME, &self->backend,
      N_ ("The sandbox: broker, mount, landlock or none (default: the first that works)"), "NAME" },
    { "image", 0, 0, G_OPTION_ARG_FILENAME, &self->image_reference,
      N_ ("Run the command in a local OCI image, named as oci:DIR[:TAG][@sha256:DIGEST]"), "IMAGE" },
    { "mask", 0, 0, G_OPTION_ARG_NONE, &mask,
      N_ ("Give programs masked copies of .env files and other secret files") },
    { "no-mask", 0, 0, G_OPTION_ARG_NONE, &no_mask,
      N_ ("Serve no masked copies, even if the config turns them on") },
    { "secret", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->secrets,
      N_ ("Send the real value of KEY, a .env key or a variable, to HOST; the command sees only a stand-in"),
      "KEY@HOST" },
    { "no-secrets", 0, 0, G_OPTION_ARG_NONE, &self->no_secrets,
      N_ ("Put no secret into any request, not even the tokens of ~/.npmrc or gh") },
    { "with", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->with,
      N_ ("Give the command the access that a tool needs, such as ssh-agent, gpg, docker or browser"),
      "KIT" },
    { "write", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->writable,
      N_ ("Also let the command write in DIR, which is created if it is missing"), "DIR" },
    { "allow-read", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->allow_read,
      N_ ("Let programs read one denied file; hooks still refuse it to the agent's tools"), "PATH" },
    { "hide-home", 0, 0, G_OPTION_ARG_NONE, &self->hides_home,
      N_ ("Hide your home folder, except for the project, toolchains and caches") },
    { "env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->env,
      N_ ("Pass this environment variable on to the command"), "NAME" },
    { "socket", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->sockets,
      N_ ("Let the command connect to this Unix socket"), "PATH" },
    { "host", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->hosts,
      N_ ("Let the command reach only the hosts that you name, such as *.example.com or localhost:5432"),
      "NAME" },
    { "no-network", 0, 0, G_OPTION_ARG_NONE, &self->no_network, N_ ("Cut the network off") },
    { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout,
      N_ ("Stop the command after this long, such as 90s or 1h"), "TIME" },
    { "allow-unenforced", 0, 0, G_OPTION_ARG_NONE, &self->allow_unenforced,
      N_ ("Run even if the back end cannot enforce a rule or a flag") },
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &self->quiet,
      N_ ("Print no summary of the sandbox at the start, or of the refusals at the end") },
    { NULL },
  };
  self->passed_over = g_ptr_array_new_with_free_func (g_free);
  self->command = c3_cli_cut_off_command (cli, options);
  if (!c3_cli_parse (cli, options, 0, 0, error)
      || (timeout != NULL && !parse_timeout (timeout, &self->timeout_s, error)))
    return FALSE;
  self->masking = no_mask ? C3_MASKING_OFF : mask ? C3_MASKING_ON : C3_MASKING_AS_CONFIGURED;
  if (self->image_reference != NULL && self->backend == NULL)
    self->backend = g_strdup (c3_mount_backend.name);
  if (self->image_reference != NULL && strcmp (self->backend, c3_mount_backend.name) != 0)
    return c3_cli_fail_usage (cli, error,
                              _ ("Only the mount back end can run an image. Leave out --backend."));
  if (self->secrets != NULL && (self->no_network || self->no_secrets))
    return c3_cli_fail_usage (cli, error, _ ("%s and --secret cannot be combined."),
                              self->no_network ? "--no-network" : "--no-secrets");
  return !self->no_network || self->hosts == NULL
         || c3_cli_fail_usage (cli, error, _ ("--no-network and --host cannot be combined."));
}

/* This comes before the plan, whose list of protected files would grow stale meanwhile. */
static gboolean
open_image (C3RunOptions *self, C3Cli *cli, gboolean only_checks, GError **error)
{
  self->image = c3_image_open (self->image_reference, c3_policy_get_view (c3_cli_get_policy (cli)), error);
  if (self->image != NULL && c3_image_is_cached (self->image))
    return TRUE;
  if (self->image != NULL && !only_checks && !self->quiet)
    c3_print_problem ("%s", _ ("Unpacking the image. Later runs will reuse it."));
  if (self->image != NULL && (only_checks ? c3_image_check : c3_image_unpack) (self->image, error))
    return TRUE;
  g_prefix_error (error, "--image %s: ", self->image_reference);
  return FALSE;
}

C3Plan *
c3_run_options_plan (C3RunOptions *self, C3Cli *cli, gboolean explains, GError **error)
{
  if (self->image_reference != NULL && self->image == NULL && !open_image (self, cli, explains, error))
    return NULL;
  const C3Backend *backend = c3_backend_choose (self->backend, self->passed_over, error);
  const C3PlanRequest request = {
    .reach = C3_REACH_PROJECT,
    .network = self->no_network ? C3_NETWORK_NONE : C3_NETWORK_OPEN,
    .hosts = (const char *const *) self->hosts,
    .masking = self->masking,
    .command = (const char *const *) self->command,
    .writable = (const char *const *) self->writable,
    .allow_read = (const char *const *) self->allow_read,
    .env = (const char *const *) self->env,
    .sockets = (const char *const *) self->sockets,
    .with = (const char *const *) self->with,
    .secrets = (const char *const *) self->secrets,
    .binds_nothing = self->no_secrets,
    .hides_home = self->hides_home,
    .image = self->image != NULL ? &self->image->plan : NULL,
    .serves_hooks = TRUE,
    .inherits_output = !explains && !self->is_errand,
    .explains = explains,
  };
  return backend != NULL ? c3_backend_plan (backend, c3_cli_get_policy (cli), &request, error) : NULL;
}

void
c3_run_options_clear (C3RunOptions *self)
{
  const GStrv lists[] = { self->writable, self->allow_read, self->env,     self->sockets,
                          self->hosts,    self->secrets,    self->command, self->with };
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    g_strfreev (lists[i]);
  g_free (self->backend);
  g_free (self->image_reference);
  c3_image_free (self->image);
  g_clear_pointer (&self->passed_over, g_ptr_array_unref);
}

int
c3_exit_for_outcome (C3RunEvent outcome)
{
  switch (outcome.state)
    {
    case C3_RUN_EXITED:
      return outcome.value;
    case C3_RUN_SIGNALLED:
      return C3_EXIT_SIGNALLED + outcome.value;
    case C3_RUN_NOT_STARTED:
      return outcome.value == ENOENT ? C3_EXIT_NOT_FOUND : C3_EXIT_CANNOT_START;
    case C3_RUN_TIMED_OUT:
      return C3_EXIT_TIMED_OUT;
    default:
      return C3_EXIT_RUN_FAILED;
    }
}
