/* Running a registered hook the way its client does. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "clients/hook/leaks.h"
#include "clients/setup/inspect.h"

#include <gio/gio.h>
#include <string.h>

/* Tier 0, so that no config opens it. */
#define REFUSED_NAME "secrets.enc"
#define SESSION "c3-doctor"
#define HARMLESS_NAME "c3-doctor-probe"

/* The hook knows it as a secret from its environment. */
#define DUMMY_VALUE "0nly4Pr0be7x2Qv9Lk3Zt8"
#define DUMMY_VARIABLE "C3_DOCTOR_TOKEN=" DUMMY_VALUE

/* A read of @name, or with @output the end of that read. */
static char *
make_payload (const C3Registration *registration, const char *name, const char *output)
{
  const C3Envelope *envelope = registration->client->envelope;
  const C3Tool *tool = registration->client->tools;
  while (tool->kind != C3_TOOL_READ)
    tool++;
  const char *folder = c3_view_get_cwd (c3_policy_get_view (registration->policy))->absolute;
  g_autofree char *path = c3_path_join (folder, name);
  g_autofree char *argument = g_strconcat (envelope->arguments[0], ".path", NULL);
  const char *const fields[][2] = {
    { envelope->cwd[0], folder },
    { envelope->session[0], SESSION },
    { envelope->tool, tool->name },
    { output != NULL ? envelope->output[0] : argument, output != NULL ? output : path },
    { envelope->event, output != NULL ? "PostToolUse" : "PreToolUse" },
  };

  g_autoptr (C3JsonDoc) doc = c3_json_doc_new ("{}", 2, C3_JSON_STRICT, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      g_auto (GStrv) place = g_strsplit (fields[i][0], ".", -1);
      g_autofree char *value = c3_json_quote (fields[i][1]);
      c3_json_doc_set (doc, (C3JsonPath) place, value, NULL);
    }
  return g_strdup (c3_json_doc_get_text (doc));
}

static void
keep_result (GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

static gboolean
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

/* Returns the status, or -1. */
static int
run (const char *command, const char *payload, char **out, char **err, GError **error)
{
  /* A shell feeds the payload, so that a hook that ends without reading it sends its SIGPIPE there. */
  static const char feed[] = "printf %s \"$1\" 2>/dev/null | " DUMMY_VARIABLE " /bin/sh -c \"$2\"";
  g_autoptr (GSubprocess) shell =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, error, "/bin/sh",
                        "-c", feed, "sh", payload, command, NULL);
  if (shell == NULL)
    return -1;

  g_autoptr (GCancellable) late = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  const guint timer = g_timeout_add_seconds (C3_CLIENT_TIMEOUT_S, cancel, late);
  g_subprocess_communicate_utf8_async (shell, NULL, late, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timer);
  if (g_subprocess_communicate_utf8_finish (shell, result, out, err, error)
      && g_subprocess_get_if_exited (shell))
    return g_subprocess_get_exit_status (shell);

  g_subprocess_force_exit (shell);
  g_clear_error (error);
  c3_fail (error, C3_ERROR_FAILED, "%s", _ ("The hook gave no answer to a test call."));
  return -1;
}

static gboolean
probe_read (const C3Registration *registration, const char *command, const char *name, GError **error)
{
  g_autofree char *payload = make_payload (registration, name, NULL);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  const int status = run (command, payload, &out, &err, error);
  if (status < 0)
    return FALSE;

  g_autoptr (C3Decision) wanted = c3_policy_check (registration->policy, name, C3_OP_READ);
  if (wanted->verdict == C3_VERDICT_ALLOW)
    return (status == 0 && *out == '\0')
           || c3_fail (error, C3_ERROR_FAILED, _ ("The hook did not let a harmless read pass: %.300s"),
                       g_strstrip (*err != '\0' ? err : out));
  return (status == 2 && strstr (err, "[c3-access:") != NULL)
         || c3_fail (error, C3_ERROR_FAILED,
                     _ ("The hook did not answer a read of %s with c3's refusal. %.300s"), name,
                     g_strstrip (err));
}

static gboolean
probe_output (const C3Registration *registration, const char *command, GError **error)
{
  g_autofree char *payload = make_payload (registration, HARMLESS_NAME, DUMMY_VALUE);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  return run (command, payload, &out, &err, error) >= 0
         && ((strstr (out, C3_STAND_IN_MARK) != NULL && strstr (out, DUMMY_VALUE) == NULL)
             || c3_fail (error, C3_ERROR_FAILED,
                         _ ("The hook did not redact a dummy secret in a tool's output. %.300s"),
                         g_strstrip (err)));
}

gboolean
c3_registration_probe (const C3Registration *registration, const C3HookStatus *status, gboolean is_own,
                       GError **error)
{
  const char *options = is_own ? " --" C3_PROBE_OPTION : "";
  g_autofree char *before =
      c3_hook_command_line (registration->client, status->program, C3_HOOK_FOR_CALL, options);
  g_autofree char *after =
      c3_hook_command_line (registration->client, status->program, C3_HOOK_FOR_OUTPUT, options);
  return probe_read (registration, before, REFUSED_NAME, error)
         && probe_read (registration, before, HARMLESS_NAME, error)
         && (!status->redacts || c3_is_inside_run () || probe_output (registration, after, error));
}
