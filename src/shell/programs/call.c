/* Turns the roles of a program's arguments into accesses. What a role cannot say is a handler's job. */
#include "shell/programs/call.h"

#include "shell/eval/losses.h"
#include "shell/programs/filter.h"
#include "shell/programs/handlers.h"

#include <string.h>

/* c3 knows each file that these make, or they make none. */
static const char plain_programs[] =
    "cd pushd popd trap mktemp mkdir touch chmod rm cp mv install ln cat tee ls git/init git/config git/add "
    "git/commit git/status git/log git/diff date sleep pwd realpath dirname basename stat grep sed head tail "
    "wc sort diff " C3_TEXT_BUILTINS;

C3ShellState
c3_call_get_child (const C3ProgramCall *self)
{
  C3ShellState state = self->states->items[0];
  state.place = self->place;
  return state;
}

void
c3_call_run (C3ProgramCall *self, C3Fields argv)
{
  const C3ShellState start = c3_call_get_child (self);
  C3ShellStates child = c3_states_single (&start);
  for (; argv.n > 0; argv = c3_fields_from (argv, 1))
    {
      const char *word = argv.items[0].text;
      const gsize length = c3_name_length (word);
      if (length > 0 && word[length] == '=')
        {
          const char *name = c3_arena_copy (self->shell->arena, word, length);
          c3_state_set (child.items, name, word + length + 1);
          c3_state_export (child.items, name);
        }
      else if (!c3_is_one_of (word, "- --"))
        break;
    }
  self->has_printed |= argv.n > 0;
  if (argv.n > 1 && c3_is_one_of (argv.items[0].text, "-c --command"))
    c3_call_run_script (self, argv.items[1].text);
  else if (argv.n > 0)
    c3_call_program (&child, &self->io, argv);
}

void
c3_call_run_script (C3ProgramCall *self, const char *text)
{
  const C3ShellState child = c3_call_get_child (self);
  self->has_printed = TRUE;
  c3_run_script (&child, &self->io, text);
}

static gboolean
is_standard_input (const char *path)
{
  return c3_is_one_of (path, "- /dev/stdin /dev/fd/0");
}

C3Stream *
c3_call_open (const C3ProgramCall *self, const char *path)
{
  return is_standard_input (path) ? self->io.input : c3_place_open (&self->place, path);
}

const char *
c3_call_read_all (const C3ProgramCall *self, C3Role role)
{
  const C3Fields paths = c3_call_list (self, role);
  C3Stream *all = c3_stream_new (self->shell);
  for (guint i = 0; i < paths.n; i++)
    c3_stream_add_stream (all, c3_call_open (self, paths.items[i].text));
  return c3_stream_peek (paths.n > 0 ? all : self->io.input);
}

static void
touch_filtered (const C3ProgramCall *self, const char *path, C3Op op, gboolean is_recursive)
{
  if (!is_recursive)
    {
      c3_place_touch (&self->place, path, op);
      return;
    }
  const C3TreeOptions options = c3_filter_begin (c3_filter_new (self), path);
  c3_place_touch_tree (&self->place, path, op, &options);
}

void
c3_call_apply_maybe (const C3ProgramCall *self, const char *value)
{
  const C3ShellPlace *place = &self->place;
  if (c3_call_is (self, C3_FLAG_RECURSIVE) && c3_place_get_type (place, value) == C3_FILE_FOLDER)
    touch_filtered (self, value, C3_OP_READ, TRUE);
  c3_place_read_if_file (place, value);
  if (c3_call_is (self, C3_FLAG_IN_PLACE) && c3_place_get_type (place, value) == C3_FILE_REGULAR)
    c3_place_touch (place, value, C3_OP_WRITE);
  /* @FILE, KEY=FILE, KEY=@FILE and file://FILE */
  const char *inner = g_str_has_prefix (value, "file://") ? value + 7 : strpbrk (value, "=@");
  if (inner != NULL && strpbrk (value, " \n") == NULL)
    c3_place_read_if_file (place, inner + strspn (inner, "=@"));
  else if (strchr (value, '#') != NULL) /* FILE#LABEL */
    c3_place_read_if_file (place, c3_arena_copy (self->shell->arena, value, strcspn (value, "#")));
}

static void
apply_delete (const C3ProgramCall *self, const char *path)
{
  /* rm leaves a folder alone without -r. */
  g_autoptr (C3Names) names = c3_place_resolve (&self->place, path);
  const gboolean is_recursive = c3_call_is (self, C3_FLAG_RECURSIVE);
  if (c3_call_is (self, C3_FLAG_TRASHES))
    c3_place_touch_tree (&self->place, path, C3_OP_DELETE, NULL);
  else if (is_recursive || (names != NULL && names->entry_type != C3_FILE_FOLDER))
    c3_place_delete (&self->place, path, is_recursive);
  c3_place_assume_gone (&self->place, path);
}

/* @FILE, NAME@FILE, NAME=@FILE;type=... and NAME=<FILE, as curl and its like take them. */
static void
apply_data (const C3ProgramCall *self, const char *value)
{
  const char *mark = value + strcspn (value, "=@<{\": ");
  mark += *mark == '=';
  if (*mark != '@' && (*mark != '<' || mark == value || mark[-1] != '='))
    return;
  mark += 1 + (mark[1] == '"');
  if (!is_standard_input (mark))
    c3_place_touch (&self->place, c3_arena_copy (self->shell->arena, mark, strcspn (mark, ";\"")),
                    C3_OP_READ);
}

static void
apply_url (const C3ProgramCall *self, const char *url)
{
  if (g_ascii_strncasecmp (url, "file:", 5) != 0)
    return;
  /* curl leaves a malformed escape as it stands. */
  g_autoptr (GString) path = g_string_new (NULL);
  for (const char *at = url + (g_str_has_prefix (url + 5, "//localhost/") ? 16 : 5); *at != '\0';)
    if (at[0] == '%' && g_ascii_isxdigit (at[1]) && g_ascii_isxdigit (at[2]))
      {
        c3_shell_append_escape (self->shell, path, (const char[]){ 'x', at[1], at[2], '\0' });
        at += 3;
      }
    else
      g_string_append_c (path, *at++);
  c3_place_touch (&self->place, path->str, c3_call_has (self, "-T") ? C3_OP_WRITE : C3_OP_READ);
}

static void
apply_path_role (const C3ProgramCall *self, C3Role role, const char *path)
{
  const C3ShellPlace *place = &self->place;
  const gboolean is_recursive = c3_call_is (self, C3_FLAG_RECURSIVE);
  switch (role)
    {
    case C3_ROLE_MAYBE:
      c3_call_apply_maybe (self, path);
      break;
    case C3_ROLE_MAYBE_WRITE:
      if (strpbrk (path, "./") != NULL)
        c3_place_write_if_refused (place, path);
      break;
    case C3_ROLE_READ:
    case C3_ROLE_EXCLUDE_FROM:
    case C3_ROLE_NAMES_FROM:
      c3_place_touch (place, path, C3_OP_READ);
      break;
    case C3_ROLE_INPUT:
      touch_filtered (self, path, C3_OP_READ, is_recursive);
      if (c3_call_is (self, C3_FLAG_IN_PLACE))
        touch_filtered (self, path, C3_OP_WRITE, is_recursive);
      break;
    case C3_ROLE_TREE:
      touch_filtered (self, path, C3_OP_READ, TRUE);
      break;
    case C3_ROLE_WRITE:
      c3_stream_add_text (c3_place_write (place, path, TRUE), C3_UNKNOWN "\n");
      break;
    case C3_ROLE_CHANGE:
      touch_filtered (self, path, C3_OP_WRITE, is_recursive);
      break;
    case C3_ROLE_DELETE:
      apply_delete (self, path);
      break;
    case C3_ROLE_FOLDER:
      c3_place_make_folder (place, path);
      break;
    case C3_ROLE_FILL:
      c3_place_fill (place, path);
      break;
    case C3_ROLE_DATA:
      apply_data (self, path);
      break;
    case C3_ROLE_URL:
      apply_url (self, path);
      break;
    default:
      break;
    }
}

static void
apply_arguments (const C3ProgramCall *self)
{
  const gboolean leaks = c3_call_list (self, C3_ROLE_ENV_FILE).n > 0 && c3_call_prints_environment (self);
  C3_EACH_ARGUMENT (argument, self)
    if (strcmp (argument->value, "-") != 0)
      apply_path_role (self, argument->role == C3_ROLE_ENV_FILE && leaks ? C3_ROLE_READ : argument->role,
                       argument->value);
}

static void
run_children (C3ProgramCall *self)
{
  if (c3_call_is (self, C3_FLAG_REMOTE) && !self->place.is_remote)
    self->place = (C3ShellPlace){ self->shell, "/" C3_UNKNOWN, TRUE };
  C3_EACH_ARGUMENT (argument, self)
    {
      C3Fields rest = c3_fields_from (self->argv, argument->index);
      if (argument->role == C3_ROLE_SHELL)
        c3_call_run_script (self, argument->value);
      else if (argument->role == C3_ROLE_GIT_SETTING)
        c3_follow_git_setting (self, argument->value);
      else if (argument->role == C3_ROLE_SHELL_WORDS)
        c3_call_run_script (self, c3_fields_join (self->shell, rest, " "));
      else if (argument->role == C3_ROLE_COMMAND && rest.items[0].text == argument->value)
        c3_call_run (self, rest);
      else if (argument->role == C3_ROLE_COMMAND)
        {
          C3Fields argv = c3_fields_single (self->shell, argument->value);
          c3_fields_add_all (self->shell, &argv, c3_fields_from (rest, 1));
          c3_call_run (self, argv);
        }
      if (argument->role == C3_ROLE_SHELL_WORDS || argument->role == C3_ROLE_COMMAND)
        return;
    }
}

static void
produce_output (gconstpointer data, GString *out)
{
  const C3ProgramCall *self = data;
  c3_printers[self->program->printer](self, out);
}

/* An unknown word may be an option or a file, unless it is the text of an option. */
static void
rely_on_arguments (const C3ProgramCall *self)
{
  if (c3_is_one_of (self->argv.items[0].text, C3_TEXT_BUILTINS))
    return;
  c3_shell_rely_on (self->shell, self->argv.items[0].text);
  C3_EACH_ARGUMENT (argument, self)
    if (argument->option == NULL || argument->role != C3_ROLE_TEXT)
      c3_shell_rely_on (self->shell, argument->value);
}

void
c3_call_program (C3ShellStates *states, const C3Io *io, C3Fields argv)
{
  C3Shell *shell = states->items[0].place.shell;
  if (!c3_shell_step (shell))
    return;
  if (++shell->n_wrappers > C3_MAX_NESTING + 1)
    c3_shell_exceed_nesting (shell);

  /* Only a printer needs the call to last. */
  C3ProgramCall brief = { shell, states->items[0].place, *io, states, .argv = argv };
  C3ProgramCall *self =
      io->output != NULL ? memcpy (C3_ARENA_NEW (shell->arena, C3ProgramCall), &brief, sizeof brief) : &brief;
  c3_call_parse (self);
  if (shell->limit != NULL)
    rely_on_arguments (self);
  C3_EACH_ARGUMENT (argument, self)
    if (argument->role == C3_ROLE_CHDIR)
      self->place = c3_place_enter (&self->place, argument->value);
  c3_call_set_up_git (self);
  if (!c3_call_is (self, C3_FLAG_INERT))
    {
      shell->n_sweeps += c3_call_is (self, C3_FLAG_SWEEPS);
      apply_arguments (self);
      c3_call_judge_disclosure (self);
      const guint first = shell->pipeline_start;
      if (self->program->follower != 0)
        c3_followers[self->program->follower](self);
      c3_call_choose_alternative (self, first);
      run_children (self);
      shell->n_sweeps -= c3_call_is (self, C3_FLAG_SWEEPS);
      shell->has_run_tool |= shell->marks != NULL && !c3_is_one_of (self->program->name, plain_programs);
      shell->reads_indirectly |= self->place.is_remote || g_str_has_prefix (self->program->name, "git")
                                 || c3_is_one_of (c3_last_name (argv.items[0].text), "hg jj svn");
    }

  if (self->program->printer != 0)
    c3_stream_add (io->output, produce_output, self);
  else if (!self->has_printed)
    c3_stream_add_text (io->output, C3_UNKNOWN "\n");
  self->states = NULL;
  shell->n_wrappers--;
}
