/* The statements that change a database, and the dot commands and functions of sqlite3 that name files. */
#include "shell/programs/handlers.h"

#include <string.h>

static void
follow_statements (const C3ProgramCall *call, const char *line)
{
  const C3Fields databases = c3_call_list (call, C3_ROLE_MAYBE);
  const C3Fields statements = c3_fields_split (call->shell, line, ";");
  for (guint i = 0; databases.n > 0 && i < statements.n && c3_shell_step (call->shell); i++)
    {
      const char *start = statements.items[i].text + strspn (statements.items[i].text, " \t");
      g_autofree char *verb = g_ascii_strdown (start, (gssize) strcspn (start, " \t"));
      if (c3_is_one_of (verb, "insert update delete replace create drop alter vacuum .import .restore"))
        c3_place_touch (&call->place, databases.items[0].text, C3_OP_WRITE);
    }
}

static void
follow_line (C3ProgramCall *call, const char *line)
{
  const C3Fields words = c3_fields_split (call->shell, line, " \t'\"(),;");
  for (guint i = 0; i + 1 < words.n; i++)
    {
      const char *word = words.items[i].text;
      if (c3_is_one_of (word, ".shell .system"))
        c3_call_run (call, c3_fields_from (words, i + 1));
      else if (c3_is_one_of (word, ".read .import .open .restore readfile READFILE"))
        c3_place_touch (&call->place,
                        words.items[i + 1 + (*words.items[i + 1].text == '-' && i + 2 < words.n)].text,
                        C3_OP_READ);
      else if (c3_is_one_of (word, ".output .once .save .backup writefile WRITEFILE"))
        c3_place_write_if_refused (&call->place, words.items[i + 1].text);
    }
}

void
c3_follow_sqlite (C3ProgramCall *call)
{
  const C3Fields texts = c3_call_list (call, C3_ROLE_CODE);
  const C3Fields lines = c3_fields_split (
      call->shell, texts.n > 0 ? c3_fields_join (call->shell, texts, "\n") : c3_stream_peek (call->io.input),
      "\n");
  for (guint i = 0; i < lines.n && c3_shell_step (call->shell); i++)
    {
      c3_shell_rely_on (call->shell, lines.items[i].text);
      follow_statements (call, lines.items[i].text);
      follow_line (call, lines.items[i].text);
    }
}
