/* The lists, tuples and dictionaries of inline code. */
#include "shell/programs/code.h"

#include <string.h>

/* So that many look-ups in a large table of data do not take quadratic time. */
#define MAX_SEARCHED_MEMBERS 256

void
c3_code_add_member (C3Shell *shell, C3Value *self, const char *key, C3Value value)
{
  C3Member *member = C3_ARENA_NEW (shell->arena, C3Member);
  *member = (C3Member){ self->members, key, value };
  self->members = member;
}

const char *
c3_code_position (guint index)
{
  static const char positions[C3_MAX_CODE_ARGUMENTS][2] = { "0", "1", "2", "3", "4", "5", "6", "7" };
  return index < G_N_ELEMENTS (positions) ? positions[index] : "";
}

C3Value
c3_code_element (C3Value list)
{
  list.is_element = list.is_list;
  list.members = list.is_list ? list.members : NULL;
  list.is_list = FALSE;
  list.folder = NULL;
  return list;
}

void
c3_code_gather (C3Shell *shell, C3Value *self, C3Value value)
{
  c3_fields_add_all (shell, &self->texts, value.texts);
  self->is_path |= value.is_path;
  self->is_listed |= value.is_listed;
}

static C3Value
find_member (C3Value self, const char *key)
{
  const C3Member *member = self.members;
  for (guint i = 0; member != NULL && i < MAX_SEARCHED_MEMBERS; member = member->next, i++)
    if (strcmp (member->key, key) == 0)
      return member->value;
  return (C3Value){ 0 };
}

C3Value
c3_code_look_up (C3Shell *shell, C3Value self, const char *key)
{
  if (!self.is_element)
    return find_member (self, key);
  C3Value found = { 0 };
  const C3Member *member = self.members;
  for (guint i = 0; member != NULL && i < MAX_SEARCHED_MEMBERS && c3_shell_step (shell);
       member = member->next, i++)
    if (!member->value.is_element)
      c3_code_gather (shell, &found, find_member (member->value, key));
  return found;
}

static C3Value
list_values (C3Shell *shell, C3Value dictionary)
{
  C3Value values = { .is_list = TRUE, .members = dictionary.members };
  for (const C3Member *member = values.members; member != NULL && c3_shell_step (shell);
       member = member->next)
    c3_code_gather (shell, &values, member->value);
  return values;
}

/* One pair stands for them all. */
static C3Value
list_pairs (C3Shell *shell, C3Value firsts, C3Value seconds)
{
  C3Value pair = { 0 };
  C3Value list = { .is_list = TRUE };
  c3_code_add_member (shell, &pair, "0", c3_code_element (firsts));
  c3_code_add_member (shell, &pair, "1", c3_code_element (seconds));
  c3_code_add_member (shell, &list, "", pair);
  return list;
}

C3Value
c3_code_rearrange (const C3Invocation *self)
{
  C3Shell *shell = self->call->shell;
  const C3Value subject = self->n_arguments > 0 ? self->arguments[0] : self->receiver;
  if (c3_is_one_of (self->name, "items entries"))
    return list_pairs (shell, subject, list_values (shell, subject));
  if (strcmp (self->name, "values") == 0)
    return list_values (shell, subject);
  if (strcmp (self->name, "enumerate") == 0)
    return list_pairs (shell, (C3Value){ 0 }, subject);
  if (strcmp (self->name, "zip") == 0)
    return list_pairs (shell, subject, self->arguments[1]);
  if (strcmp (self->name, "next") == 0)
    return c3_code_element (subject);
  if (strcmp (self->name, "keys") == 0)
    return (C3Value){ subject.texts, .is_list = TRUE };

  /* split() and shlex.split() */
  const gboolean splits_words = self->n_arguments == 0 || g_strcmp0 (self->receiver.owner, "shlex") == 0;
  if (!splits_words || subject.texts.n != 1)
    return (C3Value){ 0 };
  return (C3Value){ c3_fields_split (shell, subject.texts.items[0].text, " \t\n"), .is_list = TRUE };
}
