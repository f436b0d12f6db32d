/* The output of programs that print the names of files. */
#include "shell/programs/handlers.h"

#include "shell/eval/fresh.h"

#include <string.h>

#define FOUR_COLUMNS C3_UNKNOWN " " C3_UNKNOWN " " C3_UNKNOWN " " C3_UNKNOWN " "

void
c3_print_pwd (const C3ProgramCall *call, GString *out)
{
  c3_append_line (out, call->place.folder);
}

void
c3_print_basename (const C3ProgramCall *call, GString *out)
{
  C3Fields paths = c3_call_list_operands (call);
  const char *suffix = c3_call_get (call, "-s");
  if (suffix == NULL && paths.n == 2 && !c3_call_has (call, "-a"))
    suffix = paths.items[--paths.n].text;
  for (guint i = 0; i < paths.n; i++)
    {
      g_autofree char *name = g_path_get_basename (paths.items[i].text);
      if (suffix != NULL && g_str_has_suffix (name, suffix) && strcmp (name, suffix) != 0)
        name[strlen (name) - strlen (suffix)] = '\0';
      c3_append_line (out, name);
    }
}

void
c3_print_dirname (const C3ProgramCall *call, GString *out)
{
  C3_EACH_ARGUMENT (argument, call)
    {
      g_autofree char *folder = g_path_get_dirname (argument->value);
      c3_append_line (out, c3_is_known (argument->value) || strcmp (folder, ".") != 0 ? folder : C3_UNKNOWN);
    }
}

void
c3_print_realpath (const C3ProgramCall *call, GString *out)
{
  C3_EACH_ARGUMENT (argument, call)
    if (argument->option == NULL)
      {
        const gboolean is_known = c3_is_known (argument->value) && !call->place.is_remote;
        g_autoptr (C3Names) names = is_known ? c3_place_resolve (&call->place, argument->value) : NULL;
        c3_append_line (out, names != NULL ? names->real : argument->value);
      }
}

void
c3_print_which (const C3ProgramCall *call, GString *out)
{
  C3_EACH_ARGUMENT (argument, call)
    c3_append_line (g_string_append (out, C3_UNKNOWN "/"), argument->value);
}

static const char *
find_temporary_folder (const C3ProgramCall *call, gboolean has_template)
{
  const char *named = c3_call_get (call, c3_call_has (call, "-p") ? "-p" : "--tmpdir");
  if (named != NULL && *named != '\0')
    return named;
  if (named == NULL && has_template && !c3_call_has (call, "-t"))
    return NULL;
  const C3ShellState *state = call->states->items;
  const char *own = c3_state_passes_on (state, "TMPDIR") ? c3_state_get (state, "TMPDIR") : NULL;
  return own != NULL && *own != '\0' ? own : "/tmp";
}

void
c3_follow_mktemp (C3ProgramCall *call)
{
  const C3Fields templates = c3_call_list_operands (call);
  const char *template = c3_fields_first (templates, "");
  const char *folder = find_temporary_folder (call, templates.n > 0);
  const char *random = strstr (c3_last_name (template), "XXX");
  /* The place in the command tells one call's name from another's. */
  const C3Word *origin = call->argv.items[0].origin;
  g_autofree char *name =
      g_strdup_printf ("%.*stmp" C3_UNKNOWN "%" G_GSIZE_FORMAT,
                       (int) ((random != NULL ? random : c3_last_name (template)) - template), template,
                       origin != NULL ? origin->end : 0);
  const char *path = c3_place_join (&call->place,
                                    folder != NULL                         ? folder
                                    : *name == '/' || *name == *C3_UNKNOWN ? ""
                                                                           : ".",
                                    name);
  g_autoptr (C3Names) names = c3_place_resolve (&call->place, path);
  if (names != NULL)
    c3_shell_claim (call->shell, names->real);
  if (!c3_call_has (call, "-u"))
    c3_place_touch (&call->place, path, C3_OP_CREATE);
  if (c3_call_has (call, "-d") && !c3_call_has (call, "-u") && c3_place_get_marks (&call->place, path) != 0)
    c3_place_assume_folder (&call->place, path);
  c3_stream_add_text (call->io.output, c3_arena_concat (call->shell->arena, path, "\n", ""));
  call->has_printed = TRUE;
}

/* It also serves as a test that a file exists. */
void
c3_follow_ls (C3ProgramCall *call)
{
  const C3Fields paths = c3_call_list_operands (call);
  if (paths.n == 1 && c3_is_known (paths.items[0].text)
      && c3_place_get_type (&call->place, paths.items[0].text) == C3_FILE_REGULAR)
    call->states->items[0].status = C3_TRUTH_TRUE;
}

void
c3_print_ls (const C3ProgramCall *call, GString *out)
{
  const char *details = c3_call_has (call, "-l") ? FOUR_COLUMNS FOUR_COLUMNS : "";

  C3Fields paths = c3_fields_or (call->shell, c3_call_list_operands (call), ".");
  for (guint i = 0; i < paths.n; i++)
    {
      const char *path = paths.items[i].text;
      const C3FileType type = c3_place_get_type (&call->place, path);
      if (type != C3_FILE_FOLDER || c3_call_has (call, "-d"))
        {
          c3_append_line (g_string_append (out, details), type != C3_FILE_MISSING ? path : C3_UNKNOWN);
          continue;
        }
      const C3Fields names = c3_place_list (&call->place, path);
      c3_fields_sort (names);
      for (guint j = 0; j < names.n; j++)
        if (names.items[j].text[0] != '.' || c3_call_has (call, "-a"))
          c3_append_name (call->shell, g_string_append (out, details), names.items[j].text);
    }
}
