/* The functions that touch files, or start commands. What they return says nothing of a file's name. */
#include "shell/inline/library.h"

#include "shell/eval/losses.h"
#include "shell/programs/filter.h"
#include "shell/programs/handlers.h"

#define PATH_KEYWORDS "file path filename files dotenv_path path_or_buf src"

/* What was left out may have led to any file. */
static void
ask_if_cut_short (C3Machine *self)
{
  if (self->is_cut_short && !self->has_asked)
    c3_shell_record (self->shell, c3_decision_new_finding (
                                      C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                                      "The user must approve this command: its code uses files, and c3 could "
                                      "not follow its loops within the limit of 100,000 iterations, 128 MiB "
                                      "and 2 seconds. Name a smaller folder if you can."));
  self->has_asked = self->is_cut_short;
}

static gboolean
is_guess (const C3Machine *self, const C3Value *value)
{
  if (value->limit != NULL)
    c3_shell_ask (self->shell, value->limit);
  else if (value->kind == C3_VALUE_CHOICE)
    c3_shell_rely_on (self->shell, C3_UNKNOWN);
  return value->is_listed && (self->is_unsure || !c3_value_is_known_text (value));
}

/* NULL where there is nothing to judge. */
static const char *
get_path (const C3Machine *self, const C3Value *value)
{
  return !is_guess (self, value) && value->kind == C3_VALUE_TEXT ? value->text : NULL;
}

static void
touch_path (const C3ShellPlace *place, char letter, const char *path)
{
  if (letter == 'r' || letter == 'w')
    c3_place_touch (place, path, letter == 'r' ? C3_OP_READ : C3_OP_WRITE);
  else if (letter == 't')
    c3_place_touch_tree (place, path, C3_OP_READ, NULL);
  else if (letter == 'd')
    c3_place_delete (place, path, c3_place_get_type (place, path) == C3_FILE_FOLDER);
  else if (letter == 'R' || (letter == 'b' && c3_place_get_type (place, path) == C3_FILE_REGULAR))
    c3_place_read_if_file (place, path);
  else if (letter == 'W' || letter == 'b')
    c3_place_write_if_refused (place, path);
  else if (letter == 'u' && g_str_has_prefix (path, "file:"))
    c3_place_touch (place, path + strlen ("file:"), C3_OP_READ);
  else if (letter == 'm')
    c3_place_make_folder (place, path);
  else if (letter == 'f')
    c3_place_fill (place, path);
}

/* r and w read and write, R and W only what is plainly a file. t reads a tree, d deletes one, m makes a
 * folder and f fills one. u is an address, and b a database, which is made if it is missing. */
static void
touch (C3Machine *self, char letter, const C3Value *value)
{
  ask_if_cut_short (self);
  if (letter == '-')
    return;
  const gboolean has_items = value->kind == C3_VALUE_LIST || value->kind == C3_VALUE_CHOICE;
  for (guint i = 0; i < (has_items ? value->n : 1) && !self->shell->is_stopped; i++)
    {
      const char *path = get_path (self, has_items ? value->items[i] : value);
      if (path != NULL)
        touch_path (&self->call->place, letter, path);
    }
}

C3Value *
c3_code_touch (const C3Invocation *self)
{
  const char *letter = self->detail;
  for (guint i = 0; *letter != '\0' && i < MAX (self->arguments->n, 3); i++, letter += letter[1] != '*')
    touch (self->machine, *letter,
           i == 0 && *letter != '-'
               ? c3_code_argument (self, 0, speaks (self->machine, C3_JAVASCRIPT) ? "" : PATH_KEYWORDS)
               : c3_code_argument (self, i, *letter == 't' ? "root_dir" : ""));
  return strcmp (self->detail, "r") == 0 ? c3_code_new_contents (self->machine, argument (self, 0))
                                         : self->machine->unknown;
}

/* open(HANDLE, MODE, PATH), or the mode and the path in one string. */
static void
open_as_perl (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const char *mode = c3_value_text (argument (self, 1));
  const char *path =
      get_path (machine, argument (self, *self->name == 'o' && self->arguments->n > 2 ? 2 : 1));
  ask_if_cut_short (machine);
  if (path == NULL)
    return;
  path += strspn (path, "+<>| ");
  if (strchr (mode, '|') != NULL && self->arguments->n > 3)
    c3_code_invoke ((C3Invocation){
        machine, NULL, "system", FALSE,
        c3_value_new_tail (machine->shell, c3_value_new_tail (machine->shell, self->arguments)) });
  else if (strchr (mode, '|') != NULL)
    c3_call_run_script (machine->call, c3_arena_copy (machine->shell->arena, path,
                                                      strlen (path) - g_str_has_suffix (path, "|")));
  else
    touch_path (&machine->call->place, *mode == '>' || *mode == '+' ? 'w' : 'r', path);
}

C3Value *
c3_code_open (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const char *mode = c3_value_text (c3_code_argument (self, 1, "mode flags"));
  const gsize length = strspn (mode, "rwaxbt+>");
  const gboolean writes = ((mode[length] == '\0' || mode[length] == ':') && strcspn (mode, "wax+>") < length)
                          || c3_code_option (self, "inplace write") != NULL;
  if (speaks (machine, C3_PERL) && !self->is_method && *self->name != 'n')
    open_as_perl (self);
  else
    touch (machine, writes ? 'w' : 'r', c3_code_argument (self, 0, PATH_KEYWORDS));
  const gboolean is_archive = g_strcmp0 (self->owner, "tarfile") == 0 || *self->name == 'Z';
  return is_archive ? c3_value_new (machine->shell, C3_VALUE_NAME, "(archive)")
                    : c3_code_new_contents (machine, argument (self, 0));
}

typedef struct
{
  C3Machine *machine;
  C3Value *function;
  const char *top;
} Sieve;

static gboolean
admits (const C3Entry *entry, gpointer data)
{
  const Sieve *self = data;
  C3Machine *machine = self->machine;
  C3Value *path = new_text (machine, c3_place_join (&machine->call->place, self->top, entry->relative));
  path->is_path = speaks (machine, C3_PYTHON);
  return self->function->kind == C3_VALUE_FUNCTION && c3_code_take_round (machine)
         && c3_value_truth (
                c3_code_call (machine, self->function, new_list (machine, path, NULL), NULL, NULL))
                == C3_TRUTH_TRUE;
}

/* @sieve is a list of patterns to leave out, or a function that picks what is taken. May be NULL. */
static void
read_tree (C3Machine *self, const char *top, C3Value *sieve)
{
  C3Filter *filter = c3_filter_new_bare (&self->call->place, C3_DIALECT_NAMES, 0);
  for (guint i = 0; sieve != NULL && sieve->kind == C3_VALUE_LIST && i < sieve->n; i++)
    c3_filter_add (filter, C3_ROLE_EXCLUDE, c3_value_text (sieve->items[i]));
  filter->admits = sieve != NULL && sieve->kind != C3_VALUE_LIST ? admits : NULL;
  filter->data = &(Sieve){ self, sieve, top };
  const C3TreeOptions options = c3_filter_begin (filter, top);
  c3_place_touch_tree (&self->call->place, top, C3_OP_READ, &options);
  ask_if_cut_short (self);
}

/* Judged as the command that the row names. */
C3Value *
c3_code_copy (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const gboolean is_reversed = strcmp (self->name, "symlink_to") == 0;
  const C3Value *sources = c3_code_argument (self, is_reversed, "src");
  const C3Value *target = c3_code_argument (self, !is_reversed, "dst");
  C3Value *sieve = c3_code_option (self, "ignore filter");
  ask_if_cut_short (machine);
  if (self->arguments->n < 2 && self->keywords == NULL && *self->detail != 'p')
    return NULL;
  for (guint i = 0; i < (sources->kind == C3_VALUE_LIST ? sources->n : 1); i++)
    {
      const C3Value *source = sources->kind == C3_VALUE_LIST ? sources->items[i] : sources;
      if (is_guess (machine, source) || is_guess (machine, target))
        continue;
      if (*self->detail == 'p' || sieve != NULL)
        {
          read_tree (machine, c3_value_text (source), sieve);
          touch (machine, *self->detail == 'p' ? '-' : 'f', target);
          continue;
        }
      C3Fields argv = c3_fields_split (machine->shell, self->detail, " ");
      /* These put the folder itself at the target, not into it. */
      c3_fields_add (machine->shell, &argv, c3_is_one_of (self->name, "copytree cpSync") ? "-T" : "-f", NULL);
      c3_fields_add (machine->shell, &argv, "--", NULL);
      c3_fields_add (machine->shell, &argv, c3_value_text (source), NULL);
      c3_fields_add (machine->shell, &argv, c3_value_text (target), NULL);
      c3_call_run (machine->call, argv);
    }
  return machine->unknown;
}

static void
add_words (const C3Machine *self, C3Fields *argv, const C3Value *value)
{
  const gboolean has_items = value->kind == C3_VALUE_LIST;
  for (guint i = 0; i < (has_items ? value->n : 1); i++)
    {
      const C3Value *word = has_items ? value->items[i] : value;
      const gboolean is_choice = word->kind == C3_VALUE_CHOICE;
      for (guint j = 0; j < (is_choice ? word->n : 1); j++)
        {
          const char *text = get_path (self, is_choice ? word->items[j] : word);
          c3_fields_add (self->shell, argv, text != NULL ? text : C3_UNKNOWN, NULL);
        }
    }
}

/* A script, or a command's words. Python's exec(), and every eval(), take more code. */
C3Value *
c3_code_start (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  C3ProgramCall *call = machine->call;
  const C3Value *first = c3_code_argument (self, 0, "args");
  const char *script =
      first->kind == C3_VALUE_TEXT && !(machine->is_unsure && first->is_listed) ? first->text : NULL;
  if (first->limit != NULL)
    c3_shell_ask (machine->shell, first->limit);
  if (self->owner == NULL && c3_is_one_of (self->name, speaks (machine, C3_PYTHON) ? "exec eval" : "eval"))
    return script != NULL
               ? c3_code_evaluate (machine, c3_code_parse (machine->shell, call->program->dialect, script))
               : NULL;

  ask_if_cut_short (machine);
  const gboolean are_words = self->arguments->n > 1 && argument (self, 1)->kind <= C3_VALUE_TEXT
                             && (speaks (machine, C3_PERL | C3_RUBY)
                                 || c3_is_one_of (self->name, "execl execlp create_subprocess_exec"));
  const guint n_parts = are_words                                   ? self->arguments->n
                        : argument (self, 1)->kind == C3_VALUE_LIST ? 2
                                                                    : first->kind == C3_VALUE_LIST;
  C3Fields argv = { 0 };
  for (guint i = 0; i < n_parts; i++)
    add_words (machine, &argv, i == 0 ? first : argument (self, i));

  const C3ShellPlace outer = call->place;
  const C3Value *folder = c3_code_option (self, "cwd chdir");
  if (folder != NULL && folder->limit != NULL)
    c3_shell_ask (machine->shell, folder->limit);
  if (folder != NULL)
    call->place = c3_place_enter (&outer, c3_value_text (folder));
  C3Value *result = c3_value_new (machine->shell, C3_VALUE_UNKNOWN, NULL);
  const C3Io io = call->io;
  call->io.output = result->output = c3_stream_new (machine->shell);
  machine->shell->n_guesses++;
  if (argv.n > 0 && !speaks (machine, C3_AWK))
    c3_call_run (call, argv);
  else if (script != NULL
           || (speaks (machine, C3_AWK) && (script = get_path (machine, argument (self, 1))) != NULL))
    c3_call_run_script (call, script);
  machine->shell->n_guesses--;
  call->place = outer;
  call->io = io;
  return result;
}

/* It is taken to end no more than the function that it is in. */
C3Value *
c3_code_exit (const C3Invocation *self)
{
  self->machine->flow = C3_FLOW_RETURN;
  return NULL;
}

C3Value *
c3_code_enter (const C3Invocation *self)
{
  C3ProgramCall *call = self->machine->call;
  call->place = c3_place_enter (&call->place, c3_value_text (argument (self, 0)));
  return self->machine->unknown;
}

/* Without a file named, it loads .env. */
C3Value *
c3_code_load_env (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const C3Value *file = c3_code_argument (self, 0, PATH_KEYWORDS);
  if (*self->detail == 'r' || c3_call_prints_environment (machine->call))
    touch (machine, 'r',
           file->kind == C3_VALUE_TEXT || file->kind == C3_VALUE_LIST ? file : new_text (machine, ".env"));
  return machine->unknown;
}

C3Value *
c3_code_import (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const char *name = c3_value_text (argument (self, 0));
  if (c3_is_one_of (name, "keyring secretstorage keytar @napi-rs/keyring"))
    c3_follow_keyring (machine->call);
  else if (c3_is_one_of (name, "dotenv/config dotenv/load"))
    c3_code_invoke ((C3Invocation){ machine, NULL, "load_dotenv", FALSE, new_list (machine, NULL, NULL) });
  else if (strchr (name, '/') != NULL)
    c3_place_read_if_file (&machine->call->place, name);
  return c3_value_new (machine->shell, C3_VALUE_NAME,
                       g_str_has_prefix (name, "node:") ? name + strlen ("node:") : name);
}

C3Value *
c3_code_use_keyring (const C3Invocation *self)
{
  c3_follow_keyring (self->machine->call);
  return NULL;
}
