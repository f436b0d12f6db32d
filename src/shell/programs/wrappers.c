/* Programs that run other commands in ways that a role cannot describe. */
#include "shell/programs/handlers.h"

#include "base/path.h"
#include "base/text.h"
#include "shell/programs/narrow.h"

#include <stdlib.h>
#include <string.h>

void
c3_follow_shell (C3ProgramCall *call)
{
  C3Fields operands = c3_call_list_operands (call);
  while (operands.n > 0 && operands.items[0].text[0] == '+')
    operands = c3_fields_from (operands, 1);
  const gboolean is_inline = c3_call_has (call, "-c");
  const gboolean reads_input = !is_inline
                               && (operands.n == 0 || c3_call_has (call, "-s")
                                   || c3_is_one_of (operands.items[0].text, "- /dev/stdin"));
  C3Stream *script = reads_input ? call->io.input : NULL;
  if (!is_inline && !reads_input)
    {
      c3_place_touch (&call->place, operands.items[0].text, C3_OP_READ);
      script = c3_place_find_written (&call->place, operands.items[0].text);
      for (guint i = 1; script == NULL && i < operands.n; i++)
        c3_place_read_if_file (&call->place, operands.items[i].text);
    }
  if ((is_inline ? operands.n == 0 : script == NULL) || c3_call_has (call, "-n"))
    return;

  C3ShellState child = c3_call_get_child (call);
  if (is_inline && operands.n > 1)
    c3_state_set (&child, "0", operands.items[1].text);
  C3_EACH_ARGUMENT (argument, call)
    if (argument->option != NULL && c3_is_one_of (argument->option, "-O -o"))
      c3_state_set_option (&child, argument->value, TRUE);
  c3_state_set_all (&child, C3_KEY_ARGUMENTS, c3_fields_from (operands, is_inline ? 2 : reads_input ? 0 : 1));
  call->has_printed = TRUE;
  c3_run_script (&child, &(C3Io){ reads_input ? NULL : call->io.input, call->io.output },
                 is_inline ? operands.items[0].text : c3_stream_peek (script));
}

static C3Fields
replace (C3Shell *shell, C3Fields command, const char *mark, const char *value)
{
  C3Fields argv = { 0 };
  for (guint i = 0; i < command.n; i++)
    {
      const char *text = command.items[i].text;
      if (*mark != '\0' && strstr (text, mark) != NULL)
        {
          g_auto (GStrv) parts = g_strsplit (text, mark, -1);
          text = c3_arena_take (shell->arena, g_strjoinv (value, parts));
        }
      c3_fields_add (shell, &argv, text, text == command.items[i].text ? command.items[i].origin : NULL);
    }
  return argv;
}

void
c3_call_run_replacing (C3ProgramCall *call, C3Fields command, const char *mark, const char *value)
{
  c3_call_run (call, replace (call->shell, command, mark, value));
}

C3Fields
c3_fill_placeholders (C3Shell *shell, C3Fields command, const char *path)
{
  const char *name = c3_last_name (path);
  const char *dot = *name != '\0' ? strrchr (name + 1, '.') : NULL;
  g_autofree char *stem = g_strndup (path, dot != NULL ? (gsize) (dot - path) : strlen (path));
  g_autofree char *folder = g_path_get_dirname (path);
  const char *const parts[][2] = {
    { "{//}", folder }, { "{/.}", c3_last_name (stem) }, { "{/}", name }, { "{.}", stem }, { "{}", path }
  };
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    command = replace (shell, command, parts[i][0], parts[i][1]);
  return command;
}

static C3Fields
read_items (C3ProgramCall *call, gboolean by_line)
{
  const char *text = c3_call_read_all (call, C3_ROLE_NAMES_FROM);
  const char *delimiter = c3_call_get (call, "-d");
  call->io.input = NULL;
  if (by_line || delimiter != NULL || c3_call_has (call, "-0"))
    return c3_fields_split (call->shell, text,
                            delimiter != NULL && *delimiter != '\\'
                                ? c3_arena_concat (call->shell->arena, delimiter, "\n", "")
                                : "\n");
  return c3_fields_split (call->shell, text, " \t\n\"'");
}

void
c3_follow_xargs (C3ProgramCall *call)
{
  const char *mark = c3_call_get_or (call, "-I", c3_call_get (call, "-i"));
  const C3Progress before = c3_get_progress (call->shell);
  const C3Fields items = read_items (call, mark != NULL);
  C3Fields command = c3_fields_or (call->shell, c3_call_list_operands (call), "echo");
  const guint64 limit = c3_call_has (call, "-n") ? g_ascii_strtoull (c3_call_get (call, "-n"), NULL, 10) : 0;
  const guint batch = mark != NULL ? 1 : limit > 0 && limit < items.n ? (guint) limit : MAX (items.n, 1);

  for (guint i = 0; i < MAX (items.n, 1) && c3_shell_step (call->shell); i += batch)
    {
      C3Fields chosen = items.n > 0 ? c3_fields_from (items, i) : c3_fields_single (call->shell, C3_UNKNOWN);
      chosen.n = MIN (chosen.n, batch);
      C3Fields argv = command;
      argv.capacity = 0;
      if (mark == NULL)
        c3_fields_add_all (call->shell, &argv, chosen);
      c3_call_run_replacing (call, argv,
                             mark == NULL    ? ""
                             : *mark != '\0' ? mark
                                             : "{}",
                             chosen.items[0].text);
    }
  c3_amend_finds (call->shell, before);
}

void
c3_follow_parallel (C3ProgramCall *call)
{
  const C3Fields operands = c3_call_list_operands (call);
  C3Fields command = c3_fields_from (operands, 0);
  command.n = 0;
  while (command.n < operands.n && strcmp (operands.items[command.n].text, ":::") != 0)
    command.n++;
  const C3Fields items =
      command.n < operands.n ? c3_fields_from (operands, command.n + 1) : read_items (call, TRUE);
  const char *template = c3_fields_join (call->shell, command, " ");
  g_auto (GStrv) parts = g_strsplit (
      strstr (template, "{}") != NULL ? template : c3_arena_concat (call->shell->arena, template, " {}", ""),
      "{}", -1);
  for (guint i = 0; i < items.n && c3_shell_step (call->shell); i++)
    {
      g_autofree char *item =
          command.n > 0 ? g_shell_quote (items.items[i].text) : g_strdup (items.items[i].text);
      c3_call_run_script (call, c3_arena_take (call->shell->arena, g_strjoinv (item, parts)));
    }
}

/* HOST:INSIDE[:MODE], or the keys of --mount. */
static const C3Mount *
add_mount (const C3ProgramCall *call, const char *text, const C3Mount *others)
{
  const gboolean has_keys = strchr (text, '=') != NULL;
  const C3Fields parts = c3_fields_split (call->shell, text, has_keys ? ",=" : ":");
  const char *outside = !has_keys && parts.n > 1 ? parts.items[0].text : NULL;
  const char *inside = outside != NULL ? parts.items[1].text : NULL;
  for (guint i = 0; has_keys && i + 1 < parts.n; i++)
    {
      outside = c3_is_one_of (parts.items[i].text, "source src") ? parts.items[i + 1].text : outside;
      inside =
          c3_is_one_of (parts.items[i].text, "target dst destination") ? parts.items[i + 1].text : inside;
    }
  g_autoptr (C3Names) names = outside != NULL && inside != NULL && strchr ("/.~", *outside) != NULL
                                  ? c3_place_resolve (&call->place, outside)
                                  : NULL;
  if (names == NULL)
    return others;
  C3Arena *arena = call->shell->arena;
  C3Mount *mount = C3_ARENA_NEW (arena, C3Mount);
  *mount = (C3Mount){ others, c3_arena_take (arena, c3_path_normalize ("/", inside)),
                      c3_arena_dup (arena, names->absolute) };
  return mount;
}

/* The command that follows then runs in the container. */
void
c3_follow_container (C3ProgramCall *call)
{
  C3ShellPlace inside = { call->shell, "/" C3_UNKNOWN, TRUE };
  C3_EACH_ARGUMENT (argument, call)
    if (argument->role == C3_ROLE_MOUNT)
      inside.mounts = add_mount (call, argument->value, inside.mounts);
  call->place = c3_call_has (call, "-w") ? c3_place_enter (&inside, c3_call_get (call, "-w")) : inside;
}

/* Programs that type into a terminal of their own. Any argument may be a command, and so may the input. */
void
c3_follow_terminal (C3ProgramCall *call)
{
  call->shell->n_guesses++;
  for (guint i = 1; i < call->argv.n && c3_shell_step (call->shell); i++)
    {
      const char *word = call->argv.items[i].text;
      const C3Program *program = c3_program_find (c3_last_name (word));
      if (g_ascii_strncasecmp (word, "exec:", 5) == 0 || g_ascii_strncasecmp (word, "system:", 7) == 0)
        c3_call_run_script (call, c3_arena_copy (call->shell->arena, strchr (word, ':') + 1,
                                                 strcspn (strchr (word, ':') + 1, ",")));
      else if (strpbrk (word, " \n") != NULL)
        c3_call_run_script (call, word);
      else if (program != NULL && i + 1 < call->argv.n && program->follower != call->program->follower)
        {
          c3_call_run (call, c3_fields_from (call->argv, i));
          break;
        }
    }
  C3Stream *input = g_steal_pointer (&call->io.input);
  if (input != NULL)
    c3_call_run_script (call, c3_stream_peek (input));
  call->shell->n_guesses--;
}

/* It may be a script that the command has written, or a wrapper around what an agent may not run. */
void
c3_follow_unlisted (C3ProgramCall *call)
{
  const char *name = call->argv.items[0].text;
  C3Stream *written = strchr (name, '/') != NULL ? c3_place_find_written (&call->place, name) : NULL;
  if (strchr (name, '/') != NULL)
    c3_place_read_if_file (&call->place, name);
  if (written != NULL)
    {
      const char *text = c3_stream_peek (written);
      const char *line = c3_arena_copy (call->shell->arena, text, strcspn (text, "\n"));
      C3Fields argv = c3_fields_split (call->shell, g_str_has_prefix (line, "#!") ? line + 2 : "sh", " \t\r");
      c3_fields_add_all (call->shell, &argv, call->argv);
      c3_call_run (call, argv);
      return;
    }

  for (guint i = 0; i + 1 < call->argv.n; i++)
    {
      const char *word = c3_last_name (call->argv.items[i].text);
      const gboolean may_be_c3 = i == 0 && !c3_is_known (word);
      const gboolean is_shell = c3_is_one_of (word, "sh bash zsh dash")
                                && g_str_has_suffix (call->argv.items[i + 1].text, "c")
                                && call->argv.items[i + 1].text[0] == '-';
      if (may_be_c3 || is_shell || c3_is_one_of (word, "c3 c3-keyring c3-proxy secret-tool"))
        {
          C3Fields argv = c3_fields_single (call->shell, may_be_c3 ? "c3" : word);
          c3_fields_add_all (call->shell, &argv, c3_fields_from (call->argv, i + 1));
          c3_call_run (call, argv);
          return;
        }
    }
}
