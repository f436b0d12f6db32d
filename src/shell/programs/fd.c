/* fd, which lists files by their names and may run a command for each. */
#include "shell/programs/handlers.h"

#include "shell/eval/regex.h"
#include "shell/programs/filter.h"

#include <fnmatch.h>
#include <string.h>

static gboolean
takes (const C3ProgramCall *call, const GRegex *regex, const char *glob, const char *path)
{
  const char *subject =
      c3_call_has (call, "-p") ? c3_place_enter (&call->place, path).folder : c3_last_name (path);
  if (regex != NULL ? c3_regex_test (call->shell, regex, subject) == C3_TRUTH_FALSE
                    : glob != NULL && fnmatch (glob, subject, FNM_CASEFOLD) != 0)
    return FALSE;

  const char *dot = strrchr (c3_last_name (path), '.');
  gboolean has_extension = !c3_call_has (call, "-e");
  gboolean has_type = !c3_call_has (call, "-t");
  C3_EACH_ARGUMENT (argument, call)
    if (g_strcmp0 (argument->option, "-e") == 0)
      has_extension |=
          dot != NULL && g_ascii_strcasecmp (dot + 1, argument->value + (*argument->value == '.')) == 0;
    else if (g_strcmp0 (argument->option, "-t") == 0 && !has_type)
      {
        g_autoptr (C3Names) names = c3_place_resolve (&call->place, path);
        const C3FileType type = names == NULL                              ? C3_FILE_MISSING
                                : c3_call_is (call, C3_FLAG_FOLLOWS_LINKS) ? names->type
                                                                           : names->entry_type;
        const char letter = *(c3_is_one_of (argument->value, "l symlink") ? "l" : argument->value);
        has_type = letter == 'f'   ? type == C3_FILE_REGULAR
                   : letter == 'd' ? type == C3_FILE_FOLDER
                   : letter == 'x'
                       ? type == C3_FILE_REGULAR && g_file_test (names->real, G_FILE_TEST_IS_EXECUTABLE)
                       : letter != 'l' || type == C3_FILE_LINK;
      }
  return has_extension && has_type;
}

static C3Fields
list_found (const C3ProgramCall *call)
{
  const C3Fields patterns = c3_call_list (call, C3_ROLE_SCRIPT);
  const char *pattern = c3_fields_first (patterns, NULL);
  const gboolean is_glob = c3_call_has (call, "-g");
  g_autoptr (GRegex) regex = pattern != NULL && !is_glob ? c3_regex_new (pattern, FALSE, TRUE) : NULL;
  C3Filter *filter = c3_filter_new (call);
  C3Fields tops = c3_fields_or (call->shell, c3_call_list (call, C3_ROLE_PATH), "");
  C3Fields found = { 0 };
  for (guint i = 0; i < tops.n; i++)
    {
      const C3Fields paths = c3_filter_list (filter, tops.items[i].text, TRUE);
      for (guint j = 0; j < paths.n && c3_shell_step (call->shell); j++)
        if (takes (call, regex, is_glob ? pattern : NULL, paths.items[j].text))
          c3_fields_add (call->shell, &found, paths.items[j].text, NULL);
    }
  return found;
}

void
c3_follow_fd (C3ProgramCall *call)
{
  C3Argument *last = call->n_arguments > 0 ? &call->arguments[call->n_arguments - 1] : NULL;
  if (last == NULL || last->role != C3_ROLE_COMMAND)
    return;
  /* It is run here, once for each file. */
  last->role = C3_ROLE_TEXT;
  C3Fields command = c3_fields_from (call->argv, last->index);
  command.n -= strcmp (command.items[command.n - 1].text, ";") == 0;
  if (strchr (c3_fields_join (call->shell, command, " "), '{') == NULL)
    c3_fields_add (call->shell, &command, "{}", NULL);
  const C3Fields found = list_found (call);
  for (guint i = 0; i < found.n && c3_shell_step (call->shell); i++)
    c3_call_run (call, c3_fill_placeholders (call->shell, command, found.items[i].text));
}

void
c3_print_fd (const C3ProgramCall *call, GString *out)
{
  if (!c3_call_has (call, "-x"))
    c3_append_names (call->shell, out, list_found (call));
}
