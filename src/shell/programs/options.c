/* Finds a program's row, and reads its arguments as the row describes them. */
#include "shell/programs/call.h"

#include <stdlib.h>
#include <string.h>

#define UNLISTED "*"
#define SHORTEST_ABBREVIATION 3

static int
compare_name (const void *name, const void *program)
{
  return strcmp (name, ((const C3Program *) program)->name);
}

const C3Program *
c3_program_find (const char *name)
{
  return bsearch (name, c3_programs, c3_n_programs, sizeof (C3Program), compare_name);
}

const C3Program *
c3_program_find_unversioned (const char *name)
{
  const C3Program *program = c3_program_find (name);
  gsize length = strcspn (name, "@");
  while (program == NULL && length > 0 && strchr ("0123456789.-", name[length - 1]) != NULL)
    length--;
  g_autofree char *stem = program == NULL && name[length] != '\0' ? g_strndup (name, length) : NULL;
  return stem != NULL ? c3_program_find (stem) : program;
}

gboolean
c3_program_is_installed (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  return c3_is_one_of (c3_last_name (folder), "bin sbin .bin libexec " C3_UNKNOWN);
}

static const C3Program *
find_installed (const char *path)
{
  const char *name = c3_last_name (path);
  return c3_program_is_installed (path) || c3_is_one_of (name, "c3 c3-keyring c3-proxy")
             ? c3_program_find_unversioned (name)
             : NULL;
}

static const C3Program *
identify (const C3ProgramCall *self)
{
  const char *name = self->argv.items[0].text;
  const gboolean is_path = strchr (name, '/') != NULL;
  const C3Program *program = is_path ? find_installed (name) : c3_program_find_unversioned (name);
  g_autoptr (C3Names) names = program == NULL && is_path ? c3_place_resolve (&self->place, name) : NULL;
  if (names != NULL)
    program = find_installed (names->real);
  return program != NULL ? program : c3_program_find (UNLISTED);
}

static const C3Option *
find_option (const C3Program *program, const char *name, gsize length, gboolean may_abbreviate)
{
  const C3Option *longer = NULL;
  const C3Option *options = c3_options + program->first_option;
  for (guint i = 0; i < program->n_options && length < C3_TABLE_NAME_SIZE; i++)
    if (options[i].name[1] == name[1] && strncmp (options[i].name, name, length) == 0)
      {
        if (options[i].name[length] == '\0')
          return &options[i];
        longer = longer != NULL ? longer : &options[i];
      }
  return may_abbreviate && length >= SHORTEST_ABBREVIATION ? longer : NULL;
}

typedef struct
{
  C3ProgramCall *call;
  guint next; /* The index of the word to read next. */
  guint capacity;
  guint n_operands;
  gboolean takes_options;
  gboolean after_dashes;
} Reader;

static void
add_argument (Reader *self, C3Role role, const char *option, const char *value)
{
  C3ProgramCall *call = self->call;
  if (call->n_arguments == self->capacity)
    {
      self->capacity *= 2;
      call->arguments = memcpy (c3_arena_alloc (call->shell->arena, self->capacity * sizeof (C3Argument)),
                                call->arguments, call->n_arguments * sizeof (C3Argument));
    }
  call->arguments[call->n_arguments++] =
      (C3Argument){ role, option, value, self->next - 1, self->after_dashes };
}

/* @joined is the value in the option's own word, or NULL. */
static void
take_option (Reader *self, const C3Option *option, const char *joined)
{
  C3ProgramCall *call = self->call;
  const char *name = (option - option->spelling)->name;
  call->flags = (call->flags | option->sets) & ~option->clears;
  if (option->values[0] == C3_ROLE_NONE || (option->is_joined && joined == NULL))
    {
      add_argument (self, C3_ROLE_NONE, name, joined != NULL ? joined : "");
      return;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (option->values) && option->values[i] != C3_ROLE_NONE; i++)
    if (i == 0 && joined != NULL)
      add_argument (self, option->values[i], name, joined);
    else if (self->next < call->argv.n)
      add_argument (self, option->values[i], name, call->argv.items[self->next++].text);
  if (option->values[0] == C3_ROLE_COMMAND)
    self->next = call->argv.n;
}

/* In the old style of tar, each value is a later word. */
static void
read_letters (Reader *self, const char *letters, gboolean is_old_style)
{
  for (const char *at = letters; *at != '\0'; at++)
    {
      const C3Option *option = find_option (self->call->program, (const char[]){ '-', *at }, 2, FALSE);
      const gboolean ends_word = option != NULL && option->values[0] != C3_ROLE_NONE && !is_old_style;
      if (option != NULL)
        take_option (self, option, ends_word && at[1] != '\0' ? at + 1 : NULL);
      if (ends_word)
        return;
    }
}

static void
read_option (Reader *self, const char *word)
{
  const C3ProgramCall *call = self->call;
  const gsize length = strcspn (word, "=");
  const char *joined = word[length] == '=' ? word + length + 1 : NULL;
  const gboolean is_long = word[1] == '-';
  const C3Option *option =
      find_option (call->program, word, length, is_long && c3_call_is (call, C3_FLAG_ABBREVIATES));
  if (option == NULL && is_long && c3_call_is (call, C3_FLAG_LOOSE))
    option = find_option (c3_program_find (UNLISTED), word, length, FALSE);

  if (option != NULL)
    take_option (self, option, joined);
  else if (c3_call_is (call, C3_FLAG_ABBREVIATES) && c3_is_one_of (word, "--help --version"))
    self->call->flags |= C3_FLAG_INERT;
  else if (!is_long && !c3_call_is (call, C3_FLAG_WORDS))
    read_letters (self, word + 1, FALSE);
  else if (joined != NULL && c3_call_is (call, C3_FLAG_LOOSE))
    add_argument (self, C3_ROLE_MAYBE, "", joined);
}

static gboolean
enter_subcommand (Reader *self, const char *word)
{
  C3ProgramCall *call = self->call;
  if (!c3_call_is (call, C3_FLAG_SUBCOMMANDS) || self->n_operands > 0)
    return FALSE;
  g_autofree char *name = g_strconcat (call->program->name, "/", word, NULL);
  const C3Program *child = c3_program_find (name);
  if (child == NULL)
    return FALSE;
  call->flags = (call->flags & ~call->program->flags) | child->flags;
  call->program = child;
  self->takes_options = !c3_call_is (call, C3_FLAG_RAW);
  return TRUE;
}

static void
read_word (Reader *self)
{
  C3ProgramCall *call = self->call;
  const char *word = call->argv.items[self->next++].text;
  if (self->takes_options && strcmp (word, "--") == 0)
    {
      self->takes_options = FALSE;
      self->after_dashes = TRUE;
      return;
    }
  if (self->takes_options && word[0] == '-' && word[1] != '\0')
    read_option (self, word);
  else if (self->next == 2 && c3_call_is (call, C3_FLAG_BUNDLES))
    read_letters (self, word, TRUE);
  else if (!enter_subcommand (self, word))
    {
      add_argument (self, C3_ROLE_TEXT, NULL, word);
      self->n_operands++;
      self->takes_options &= !c3_call_is (call, C3_FLAG_STOPS);
      return;
    }
  call->last_option = self->next - 1;
}

/* An option may come after the operands whose meaning it changes. */
static void
assign_slots (C3ProgramCall *self, guint n_operands)
{
  const C3Program *program = self->program;
  const gboolean has_last =
      program->last != C3_ROLE_NONE && n_operands > 1 && c3_call_list (self, C3_ROLE_INTO).n == 0;
  guint slot = program->slots[0] == C3_ROLE_SCRIPT && c3_call_is (self, C3_FLAG_HAS_SCRIPT);
  for (C3Argument *argument = self->arguments; n_operands > 0; argument++)
    {
      if (argument->option != NULL)
        continue;
      if (--n_operands == 0 && has_last)
        argument->role = program->last;
      else if (slot < C3_MAX_SLOTS && program->slots[slot] != C3_ROLE_NONE)
        argument->role = program->slots[slot++];
      else if (program->rest != C3_ROLE_NONE)
        argument->role = program->rest;
    }
}

void
c3_call_parse (C3ProgramCall *self)
{
  self->program = identify (self);
  self->flags = self->program->flags;
  self->arguments = c3_arena_alloc (self->shell->arena, self->argv.n * sizeof (C3Argument));
  Reader reader = { self, 1, self->argv.n, .takes_options = !c3_call_is (self, C3_FLAG_RAW) };
  while (reader.next < self->argv.n)
    read_word (&reader);
  const C3Option *options = c3_options + self->program->first_option;
  for (guint i = 0; i < self->program->n_options && options[i].name[0] == '!'; i++)
    add_argument (&reader, options[i].values[0], options[i].name, options[i].name + 1);
  assign_slots (self, reader.n_operands);
}

gboolean
c3_call_is (const C3ProgramCall *self, C3Flag any)
{
  return (self->flags & any) != 0;
}

gboolean
c3_call_has (const C3ProgramCall *self, const char *option)
{
  return c3_call_count (self, option) > 0;
}

guint
c3_call_count (const C3ProgramCall *self, const char *option)
{
  guint count = 0;
  C3_EACH_ARGUMENT (argument, self)
    count += g_strcmp0 (argument->option, option) == 0;
  return count;
}

const char *
c3_call_get (const C3ProgramCall *self, const char *option)
{
  const char *value = NULL;
  C3_EACH_ARGUMENT (argument, self)
    value = g_strcmp0 (argument->option, option) == 0 ? argument->value : value;
  return value;
}

const char *
c3_call_get_or (const C3ProgramCall *self, const char *option, const char *fallback)
{
  const char *value = c3_call_get (self, option);
  return value != NULL ? value : fallback;
}

C3Fields
c3_call_list (const C3ProgramCall *self, C3Role role)
{
  C3Fields values = { 0 };
  C3_EACH_ARGUMENT (argument, self)
    if (argument->role == role)
      c3_fields_add (self->shell, &values, argument->value, self->argv.items[argument->index].origin);
  return values;
}

C3Fields
c3_call_list_operands (const C3ProgramCall *self)
{
  C3Fields values = { 0 };
  C3_EACH_ARGUMENT (argument, self)
    if (argument->option == NULL)
      c3_fields_add (self->shell, &values, argument->value, self->argv.items[argument->index].origin);
  return values;
}
