/* Commands that print a stored credential. They are matched by their words alone, whatever row of the program
 * table they have. */
#include "shell/programs/call.h"

#include <string.h>

static gboolean
matches_any (const char *alternatives, const char *word)
{
  g_auto (GStrv) patterns = g_strsplit (alternatives, "|", -1);
  for (char **pattern = patterns; *pattern != NULL; pattern++)
    if (g_pattern_match_simple (*pattern, word))
      return TRUE;
  return FALSE;
}

static gboolean
has_word (C3Fields argv, const char *alternatives)
{
  for (guint i = 1; i < argv.n; i++)
    {
      const char *word = argv.items[i].text;
      g_autofree char *name = g_strndup (word, word[0] == '-' ? strcspn (word, "=") : strlen (word));
      if (matches_any (alternatives, name) && !g_str_has_suffix (word, "=false"))
        return TRUE;
    }
  return FALSE;
}

/* Returns the index after the operand, or 0. It passes over options, and over what may be their values. */
static guint
find_operand (C3Fields argv, guint from, const char *alternatives)
{
  for (guint i = from; i < argv.n; i++)
    {
      const char *before = argv.items[i - 1].text;
      if (argv.items[i].text[0] == '-')
        continue;
      if (matches_any (alternatives, argv.items[i].text))
        return i + 1;
      if (before[0] != '-' || strchr (before, '=') != NULL)
        break;
    }
  return 0;
}

static gboolean
has_words (C3Fields argv, const char *words)
{
  g_auto (GStrv) wanted = g_strsplit (words, " ", -1);
  guint next = 1;
  for (char **word = wanted; *word != NULL && next > 0; word++)
    if (**word == '!')
      next = has_word (argv, *word + 1) ? 0 : next;
    else if (**word == '-')
      next = has_word (argv, *word) ? next : 0;
    else
      next = find_operand (argv, next, *word);
  return next > 0 && !has_word (argv, "--help");
}

/* The name may end in a version, as for npx. */
static gboolean
is_program (const C3Disclosure *row, const char *name)
{
  const gsize length = strcspn (row->program, "*");
  return strncmp (name, row->program, length) == 0
         && (row->program[length] == '*' || name[length] == '\0' || name[length] == '@');
}

void
c3_call_judge_disclosure (const C3ProgramCall *self)
{
  const char *path = self->argv.items[0].text;
  const char *name = c3_last_name (path);
  for (const C3Disclosure *row = c3_disclosures; row < c3_disclosures + c3_n_disclosures; row++)
    if (row->program[0] == name[0] && is_program (row, name) && has_words (self->argv, row->words)
        && (name == path || c3_program_is_installed (path))
        && (!row->needs_file || c3_place_get_type (&self->place, row->file) != C3_FILE_MISSING))
      c3_place_touch (&self->place, row->file, C3_OP_READ);
}
