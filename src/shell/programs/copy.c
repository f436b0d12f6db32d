/* Copying, moving and linking: judged by what is taken, and by where each file lands. */
#include "shell/programs/handlers.h"

#include "base/path.h"
#include "shell/eval/fresh.h"
#include "shell/eval/losses.h"
#include "shell/programs/filter.h"

#include <string.h>

static gboolean
is_elsewhere (const C3ProgramCall *call, const char *path)
{
  return c3_call_is (call, C3_FLAG_HOSTS) && path[strcspn (path, ":/")] == ':';
}

static gboolean
is_denied (const C3Decision *decision)
{
  return decision->verdict == C3_VERDICT_DENY && decision->cause == C3_CAUSE_RULE
         && decision->kind == C3_KIND_DENY && decision->scope != C3_SCOPE_ABSOLUTE;
}

static void
record_as_question (C3Shell *shell, C3Decision *decision, const char *text)
{
  decision->verdict = C3_VERDICT_ASK;
  decision->kind = C3_KIND_CONFIRM;
  c3_decision_set_finding (decision, "%s", text);
  c3_shell_record (shell, decision);
}

/* Setting up .env from its template, or backing it up, shows the agent nothing and overwrites nothing. */
static gboolean
asks_to_copy (const C3ProgramCall *call, const C3Names *from, const C3Names *to)
{
  if (from->type != C3_FILE_REGULAR || to->entry_type != C3_FILE_MISSING
      || c3_call_is (call, C3_FLAG_MOVES | C3_FLAG_HARD_LINKS))
    return FALSE;
  c3_shell_prepare_write (call->shell, to);
  C3Policy *policy = call->shell->policy;
  g_autoptr (C3Decision) creation = c3_policy_decide_alone (policy, to, C3_OP_CREATE);
  if (!is_denied (creation))
    return FALSE;
  g_autoptr (C3Decision) reading = c3_policy_decide_alone (policy, from, C3_OP_READ);
  const char *ending = strrchr (c3_last_name (from->real), '.');
  const gboolean is_template = reading->verdict == C3_VERDICT_ALLOW && ending != NULL
                               && c3_is_one_of (ending, ".example .sample .template .dist");
  if (!is_template && !is_denied (reading))
    return FALSE;

  g_autofree char *text = g_strdup_printf (
      "The user must approve before you copy %s to %s, which is protected by the %s rule '%s': you will not "
      "be able to read or edit the copy. Do not work around this with another tool, path or command.",
      from->typed, to->typed, c3_scope_name (creation->scope), creation->rule);
  record_as_question (call->shell, g_steal_pointer (&creation), text);
  if (!is_template)
    record_as_question (call->shell, g_steal_pointer (&reading), text);
  return TRUE;
}

static void
make_link (const C3ProgramCall *call, const char *path, const char *target)
{
  g_autoptr (C3Names) names = c3_place_resolve (&call->place, path);
  if (names == NULL)
    return;
  /* A link in the way is replaced, not written through. */
  C3Policy *policy = call->shell->policy;
  if (names->entry_type == C3_FILE_LINK)
    {
      c3_place_record (&call->place, c3_policy_decide_alone (policy, names, C3_OP_DELETE));
      c3_place_assume_gone (&call->place, path);
      c3_names_free (names);
      names = c3_place_resolve (&call->place, path);
    }
  if (names != NULL)
    c3_place_record (&call->place, c3_policy_decide_link (policy, names, NULL));
  c3_place_assume_link (&call->place, path, target);
}

/* rsync may leave most of a folder out. */
static gboolean
is_whole_move (const C3ProgramCall *call)
{
  return c3_call_is (call, C3_FLAG_MOVES) && call->program->dialect != C3_DIALECT_RSYNC;
}

/* rsync spells a file from the folder that it copies, unless a slash ends that. */
static C3TreeOptions
begin_source (const C3ProgramCall *call, C3Filter *filter, const char *source)
{
  const char *name = c3_last_name (source);
  C3TreeOptions options = c3_filter_begin (
      filter, call->program->dialect != C3_DIALECT_RSYNC || strcmp (name, ".") == 0 ? "" : name);
  options.max_entries = is_whole_move (call) ? C3_MOVE_MAX_ENTRIES : 0;
  return options;
}

static void
land_folder (const C3ProgramCall *call, C3Filter *filter, const C3Names *from, const C3Names *to)
{
  const C3ShellPlace *place = &call->place;
  C3TreeOptions options = begin_source (call, filter, from->typed);
  options.deadline = call->shell->walk_deadline;
  const gboolean is_shared =
      from->type == C3_FILE_FOLDER && c3_call_is (call, C3_FLAG_MOVES | C3_FLAG_HARD_LINKS);
  c3_place_record (place, c3_policy_decide_transfer (call->shell->policy, from, to, &options));
  c3_place_assume_folder (place, to->typed);
  c3_place_mark (place, to->typed,
                 c3_shell_get_marks (call->shell, from->real) | (is_shared ? C3_MARK_BORROWED : 0));
  if (to->type != C3_FILE_FOLDER || call->shell->n_refusals > 0)
    return;

  /* Leases need each file that is overwritten or, with --delete, removed. */
  const C3Fields present = c3_call_has (call, "--delete") ? c3_filter_list (filter, to->real, TRUE)
                                                          : c3_filter_list (filter, from->real, FALSE);
  for (guint i = 0; i < present.n && c3_shell_step (call->shell); i++)
    {
      const char *relative =
          c3_path_below (c3_call_has (call, "--delete") ? to->real : from->real, present.items[i].text);
      if (relative == NULL)
        continue;
      g_autofree char *source = c3_path_join (from->real, relative);
      g_autofree char *destination = c3_path_join (to->real, relative);
      if (!g_file_test (source, G_FILE_TEST_EXISTS))
        c3_place_delete (place, destination, FALSE);
      else if (g_file_test (destination, G_FILE_TEST_IS_REGULAR))
        c3_place_touch (place, destination, C3_OP_WRITE);
    }
}

static void
land_file (const C3ProgramCall *call, const C3Names *from, const C3Names *to)
{
  const C3ShellPlace *place = &call->place;
  if (to->entry_type == C3_FILE_LINK && c3_call_is (call, C3_FLAG_MOVES))
    {
      c3_place_touch (place, to->typed, C3_OP_DELETE);
      c3_place_assume_gone (place, to->typed);
      return;
    }
  C3Stream *written = from != NULL ? c3_place_find_written (place, from->typed) : NULL;
  if (written != NULL)
    c3_stream_add_stream (c3_place_write (place, to->typed, FALSE), written);
  else
    c3_place_touch (place, to->typed, C3_OP_WRITE);
  if (!c3_call_is (call, C3_FLAG_NO_CLOBBER))
    c3_shell_note_own_file (call->shell, to->real);
  /* The other name of a hard link, or a program that may be known by its name. */
  if (from != NULL
      && (c3_call_is (call, C3_FLAG_HARD_LINKS) || strcmp (c3_last_name (from->real), "c3") == 0))
    c3_place_assume_link (place, to->typed, from->real);
}

static void
transfer (const C3ProgramCall *call, C3Filter *filter, const char *source, const char *destination)
{
  const C3ShellPlace *place = &call->place;
  g_autoptr (C3Names) from = is_elsewhere (call, source) ? NULL : c3_place_resolve (place, source);
  g_autoptr (C3Names) to = is_elsewhere (call, destination) ? NULL : c3_place_resolve (place, destination);
  const gboolean moves = c3_call_is (call, C3_FLAG_MOVES);
  const gboolean is_link = from != NULL && from->entry_type == C3_FILE_LINK
                           && !c3_call_is (call, C3_FLAG_FOLLOWS_LINKS)
                           && c3_call_is (call, C3_FLAG_KEEPS_LINKS);
  const gboolean is_folder = from != NULL && !is_link && c3_place_get_type (place, source) == C3_FILE_FOLDER;
  if ((is_folder && !c3_call_is (call, C3_FLAG_RECURSIVE))
      || (!is_folder && to != NULL && to->type == C3_FILE_REGULAR && c3_call_is (call, C3_FLAG_NO_CLOBBER))
      || (*c3_last_name (source) != '\0' && strcmp (source, ".") != 0
          && !c3_filter_takes_path (filter, c3_last_name (source), is_folder))
      || (from != NULL && to != NULL && !is_link && asks_to_copy (call, from, to)))
    return;

  const C3TreeOptions options = begin_source (call, filter, source);
  if (from != NULL && (moves || !is_link))
    c3_place_touch_tree (place, source, moves ? C3_OP_DELETE : C3_OP_READ, &options);
  if (to == NULL)
    {
      c3_stream_add_stream (c3_place_find_pipe (place, destination), c3_call_open (call, source));
      return;
    }
  const C3Fields made = is_folder && c3_path_below (from->real, to->real) == NULL
                            ? c3_place_list_made (place, source)
                            : (C3Fields){ 0 };
  if (is_link)
    {
      g_autofree char *target = g_file_read_link (from->entry, NULL);
      make_link (call, destination, target != NULL ? target : from->real);
    }
  else if (is_folder)
    land_folder (call, filter, from, to);
  else
    land_file (call, from, to);
  if (from == NULL && !g_str_has_prefix (source, "/dev/"))
    c3_place_mark (place, destination, C3_MARK_FILLED);
  for (guint i = 0; i < made.n && c3_shell_step (call->shell); i++)
    transfer (call, filter, c3_place_join (place, source, made.items[i].text),
              c3_place_join (place, destination, made.items[i].text));

  if (moves && from != NULL)
    c3_shell_note_move (call->shell, from->entry, to->entry);
  if (moves)
    c3_place_assume_gone (place, source);
}

static const char *
find_destination (const C3ProgramCall *call, const char *source, const char *target, gboolean is_into)
{
  g_autofree char *name =
      g_path_get_basename (is_elsewhere (call, source) ? strchr (source, ':') + 1 : source);
  if (call->program->dialect == C3_DIALECT_RSYNC
      && c3_place_get_type (&call->place, source) == C3_FILE_FOLDER)
    is_into = !g_str_has_suffix (source, "/");
  if (!is_into || c3_is_one_of (name, ". .."))
    return target;
  return c3_place_join (&call->place, target, c3_call_has (call, "--parents") ? source : name);
}

static void
follow_transfers (C3ProgramCall *call)
{
  C3Fields sources = c3_call_list (call, C3_ROLE_PATH);
  const C3Fields folders = c3_call_list (call, C3_ROLE_INTO);
  const C3Fields targets = c3_call_list (call, C3_ROLE_TARGET);
  const gboolean links = c3_call_is (call, C3_FLAG_SYMBOLIC);
  if (c3_call_has (call, "--directory"))
    {
      C3_EACH_ARGUMENT (argument, call)
        if (argument->option == NULL)
          c3_place_make_folder (&call->place, argument->value);
      return;
    }
  if (folders.n + targets.n == 0 && !links)
    return;

  const char *target = folders.n > 0 ? folders.items[0].text : c3_fields_first (targets, ".");
  const gboolean is_into =
      folders.n > 0 || sources.n > 1 || g_str_has_suffix (target, "/")
      || (!c3_call_has (call, "-T") && c3_place_get_type (&call->place, target) == C3_FILE_FOLDER
          && !(links && c3_place_is_removed (&call->place, target)));
  const C3Fields listed =
      c3_call_list (call, C3_ROLE_NAMES_FROM).n > 0 && sources.n == 1
          ? c3_fields_split (call->shell, c3_call_read_all (call, C3_ROLE_NAMES_FROM), "\n")
          : (C3Fields){ 0 };
  C3Filter *filter = c3_filter_new (call);
  for (guint i = 0; i < listed.n && c3_shell_step (call->shell); i++)
    transfer (call, filter, c3_place_join (&call->place, sources.items[0].text, listed.items[i].text),
              c3_place_join (&call->place, target, listed.items[i].text));

  for (guint i = 0; listed.n == 0 && i < sources.n && c3_shell_step (call->shell); i++)
    {
      const char *source = sources.items[i].text;
      const char *destination = find_destination (call, source, target, is_into);
      if (!links)
        transfer (call, filter, source, destination);
      else
        make_link (call, destination,
                   c3_call_has (call, "--relative") ? c3_place_enter (&call->place, source).folder : source);
    }
}

void
c3_follow_copy (C3ProgramCall *call)
{
  C3Shell *shell = call->shell;
  if (!is_whole_move (call))
    {
      follow_transfers (call);
      return;
    }
  /* A move has time of its own, and the rest of the command keeps what it had left. */
  const gint64 left = shell->walk_deadline - g_get_monotonic_time ();
  if (shell->move_deadline == 0)
    shell->move_deadline = c3_policy_begin_move (shell->policy, shell->walk_deadline);
  shell->walk_deadline = shell->move_deadline;
  follow_transfers (call);
  shell->walk_deadline = MIN (g_get_monotonic_time () + left, shell->move_deadline);
}

void
c3_follow_rmdir (C3ProgramCall *call)
{
  C3_EACH_ARGUMENT (argument, call)
    if (argument->option == NULL)
      c3_place_remove_folder (&call->place, argument->value);
}

void
c3_follow_dd (C3ProgramCall *call)
{
  C3Stream *input = call->io.input;
  C3Stream *pipe = NULL;
  C3_EACH_ARGUMENT (argument, call)
    if (g_str_has_prefix (argument->value, "if="))
      {
        c3_place_touch (&call->place, argument->value + 3, C3_OP_READ);
        input = c3_call_open (call, argument->value + 3);
      }
    else if (g_str_has_prefix (argument->value, "of="))
      {
        c3_place_touch (&call->place, argument->value + 3, C3_OP_WRITE);
        pipe = c3_place_find_pipe (&call->place, argument->value + 3);
      }
  c3_stream_add_stream (pipe, input);
}

/* curl -O, and wget without -O, take the name from the address. */
void
c3_follow_download (C3ProgramCall *call)
{
  const gboolean is_curl = *call->program->name == 'c';
  const C3Fields folders = c3_call_list (call, C3_ROLE_INTO);
  const C3ShellPlace place = c3_place_enter (&call->place, c3_fields_first (folders, "."));
  C3_EACH_ARGUMENT (argument, call)
    if (is_curl && g_strcmp0 (argument->option, "-o") == 0 && strcmp (argument->value, "-") != 0)
      c3_stream_add_text (c3_place_write (&place, argument->value, FALSE), C3_UNKNOWN "\n");
    else if (argument->role == C3_ROLE_URL && is_curl == c3_call_has (call, "-O"))
      c3_place_write_if_refused (&place, c3_last_name (c3_arena_copy (call->shell->arena, argument->value,
                                                                      strcspn (argument->value, "?#"))));
}
