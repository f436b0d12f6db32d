/* grep, ripgrep and ag. */
#include "shell/programs/handlers.h"

#include "shell/eval/regex.h"
#include "shell/programs/narrow.h"

#include <string.h>

#define MAX_SEARCHED_SIZE (8 * C3_MIB)

static GRegex *
compile_patterns (const C3ProgramCall *call)
{
  const char *patterns = c3_fields_join (call->shell, c3_call_list (call, C3_ROLE_SCRIPT), "\n");
  const char *name = call->program->name;
  const gboolean is_fixed = c3_call_has (call, "-F") || strcmp (name, "fgrep") == 0;
  const gboolean is_basic = strstr (name, "grep") != NULL && *name != 'e' && !c3_call_has (call, "-E");
  g_autofree char *escaped = is_fixed ? g_regex_escape_string (patterns, -1) : NULL;
  if (*patterns == '\0' || c3_call_has (call, "-f"))
    return NULL;
  return c3_regex_new (is_fixed ? escaped : patterns, is_basic && !is_fixed,
                       c3_call_has (call, "-i") || call->program->dialect == C3_DIALECT_AG);
}

void
c3_print_matching_files (const C3ProgramCall *call, C3Fields paths, GString *out)
{
  g_autoptr (GRegex) regex = !c3_call_has (call, "-v") ? compile_patterns (call) : NULL;
  for (guint i = 0; i < paths.n && c3_shell_step (call->shell); i++)
    {
      const gboolean has_time = g_get_monotonic_time () < call->shell->walk_deadline;
      g_autoptr (C3Names) names =
          regex != NULL && has_time ? c3_place_resolve (&call->place, paths.items[i].text) : NULL;
      g_autoptr (GString) text =
          names != NULL ? c3_shell_read_file (call->shell, names->absolute, MAX_SEARCHED_SIZE) : NULL;
      if (names != NULL && names->entry_type == C3_FILE_LINK
          && g_str_has_prefix (call->program->name, "git/"))
        continue;
      if (text == NULL
          || c3_regex_test_bytes (call->shell, regex, text->str, text->len)
                 != c3_truth (c3_call_has (call, "-L")))
        c3_append_name (call->shell, out, paths.items[i].text);
    }
}

static C3Filter *
make_filter (const C3ProgramCall *call)
{
  C3Filter *filter = c3_filter_new (call);
  const guint n_unrestricted = c3_call_count (call, "-u");
  if (n_unrestricted > 1 && call->program->dialect == C3_DIALECT_RIPGREP)
    filter->flags &= ~(guint32) C3_FLAG_SKIPS_HIDDEN;
  if (g_strcmp0 (c3_call_get (call, "--directories"), "recurse") == 0)
    filter->flags |= C3_FLAG_RECURSIVE;
  /* ag and ack have an option for each type. */
  for (guint i = 1; *call->program->name == 'a' && i < call->argv.n; i++)
    {
      const char *word = call->argv.items[i].text;
      if (g_str_has_prefix (word, "--")
          && c3_program_find (c3_arena_concat (call->shell->arena, "(type)/", word + 2, "")) != NULL)
        c3_filter_add (filter, C3_ROLE_TYPE, word + 2);
    }
  return filter;
}

/* With no path, grep -r searches the working directory, and so do the others unless they have input. */
static C3Fields
list_tops (const C3ProgramCall *call, const C3Filter *filter)
{
  const C3Fields tops = c3_call_list (call, C3_ROLE_PATH);
  const gboolean searches_here =
      (filter->flags & C3_FLAG_RECURSIVE) != 0
      && (call->io.input == NULL || filter->dialect == C3_DIALECT_GREP || c3_call_is (call, C3_FLAG_LISTS));
  return tops.n == 0 && searches_here ? c3_fields_single (call->shell, ".") : tops;
}

/* The status of grep -q on one line of input, or on one file that a loop has named. A file that is spelled
 * out may be one that the loop waits for. */
static C3Truth
test_quietly (const C3ProgramCall *call)
{
  const C3Fields paths = c3_call_list (call, C3_ROLE_PATH);
  const C3Word *origin = call->argv.items[call->argv.n - 1].origin;
  if (paths.n > 1 || c3_call_has (call, "-x")
      || (paths.n == 1 && (origin == NULL || c3_word_get_plain (origin) != NULL)))
    return C3_TRUTH_UNKNOWN;
  g_autofree char *text = g_strdup (c3_call_read_all (call, C3_ROLE_PATH));
  if (g_str_has_suffix (text, "\n"))
    text[strlen (text) - 1] = '\0';
  const gboolean is_inverted = c3_call_has (call, "-v");
  if (*text == '\0' || !c3_is_known (text) || ((paths.n == 0 || is_inverted) && strchr (text, '\n') != NULL))
    return C3_TRUTH_UNKNOWN;
  g_autoptr (GRegex) regex = compile_patterns (call);
  const C3Truth matches = c3_regex_test (call->shell, regex, text);
  return is_inverted ? c3_truth_not (matches) : matches;
}

void
c3_follow_search (C3ProgramCall *call)
{
  /* A status that is not known goes both ways, so a large file loses nothing here. */
  const char *limit = call->shell->limit;
  if (call->shell->n_loops > 0 && c3_call_has (call, "-q"))
    call->states->items[0].status = test_quietly (call);
  call->shell->limit = call->io.input == NULL ? limit : call->shell->limit;
  C3Filter *filter = make_filter (call);
  if (!c3_call_is (call, C3_FLAG_LISTS))
    c3_follow_search_of (filter, list_tops (call, filter), call->argv.items[call->last_option].origin);
}

static void
print_matching_lines (const C3ProgramCall *call, GString *out)
{
  g_autoptr (GRegex) regex = compile_patterns (call);
  const C3Fields lines = c3_fields_split (call->shell, c3_call_read_all (call, C3_ROLE_PATH), "\n");
  for (guint i = 0; i < lines.n && c3_shell_step (call->shell); i++)
    if (!c3_is_known (lines.items[i].text)
        || c3_regex_test (call->shell, regex, lines.items[i].text) != c3_truth (c3_call_has (call, "-v")))
      c3_append_line (out, lines.items[i].text);
}

void
c3_print_search (const C3ProgramCall *call, GString *out)
{
  C3Filter *filter = make_filter (call);
  const C3Fields tops = list_tops (call, filter);
  const gboolean names_files = c3_call_has (call, "-l") || c3_call_has (call, "-L");
  if (!names_files && !c3_call_is (call, C3_FLAG_LISTS))
    {
      const gboolean is_plain =
          !c3_call_has (call, "-o") && !c3_call_has (call, "-q")
          && (tops.n == 0
              || (tops.n == 1 && c3_place_get_type (&call->place, tops.items[0].text) != C3_FILE_FOLDER));
      if (is_plain)
        print_matching_lines (call, out);
      else
        g_string_append (out, C3_UNKNOWN "\n");
      return;
    }

  const gboolean is_implied = c3_call_list (call, C3_ROLE_PATH).n == 0;
  for (guint i = 0; i < tops.n && c3_shell_step (call->shell); i++)
    {
      const char *top = tops.items[i].text;
      const gboolean is_folder = c3_place_get_type (&call->place, top) == C3_FILE_FOLDER;
      if ((is_folder && (filter->flags & C3_FLAG_RECURSIVE) == 0)
          || c3_filter_skips_operand (filter, top, is_folder))
        continue;
      const C3Fields paths = is_folder ? c3_filter_list (filter, is_implied ? "" : top, FALSE)
                                       : c3_fields_single (call->shell, top);
      if (names_files)
        c3_print_matching_files (call, paths, out);
      else
        c3_append_names (call->shell, out, paths);
    }
}
