/* Editors, formatters and patches. */
#include "shell/programs/handlers.h"

#include "shell/programs/patch.h"

#include <stdlib.h>
#include <string.h>

static void
follow_editor_command (C3ProgramCall *call, const char *line)
{
  const char *verb = line + strspn (line, " :%$.,0123456789");
  const C3Fields words = c3_fields_split (call->shell, verb, " \t!");
  const gboolean reads =
      words.n > 1 && c3_is_one_of (words.items[0].text, "r read e edit sp split so source put mput");
  if (*verb == '!' || (reads && strchr (verb, '!') > strchr (verb, ' ')))
    c3_call_run_script (call, strchr (verb, '!') + 1);
  else if (reads && words.n == 2)
    c3_place_read_if_file (&call->place, words.items[1].text);
  else if (words.n == 2 && c3_is_one_of (words.items[0].text, "w wq write sav saveas"))
    c3_place_write_if_refused (&call->place, words.items[1].text);
}

/* The commands of ed, vim and sftp that name a file or run a program. */
void
c3_follow_editor (C3ProgramCall *call)
{
  const C3Fields given = c3_call_list (call, C3_ROLE_CODE);
  C3Stream *input = g_steal_pointer (&call->io.input);
  const char *text = given.n > 0 ? c3_fields_join (call->shell, given, "\n") : c3_stream_peek (input);
  const C3Fields lines = c3_fields_split (call->shell, text, "\n|");
  c3_shell_rely_on (call->shell, text);
  gboolean is_typing = FALSE;
  call->shell->n_guesses++;
  for (guint i = 0; i < lines.n && c3_shell_step (call->shell); i++)
    {
      const char *line = lines.items[i].text;
      if (!is_typing)
        follow_editor_command (call, line);
      is_typing =
          is_typing ? strcmp (line, ".") != 0 : c3_is_one_of (line + strspn (line, "$,0123456789"), "a i c");
    }
  call->shell->n_guesses--;
}

/* Which of a folder's files a formatter rewrites is up to its own settings. So the rules are held only
 * against the folder, but the decision stands for all that it holds, and so meets the leases there. */
void
c3_follow_format (C3ProgramCall *call)
{
  C3Fields paths = c3_call_list_operands (call);
  paths = paths.n > 0 || call->io.input != NULL ? paths : c3_fields_single (call->shell, ".");
  for (guint i = 0; i < paths.n && c3_call_is (call, C3_FLAG_IN_PLACE) && c3_shell_step (call->shell); i++)
    {
      const char *path = paths.items[i].text;
      g_autoptr (C3Names) names = c3_place_resolve (&call->place, strcmp (path, "./...") == 0 ? "." : path);
      if (names == NULL || names->type != C3_FILE_FOLDER)
        continue;
      C3Decision *decision = c3_policy_decide_alone (call->shell->policy, names, C3_OP_WRITE);
      decision->tree = g_strdup (names->real);
      c3_place_record (&call->place, decision);
    }
}

void
c3_follow_patch (C3ProgramCall *call)
{
  const C3Fields originals = c3_call_list (call, C3_ROLE_PATH);
  const char *strip = c3_call_get (call, "-p");
  if (originals.n > 0)
    c3_place_touch (&call->place, originals.items[0].text,
                    c3_call_has (call, "-o") ? C3_OP_READ : C3_OP_WRITE);
  else
    c3_follow_diff (&call->place, c3_call_read_all (call, C3_ROLE_READ),
                    strip != NULL ? (int) strtol (strip, NULL, 10) : -1);
}

void
c3_follow_apply_patch (C3ProgramCall *call)
{
  c3_follow_agent_patch (&call->place,
                         call->argv.n > 1 ? call->argv.items[1].text : c3_stream_peek (call->io.input));
}
