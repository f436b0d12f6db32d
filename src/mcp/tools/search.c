/* The server lists the tree and judges each file; the job opens only those that passed. */
#include "mcp/tools/files.h"

#include "base/path.h"
#include "base/text.h"
#include "git/ignore.h"
#include "policy/git-source.h"

#include <poll.h>

typedef struct
{
  C3McpCall *call;
  const C3Names *top;
  C3Glob *filter; /* May be NULL. */
  gboolean filter_excludes;
  C3Ignores *ignored;
  guint top_depth;
  GPtrArray *files;
  C3Taint taint;
} Selection;

static void
clear_selection (Selection *self)
{
  c3_glob_free (self->filter);
  g_ptr_array_unref (self->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Selection, clear_selection)

/* As a project's rule would match, were the project at the working directory or at the top. */
static gboolean
passes_filter (const Selection *self, const char *path)
{
  if (self->filter == NULL)
    return TRUE;
  g_autoptr (C3Key) key = c3_key_new (path);
  g_autoptr (C3Key) cwd = c3_key_new (c3_view_get_cwd (c3_policy_get_view (self->call->policy))->real);
  const C3Base bases[] = { { self->top_depth, self->top_depth },
                           { c3_key_get_depth (cwd), c3_key_shared_depth (cwd, key) } };
  const C3Anchors anchors = { bases, G_N_ELEMENTS (bases), .floor = &bases[0] };
  return (c3_glob_match (self->filter, key, &anchors, 0) >= 0) != self->filter_excludes;
}

static void
select_if_allowed (Selection *self, const C3Entry *entry)
{
  C3Policy *policy = self->call->policy;
  /* Below the name that was typed, which a rule may match, unless ".." made that name mean another folder. */
  const char *folder = strstr (self->top->typed, "..") != NULL ? self->top->real : self->top->absolute;
  g_autofree char *path = c3_path_join (folder, entry->relative);
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), "/", path);
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (policy, names, C3_OP_READ);
  if (decision->verdict != C3_VERDICT_ALLOW || strcmp (names->real, entry->path) != 0)
    return;

  g_ptr_array_add (self->files, g_strdup (entry->path));
  if (decision->lifted != NULL)
    g_ptr_array_add (self->call->decisions, g_steal_pointer (&decision));
  if (self->taint != C3_TAINT_BOTH)
    self->taint |= c3_taint_of_names (policy, names);
}

static gboolean
is_cancelled (const C3McpCall *call)
{
  return poll (&(struct pollfd){ call->terms.cancel_fd, POLLIN }, 1, 0) > 0;
}

/* What may or may not be ignored is searched, if the policy allows it. */
static gboolean
is_ignored (C3Ignores *ignores, const C3Entry *entry)
{
  return strcmp (entry->name, ".git") == 0 || strcmp (entry->name, "node_modules") == 0
         || c3_ignores_match (ignores, entry->path, entry->type == C3_FILE_FOLDER, entry->siblings)
                == C3_IGNORE_EXCLUDED;
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  Selection *self = data;
  if (is_ignored (self->ignored, entry) || c3_is_kernel_path (entry->path))
    return C3_WALK_PRUNE;
  if (entry->type == C3_FILE_REGULAR && passes_filter (self, entry->path))
    select_if_allowed (self, entry);
  return entry->type == C3_FILE_FOLDER && is_cancelled (self->call) ? C3_WALK_STOP : C3_WALK_CONTINUE;
}

static gboolean
select_below (Selection *self)
{
  g_autoptr (C3Key) top = c3_key_new (self->top->real);
  static const char *const own_files[] = { ".ignore", NULL };
  const C3GitSource source = c3_policy_get_git_source (self->call->policy);
  g_autoptr (C3Ignores) ignored = c3_ignores_new (&source, &(C3IgnoreOptions){ C3_IGNORE_AS_GIT, own_files });
  self->ignored = ignored;
  self->top_depth = c3_key_get_depth (top);
  const C3Walk walk = { visit, .data = self, .deadline = self->call->terms.deadline };
  if (!c3_walk (&walk, self->top->real, NULL))
    return c3_mcp_call_fail (
        self->call, "[c3-mcp:timed_out] %s is too large to search. Name a smaller folder.", self->top->typed);
  c3_texts_sort (self->files);
  /* A denied folder's refusal says more than an empty result. */
  if (self->files->len == 0)
    c3_mcp_call_judge_file (self->call, self->top, C3_OP_READ);
  return TRUE;
}

static gboolean
read_patterns (Selection *self)
{
  C3McpCall *call = self->call;
  g_autoptr (GError) error = NULL;
  g_autoptr (GRegex) regex =
      c3_file_job_compile_pattern (c3_mcp_call_get_text (call, "pattern", ""), FALSE, &error);
  const char *glob = c3_mcp_call_get_text (call, "glob", NULL);
  if (regex == NULL)
    return c3_mcp_call_fail (call, "\"pattern\" is malformed: %.2000s", error->message);
  self->filter_excludes = glob != NULL && glob[0] == '!';
  self->filter = glob != NULL ? c3_glob_new (glob + self->filter_excludes, &error) : NULL;
  return error == NULL || c3_mcp_call_fail (call, "\"glob\" is malformed: %s", error->message);
}

static void
take_matches (C3McpCall *call, const C3FileJobReport *report)
{
  c3_append_valid_text (call->result->text, report->data->str, report->data->len);
  if (report->data->len == 0)
    g_string_assign (call->result->text, "No matches.");
  if (report->is_cut)
    c3_mcp_call_note_truncation (call, "Narrow the pattern, the path or the glob.");
  if (report->count > 0)
    c3_mcp_call_note (call,
                      "Files not searched to their end: %" G_GUINT64_FORMAT
                      ". They are over 16 MiB or unreadable, or the pattern backtracks too much.",
                      report->count);
  /* The same words whether or not a file was left out, which would tell that it exists. */
  c3_mcp_call_note (call, "Results are limited by policy: denied files are never searched.");
}

static void
search (C3McpCall *call)
{
  C3View *view = c3_policy_get_view (call->policy);
  g_autoptr (C3Names) top = c3_mcp_call_resolve_path (call);
  g_auto (Selection) selection = { call, top, .files = g_ptr_array_new_with_free_func (g_free) };
  if (!read_patterns (&selection))
    return;

  g_autofree char *granted = NULL;
  if (top->type == C3_FILE_FOLDER)
    {
      granted = c3_mcp_call_judge_folder (call, top);
      if (call->decisions->len == 0 && !select_below (&selection))
        return;
    }
  else
    {
      granted = g_strdup (top->real);
      c3_mcp_call_judge_file (call, top, C3_OP_READ);
      g_ptr_array_add (selection.files, g_strdup (top->real));
      selection.taint = top->type == C3_FILE_REGULAR ? c3_taint_of_names (call->policy, top) : C3_TAINT_NONE;
    }

  GVariant *job = c3_file_job_new_search (c3_mcp_call_get_text (call, "pattern", ""),
                                          c3_mcp_call_get_flag (call, "ignore_case"),
                                          c3_view_get_cwd (view)->real, selection.files);
  g_auto (C3Outcome) outcome = { 0 };
  if (c3_mcp_call_run_job (call, (C3Work){ .path = granted, .may_not_end = TRUE }, job, &outcome))
    {
      if (top->type == C3_FILE_MISSING)
        c3_mcp_call_fail (call, "%s: No such file or directory.", top->typed);
      else if (c3_mcp_call_check_report (call, top, &outcome.report))
        take_matches (call, &outcome.report);
    }
  /* Also after a deadline, which a pattern can be made to reach only on a match. */
  if (outcome.has_started)
    c3_mcp_call_taint (call, selection.taint);
}

const C3McpTool c3_search_tool = {
  .name = "search",
  .title = "Search in files",
  .description =
      "Search the contents of files with a regular expression, line by line, and get path:line:text "
      "for each match. Use this rather than grep in shell: it skips denied files instead of being "
      "refused, so results are limited by policy. It also skips binary files, links, .git, "
      "node_modules and what .gitignore lists, unless path names them.",
  .traits = C3_TRAIT_READ_ONLY | C3_TRAIT_IDEMPOTENT | C3_TRAIT_SLOW,
  .parameters =
      (const C3McpParameter[]){
          { "pattern", C3_PARAMETER_FILLED_TEXT, TRUE,
            "A Perl-compatible regular expression, such as fn\\s+\\w+." },
          { "path", C3_PARAMETER_TEXT, FALSE,
            "The folder or file to search. The working directory if left out." },
          { "glob", C3_PARAMETER_TEXT, FALSE,
            "Search only the files that match this glob, such as *.py or src/**/*.{ts,tsx}. With a leading "
            "!, search all other files." },
          { "ignore_case", C3_PARAMETER_FLAG, FALSE, "Match either letter case." },
          C3_TIMEOUT_PARAMETER (C3_FILE_TIMEOUT_S),
          { NULL },
      },
  .timeout_s = C3_FILE_TIMEOUT_S,
  .subject = "path",
  .run = search,
};
