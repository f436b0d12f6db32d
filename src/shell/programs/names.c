/* The output of programs that print the names of files. */
#include "shell/programs/handlers.h"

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

void
c3_print_mktemp (const C3ProgramCall *call, GString *out)
{
  const C3Fields templates = c3_call_list_operands (call);
  const char *template = templates.n > 0 ? templates.items[0].text : "";
  const char *folder = c3_call_get (call, "-p");
  if (folder == NULL && (templates.n == 0 || c3_call_has (call, "-t")))
    folder = "/tmp";
  const char *random = strstr (template, "XXX");
  const char *start = c3_arena_copy (call->shell->arena, template, random != NULL ? random - template : 0);
  g_string_append (out, folder != NULL  ? c3_arena_concat (call->shell->arena, folder, "/", "")
                        : *start == '/' ? ""
                                        : "./");
  c3_append_line (g_string_append (out, start), "tmp" C3_UNKNOWN);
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

  C3Fields paths = c3_call_list_operands (call);
  paths = paths.n > 0 ? paths : c3_fields_single (call->shell, ".");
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
