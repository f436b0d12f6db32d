#include "mcp/tools/files.h"

#include "base/path.h"

gboolean
c3_is_kernel_path (const char *path)
{
  return c3_path_below ("/proc", path) != NULL || c3_path_below ("/sys", path) != NULL
         || (c3_path_below ("/dev", path) != NULL && c3_path_below ("/dev/shm", path) == NULL);
}

C3Names *
c3_mcp_call_resolve_path (const C3McpCall *call)
{
  return c3_view_resolve (c3_policy_get_view (call->policy), NULL, c3_mcp_call_get_text (call, "path", "."));
}

static void
refuse_kernel_path (C3McpCall *call, const C3Names *names)
{
  if (names->problem == NULL && (c3_is_kernel_path (names->absolute) || c3_is_kernel_path (names->real)))
    g_ptr_array_add (call->decisions,
                     c3_decision_new_finding (
                         C3_VERDICT_DENY, C3_CAUSE_INPUT,
                         "The file tools do not reach into /proc, /sys or /dev. Use the shell tool."));
}

char *
c3_mcp_call_judge_folder (C3McpCall *call, const C3Names *folder)
{
  refuse_kernel_path (call, folder);
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (call->policy, folder, C3_OP_READ);
  if (decision->verdict != C3_VERDICT_ALLOW && decision->cause != C3_CAUSE_RULE)
    {
      g_ptr_array_add (call->decisions, g_steal_pointer (&decision));
      return NULL;
    }

  char *granted = g_strdup (folder->real);
  while (decision->verdict == C3_VERDICT_DENY && strcmp (granted, "/") != 0)
    {
      g_autofree char *below = granted;
      granted = g_path_get_dirname (below);
      c3_decision_free (decision);
      decision = c3_policy_check (call->policy, granted, C3_OP_READ);
    }
  return granted;
}

/* As in a run, a grant that was saved for the project follows no link. */
static gboolean
is_within_any (C3Policy *policy, const char *const *grants, gboolean are_saved, const char *path)
{
  for (; grants != NULL && *grants != NULL; grants++)
    {
      g_autoptr (C3Names) place = c3_view_resolve (c3_policy_get_view (policy), NULL, *grants);
      if (place->problem == NULL && c3_path_below (are_saved ? place->absolute : place->real, path) != NULL)
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_writable_place (C3Policy *policy, const char *path)
{
  const char *project = c3_policy_get_project (policy)->path;
  g_autoptr (GArray) sources = c3_policy_list_sources (policy, NULL);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      if (is_within_any (policy, (const char *const *) config->grants[C3_GRANT_WRITABLE], FALSE, path)
          || is_within_any (policy, c3_config_get_project_grants (config, project, C3_GRANT_WRITABLE), TRUE,
                            path))
        return TRUE;
    }
  return FALSE;
}

/* Else a line in ~/.bashrc would do what the shell's sandbox may not. */
static gboolean
writes_outside (const C3McpCall *call, const C3Decision *decision)
{
  const char *project = c3_policy_get_project (call->policy)->path;
  return decision->op != C3_OP_READ && decision->verdict == C3_VERDICT_ALLOW
         && (strcmp (project, "/") == 0 || c3_path_below (project, decision->file) == NULL)
         && !is_writable_place (call->policy, decision->file);
}

void
c3_mcp_call_judge_file (C3McpCall *call, const C3Names *file, C3Op op)
{
  C3Decision *decision = c3_policy_decide_alone (call->policy, file, op);
  g_ptr_array_add (call->decisions, decision);
  refuse_kernel_path (call, file);
  if (!writes_outside (call, decision))
    return;
  c3_mcp_ask_by_rule (decision, "mcp:outside-project");
  c3_decision_set_finding (decision,
                           "The user must approve before you write %s, which is outside the project %s.",
                           decision->file, c3_policy_get_project (call->policy)->path);
}

gboolean
c3_mcp_call_check_report (C3McpCall *call, const C3Names *names, const C3FileJobReport *report)
{
  static const char *const causes[C3_N_JOB_STATUSES] = {
    [C3_JOB_NOT_A_FILE] = "It is not a regular file",
    [C3_JOB_TOO_LARGE] = ("The file is too large for this tool, which edits files of up to 16 MiB and reads "
                          "only the first 1 GiB. Use the shell tool"),
    [C3_JOB_BINARY] =
        "It is a binary file, UTF-16 text or an image over 3 MiB. Use the shell tool to convert it",
    [C3_JOB_NO_MATCH] = "old_string is not in the file. Read the file again, and copy the text exactly",
    [C3_JOB_WOULD_LOSE] =
        "The file is unchanged, as c3 could not keep its setuid or setgid bit or its attributes",
  };
  if (report->status == C3_JOB_DONE)
    return TRUE;
  if (report->status == C3_JOB_MANY_MATCHES)
    return c3_mcp_call_fail (call,
                             "%s: old_string is in the file %" G_GUINT64_FORMAT
                             " times. Add the lines around the one that you mean, or set replace_all.",
                             names->typed, report->count);
  if (report->status == C3_JOB_NOT_A_FILE && names->type == C3_FILE_FOLDER)
    return c3_mcp_call_fail (call, "%s: It is a folder. Use the list tool.", names->typed);
  return c3_mcp_call_fail (call, "%s: %s.", names->typed,
                           causes[report->status] != NULL ? causes[report->status]
                                                          : g_strerror ((int) report->count));
}
