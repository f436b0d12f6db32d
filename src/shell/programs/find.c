/* find's expression, held against each entry of the real tree. A test that is not understood may go either
 * way. */
#include "shell/programs/find.h"

#include "shell/eval/fresh.h"
#include "shell/eval/losses.h"
#include "shell/eval/regex.h"
#include "shell/programs/narrow.h"

#include <fnmatch.h>
#include <string.h>

static C3Truth
test_type (const char *letters, C3FileType type)
{
  return c3_truth (strpbrk (letters, type == C3_FILE_REGULAR  ? "f"
                                     : type == C3_FILE_FOLDER ? "d"
                                     : type == C3_FILE_LINK   ? "l"
                                                              : "bcps")
                   != NULL);
}

static C3Truth
test_pattern (const Term *term, const char *name)
{
  if (fnmatch (term->value, name, term->name[1] == 'i' ? FNM_CASEFOLD : 0) != 0)
    return C3_TRUTH_FALSE;
  return term->is_guess ? C3_TRUTH_UNKNOWN : C3_TRUTH_TRUE;
}

static C3Truth
test_link (const Find *self, const Term *term)
{
  const C3Entry *entry = self->entry;
  struct stat info;
  /* -xtype looks at the end of the link that -type does not. */
  if (term->kind == TERM_LINKED_TYPE)
    return test_type (term->value, (self->follows_links ? lstat : stat) (entry->path, &info) == 0
                                       ? c3_file_type_from_mode (info.st_mode)
                                       : entry->type);
  g_autofree char *target = g_file_read_link (entry->path, NULL);
  return target != NULL ? test_pattern (term, target) : C3_TRUTH_FALSE;
}

/* What -printf gives of the entry, or else its path. */
static const char *
spell_hit (const Find *self, const Term *term)
{
  GString *out = g_string_new (NULL);
  C3Shell *shell = self->call->shell;
  const char *at =
      term->kind == TERM_PRINT && term->value != NULL && *term->value != '\0' ? term->value : "%p";
  while (*at != '\0' && c3_shell_has_room (shell, out))
    if (*at == '\\')
      at = c3_shell_append_escape (shell, out, at + 1);
    else if (*at != '%' || at[1] == '\0')
      g_string_append_c (out, *at++);
    else
      {
        g_autofree char *folder = at[1] == 'h' ? g_path_get_dirname (self->path->str) : NULL;
        g_string_append (out, at[1] == 'p'     ? self->path->str
                              : at[1] == 'P'   ? self->entry->relative
                              : at[1] == 'f'   ? self->entry->name
                              : folder != NULL ? folder
                                               : C3_UNKNOWN);
        at += 2 + (strchr ("TAC", at[1]) != NULL && at[2] != '\0');
      }
  if (term->kind == TERM_PRINT && strchr (self->path->str, '\n') != NULL)
    c3_append_name (shell, g_string_append_c (out, '\n'), self->path->str);
  return c3_arena_take (shell->arena, g_string_free (out, FALSE));
}

/* @is_certain tells whether find surely gets as far as this term. */
static C3Truth
evaluate (Find *self, Term *term, gboolean is_certain)
{
  const C3Entry *entry = self->entry;
  switch (term->kind)
    {
    case TERM_ANY:
    case TERM_ALL:
      {
        const C3Truth neutral = c3_truth (term->kind == TERM_ALL);
        C3Truth result = neutral;
        for (Term *child = term->children; child != NULL && result != c3_truth_not (neutral);
             child = child->next)
          result = (term->kind == TERM_ALL ? c3_truth_and : c3_truth_or) (
              result, evaluate (self, child, is_certain && result == neutral));
        return result;
      }
    case TERM_NOT:
      return c3_truth_not (evaluate (self, term->children, is_certain));
    case TERM_UNKNOWN:
      return C3_TRUTH_UNKNOWN;
    case TERM_FALSE:
      return C3_TRUTH_FALSE;
    case TERM_NAME:
    case TERM_PATH:
      return test_pattern (term, term->kind == TERM_NAME ? entry->name : self->path->str);
    case TERM_REGEX:
      return c3_regex_test (self->call->shell, term->regex, self->path->str);
    case TERM_TYPE:
      return test_type (term->value, entry->type);
    case TERM_LINKED_TYPE:
    case TERM_LINKED_NAME:
      return test_link (self, term);
    case TERM_METADATA:
      return c3_find_test_metadata (self, term);
    default:
      self->prunes |= term->kind == TERM_PRUNE && is_certain;
      if (term->kind == TERM_PRINT || term->kind >= TERM_DELETE)
        c3_fields_add (self->call->shell, &term->hits, spell_hit (self, term), NULL);
      return term->kind == TERM_EXEC && *term->value == ';' ? C3_TRUTH_UNKNOWN : C3_TRUTH_TRUE;
    }
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  Find *self = data;
  g_string_assign (self->path, self->top);
  if (entry->depth > 0)
    g_string_append (g_str_has_suffix (self->top, "/") ? self->path : g_string_append_c (self->path, '/'),
                     entry->relative);
  self->entry = entry;
  self->prunes = entry->depth >= self->max_depth;
  if (entry->depth >= self->min_depth)
    evaluate (self, self->root, TRUE);
  self->entry = NULL;
  return self->call->shell->is_stopped ? C3_WALK_STOP : self->prunes ? C3_WALK_PRUNE : C3_WALK_CONTINUE;
}

/* For what the command has made, and which is not there yet. */
static void
visit_made (Find *self, const char *relative, guint depth)
{
  const C3ShellPlace *place = &self->call->place;
  const char *path = c3_place_join (place, self->top, relative);
  g_autoptr (C3Names) names = c3_shell_step (place->shell) ? c3_place_resolve (place, path) : NULL;
  if (names == NULL)
    return;
  const C3FileType type =
      names->entry_type == C3_FILE_LINK ? C3_FILE_LINK : c3_shell_get_type (place->shell, names);
  const C3Entry entry = { names->entry, relative, c3_last_name (path), depth, type };
  if (visit (&entry, self) != C3_WALK_CONTINUE || type != C3_FILE_FOLDER)
    return;
  const C3Fields children = c3_place_list_made (place, path);
  for (guint i = 0; i < children.n; i++)
    visit_made (self, c3_place_join (place, relative, children.items[i].text), depth + 1);
}

/* Returns FALSE if some of the tree cannot be known. */
static gboolean
walk (Find *self)
{
  g_autoptr (GString) path = g_string_new (NULL);
  self->path = path;
  const C3ShellPlace *place = &self->call->place;
  gboolean is_whole = TRUE;
  for (guint i = 0; i < self->tops.n; i++)
    {
      self->top = self->tops.items[i].text;
      g_autoptr (C3Names) names = c3_place_resolve (place, self->top);
      is_whole &= names != NULL && names->type != C3_FILE_MISSING;
      if (names != NULL && names->type == C3_FILE_MISSING
          && c3_shell_get_marks (place->shell, names->real) != 0)
        visit_made (self, "", 0);
      if (names == NULL || names->type == C3_FILE_MISSING)
        continue;
      for (Term *action = self->actions; self->has_unknown_name && action != NULL;
           action = action->next_action)
        c3_fields_add (
            place->shell, &action->hits,
            names->type == C3_FILE_FOLDER ? c3_place_join (place, self->top, C3_UNKNOWN) : self->top, NULL);
      g_autofree char *name = g_path_get_basename (self->top);
      const C3Entry top = { names->real, "", name, 0,
                            self->follows_links || self->follows_tops ? names->type : names->entry_type };
      if (visit (&top, self) == C3_WALK_CONTINUE && top.type == C3_FILE_FOLDER
          && !c3_place_walk (place, names->real,
                             (C3Walk){ .visit = visit, .data = self, .follow_links = self->follows_links }))
        {
          for (Term *action = self->actions; action != NULL; action = action->next_action)
            action->hits.n = 0;
          return FALSE;
        }
    }
  return is_whole;
}

static void
execute (C3ProgramCall *call, const Term *action)
{
  const C3ShellPlace place = call->place;
  const gboolean enters = g_str_has_suffix (action->name, "dir");
  const C3Fields hits = action->hits.n > 0 ? action->hits : c3_fields_single (call->shell, C3_UNKNOWN);
  if (*action->value == '+' && !enters)
    {
      C3Fields argv = c3_fields_from (action->command, 0);
      argv.n -= argv.n > 0;
      c3_fields_add_all (call->shell, &argv, hits);
      c3_call_run (call, argv);
      return;
    }
  for (guint i = 0; i < hits.n && c3_shell_step (call->shell); i++)
    {
      const char *path = hits.items[i].text;
      if (enters)
        {
          g_autofree char *folder = g_path_get_dirname (path);
          call->place = c3_place_enter (&place, folder);
          path = c3_arena_concat (call->shell->arena, "./", c3_last_name (path), "");
        }
      c3_call_run_replacing (call, action->command, "{}", path);
    }
  call->place = place;
}

static void
delete_hit (const C3ShellPlace *place, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (place, path);
  if (names != NULL && names->entry_type == C3_FILE_FOLDER)
    c3_place_remove_folder (place, path);
  else
    c3_place_delete (place, path, FALSE);
}

void
c3_follow_find (C3ProgramCall *call)
{
  g_auto (Find) self = c3_find_parse (call);
  gboolean has_walked = FALSE;
  call->io.input = NULL;
  for (const Term *action = self.actions; action != NULL; action = action->next_action)
    {
      if (action->kind >= TERM_DELETE && !has_walked)
        walk (&self);
      has_walked |= action->kind >= TERM_DELETE;
      if (action->kind == TERM_WRITE)
        c3_place_touch (&call->place, action->value, C3_OP_WRITE);
      else if (action->kind == TERM_EXEC)
        {
          const C3Progress before = c3_get_progress (call->shell);
          c3_note_find (&call->place, action->hits, action->before);
          execute (call, action);
          c3_amend_finds (call->shell, before);
        }
      for (guint i = 0; action->kind == TERM_DELETE && i < action->hits.n; i++)
        delete_hit (&call->place, action->hits.items[i].text);
    }
}

void
c3_print_find (const C3ProgramCall *call, GString *out)
{
  g_auto (Find) self = c3_find_parse (call);
  gboolean is_known = walk (&self);
  for (const Term *action = self.actions; action != NULL; action = action->next_action)
    if (action->kind == TERM_PRINT)
      {
        c3_append_lines (out, action->hits);
        c3_note_find (&call->place, action->hits, action->before);
      }
    else
      is_known &= action->kind != TERM_PRINT_OTHER;
  g_string_append (out, is_known ? "" : C3_UNKNOWN "\n");
}
