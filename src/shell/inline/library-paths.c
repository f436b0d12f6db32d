/* Building paths, taking them apart, testing them and listing folders. None of it reads a file. */
#include "shell/inline/library.h"

#include "base/path.h"
#include "shell/programs/filter.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define LIMIT_OF_PATHS "its code builds a path past the limit of 4,095 bytes or 64 parents"

static const char *
join (const C3Machine *self, const char *folder, const char *name)
{
  if (strlen (folder) + strlen (name) > C3_PATH_MAX_LENGTH)
    return c3_shell_give_up (self->shell, LIMIT_OF_PATHS);
  return c3_place_join (&self->call->place, folder, name);
}

static C3Value *
new_path (const C3Machine *self, const char *text, gboolean is_path, gboolean is_listed)
{
  C3Value *value = new_text (self, text);
  value->is_path = is_path;
  value->is_listed = is_listed;
  return value;
}

/* pathlib drops a leading "./", and in Python an absolute path starts afresh. */
static const char *
join_all (const C3Invocation *self, gboolean starts_afresh, gboolean is_object)
{
  const char *path = "";
  for (guint i = 0; i < self->arguments->n; i++)
    {
      const char *part = c3_value_text (argument (self, i));
      const gboolean drops = (starts_afresh && *part == '/') || (is_object && strcmp (path, ".") == 0);
      path = join (self->machine, drops ? "" : path, part);
    }
  return *path != '\0' ? path : ".";
}

C3Value *
c3_code_join_paths (const C3Invocation *self)
{
  const gboolean is_object = *self->detail == 'o';
  if (*self->name == '/' && argument (self, 0)->kind != C3_VALUE_TEXT
      && argument (self, 1)->kind != C3_VALUE_TEXT)
    return NULL;
  const char *path =
      join_all (self, speaks (self->machine, C3_PYTHON), is_object || speaks (self->machine, C3_JAVASCRIPT));
  return new_path (self->machine, path, is_object, c3_code_builds_listed (self, path));
}

C3Value *
c3_code_make_absolute (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const char *path = speaks (machine, C3_JAVASCRIPT) && *self->name == 'r'
                         ? join_all (self, TRUE, FALSE)
                         : c3_value_text (argument (self, 0));
  const char *home = c3_variable_get (machine->call->states->items, "HOME");
  if (*self->name == 'U' && !g_str_has_prefix (path, "file:") && strstr (path, "://") != NULL)
    return NULL;
  if (path[0] == '~' && (path[1] == '/' || path[1] == '\0'))
    path = join (machine, home, path + 1 + (path[1] == '/'));
  else if (g_str_has_prefix (path, "$HOME/") || g_str_has_prefix (path, "${HOME}/"))
    path = join (machine, home, strchr (path, '/') + 1);
  else if (g_str_has_prefix (path, "file:"))
    path += strlen ("file:");
  else if (strcmp (self->name, "expand_path") == 0 && self->arguments->n > 1 && *path != '/')
    path = join (machine, c3_value_text (argument (self, 1)), path);
  if (!c3_is_one_of (self->name, "expanduser expandvars normpath normalize"))
    path = c3_is_known (path) ? c3_place_enter (&machine->call->place, path).folder : path;
  return new_path (machine, path, self->is_method, self->arguments->is_listed);
}

C3Value *
c3_code_make_relative (const C3Invocation *self)
{
  const C3ShellPlace *place = &self->machine->call->place;
  const char *base =
      c3_place_enter (place, self->arguments->n > 1 ? c3_value_text (argument (self, 1)) : ".").folder;
  const char *rest = c3_path_below (base, c3_place_enter (place, c3_value_text (argument (self, 0))).folder);
  return rest != NULL ? c3_value_new_like (place->shell, argument (self, 0), *rest != '\0' ? rest : ".")
                      : NULL;
}

static const char *
find_ending (const char *path)
{
  const char *name = c3_last_name (path);
  const char *dot = strrchr (name + strspn (name, "."), '.');
  return dot != NULL ? dot : name + strlen (name);
}

static C3Value *
cut (const C3Invocation *self, const char *start, const char *end)
{
  return new_path (self->machine, c3_arena_copy (self->machine->shell->arena, start, end - start), FALSE,
                   self->arguments->is_listed);
}

C3Value *
c3_code_take_part (const C3Invocation *self)
{
  C3Shell *shell = self->machine->shell;
  const char *path = c3_value_text (argument (self, 0));
  const char *name = c3_last_name (path);
  const char *ending = find_ending (path);
  const char *end = path + strlen (path);
  if (*self->detail == 'f')
    return c3_value_new_like (shell, argument (self, 0),
                              name > path || c3_is_known (path)
                                  ? c3_arena_take (shell->arena, g_path_get_dirname (path))
                                  : C3_UNKNOWN);
  if (*self->detail == 'n')
    return cut (self, name, self->arguments->n > 1 ? ending : end);
  if (!c3_is_known (name))
    return NULL;
  if (*self->detail == 'b')
    return new_list (self->machine, cut (self, path, ending), cut (self, ending, end));
  if (*self->detail != 'p')
    return *self->detail == 's' ? cut (self, name, ending) : cut (self, ending, end);

  const C3Fields names = c3_fields_split (shell, path, "/");
  C3Value *parts = new_list (self->machine, NULL, NULL);
  for (guint i = 0; i < names.n; i++)
    if (strcmp (names.items[i].text, ".") != 0)
      c3_value_append (shell, parts,
                       new_path (self->machine, names.items[i].text, FALSE, self->arguments->is_listed));
  return parts;
}

C3Value *
c3_code_list_parents (const C3Invocation *self)
{
  C3Shell *shell = self->machine->shell;
  C3Value *list = new_list (self->machine, NULL, NULL);
  for (const char *path = argument (self, 0)->text; !c3_is_one_of (path, ". /") && list->n < C3_MAX_NESTING;)
    c3_value_append (shell, list,
                     c3_value_new_like (shell, argument (self, 0),
                                        path = c3_arena_take (shell->arena, g_path_get_dirname (path))));
  if (list->n == C3_MAX_NESTING)
    c3_value_append (shell, list, c3_value_new_given_up (shell, LIMIT_OF_PATHS));
  list->is_vague |= list->n > C3_MAX_NESTING;
  return list;
}

/* with_name() and with_suffix() */
C3Value *
c3_code_change_ending (const C3Invocation *self)
{
  const char *path = argument (self, 0)->text;
  const C3Value *start =
      cut (self, path, g_str_has_suffix (self->name, "name") ? c3_last_name (path) : find_ending (path));
  const char *end = c3_value_text (argument (self, 1));
  C3Shell *shell = self->machine->shell;
  return strlen (path) + strlen (end) <= C3_PATH_MAX_LENGTH ? c3_value_new_like (
             shell, argument (self, 0), c3_arena_concat (shell->arena, start->text, end, ""))
                                                            : c3_value_new_given_up (shell, LIMIT_OF_PATHS);
}

C3Value *
c3_code_get_place (const C3Invocation *self)
{
  const C3ProgramCall *call = self->machine->call;
  return new_path (self->machine,
                   *self->detail == '.'   ? self->detail
                   : *self->detail == 'H' ? c3_variable_get (call->states->items, "HOME")
                                          : call->place.folder,
                   g_strcmp0 (self->owner, "Path") == 0, FALSE);
}

/* The code's use of such an argument is followed, so it need not count as read. */
static void
note_measured (const C3Machine *self, const C3Value *path)
{
  for (guint i = 0; self->arguments != NULL && i < self->call->n_arguments; i++)
    if (self->call->arguments[i].role == C3_ROLE_PATH
        && strcmp (self->call->arguments[i].value, c3_value_text (path)) == 0)
      self->call->arguments[i].role = C3_ROLE_TEXT;
}

/* A file that is missing now may be there by then. */
C3Value *
c3_code_test_file (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const C3Value *path = argument (self, 0);
  if (*self->detail == 's')
    {
      note_measured (machine, path);
      C3Value *status = new_path (machine, c3_value_text (path), TRUE, path->is_listed);
      status->keeps_link = *self->name == 'l';
      return status;
    }
  g_autoptr (C3Names) names =
      c3_value_is_known_text (path) ? c3_place_resolve (&machine->call->place, path->text) : NULL;
  if (names == NULL || names->problem != NULL || names->type == C3_FILE_MISSING)
    return machine->unknown;
  const char test = *self->detail;
  const C3FileType type = path->keeps_link ? names->entry_type : names->type;
  return c3_value_new_truth (
      machine->shell,
      c3_truth (test == 'l' ? names->entry_type == C3_FILE_LINK
                            : test == 'e' || type == (test == 'f' ? C3_FILE_REGULAR : C3_FILE_FOLDER)));
}

C3Value *
c3_code_get_size (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  g_autoptr (C3Names) names = c3_place_resolve (&machine->call->place, c3_value_text (argument (self, 0)));
  struct stat info;
  note_measured (machine, argument (self, 0));
  if (names == NULL || !argument (self, 0)->is_listed || stat (names->real, &info) != 0)
    return machine->unknown;
  return c3_value_new (
      machine->shell, C3_VALUE_NUMBER,
      c3_arena_take (machine->shell->arena, g_strdup_printf ("%" G_GINT64_FORMAT, (gint64) info.st_size)));
}

/* A real name with the byte of C3_UNKNOWN would pass for a stand-in, so c3 gives up on it. */
static C3Fields
check_names (const C3Machine *self, const char *folder, C3Fields names)
{
  const gboolean is_known = c3_is_known (folder);
  for (guint i = 0; i < names.n; i++)
    if ((!is_known || !c3_is_known (names.items[i].text))
        && c3_place_is_real (&self->call->place, join (self, folder, names.items[i].text)))
      c3_shell_give_up (self->shell, "its code lists a name with a control character");
  return names;
}

static C3Value *
list_paths (const C3Machine *self, const char *folder, C3Fields names, gboolean are_objects)
{
  C3Value *list = new_list (self, NULL, NULL);
  for (guint i = 0; i < names.n; i++)
    {
      C3Value *path = new_path (self, join (self, folder, names.items[i].text), are_objects, TRUE);
      path->keeps_link = are_objects && speaks (self, C3_JAVASCRIPT);
      c3_value_append (self->shell, list, path);
    }
  return list;
}

C3Value *
c3_code_glob (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const char *first = c3_value_text (argument (self, 0));
  const char *pattern = *self->name == 'f' ? join (machine, first, "**") : first;
  if (self->is_method)
    pattern =
        join (machine, join (machine, strcmp (first, ".") != 0 ? first : "", *self->name == 'r' ? "**" : ""),
              c3_value_text (argument (self, 1)));
  if (!c3_place_is_real (&machine->call->place, pattern) || !c3_code_take_round (machine))
    return NULL;
  const gboolean takes_hidden = self->is_method || *self->name == 'f'
                                || c3_code_option (self, "include_hidden dot") != NULL
                                || (speaks (machine, C3_RUBY) && argument (self, 1)->kind == C3_VALUE_NAME);
  return list_paths (
      machine, "",
      check_names (machine, "",
                   c3_expand_wildcards (&machine->call->place, pattern, takes_hidden ? 0 : FNM_PERIOD)),
      self->is_method || g_strcmp0 (self->owner, "Pathname") == 0);
}

static C3Fields
list_sorted (C3Machine *self, const char *folder)
{
  const C3Fields names =
      c3_code_take_round (self) ? c3_place_list (&self->call->place, folder) : (C3Fields){ 0 };
  c3_fields_sort (names);
  return check_names (self, folder, names);
}

/* Spelled from @folder. */
static C3Fields
list_tree (C3Machine *self, const char *folder)
{
  const C3ShellPlace inside = c3_place_enter (&self->call->place, folder);
  return c3_code_take_round (self) ? check_names (
             self, folder, c3_filter_list (c3_filter_new_bare (&inside, C3_DIALECT_NAMES, 0), "", TRUE))
                                   : (C3Fields){ 0 };
}

static gboolean
visit_found (C3Machine *self, C3Value *path, gpointer wanted)
{
  const C3ShellPlace outer = self->call->place;
  const char *text = c3_value_text (path);
  self->call->place = c3_place_enter (&outer, c3_arena_take (self->shell->arena, g_path_get_dirname (text)));
  c3_code_set (self, ((C3Value *) wanted)->outer, "$_",
               c3_value_new_like (self->shell, path, c3_last_name (text)));
  c3_code_call (self, wanted, new_list (self, NULL, NULL), NULL, NULL);
  self->call->place = outer;
  return TRUE;
}

/* Perl's File::Find */
C3Value *
c3_code_find (const C3Invocation *self)
{
  for (guint i = 1; i < self->arguments->n && argument (self, 0)->kind == C3_VALUE_FUNCTION; i++)
    {
      const char *top = c3_value_text (argument (self, i));
      c3_code_each (self->machine, list_paths (self->machine, top, list_tree (self->machine, top), FALSE),
                    visit_found, argument (self, 0));
    }
  return NULL;
}

C3Value *
c3_code_list_folder (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const char *folder = self->arguments->n > 0 ? c3_value_text (argument (self, 0)) : ".";
  const gboolean gives_objects = *self->detail == 'p' || c3_code_option (self, "withFileTypes") != NULL;
  if (machine->is_unsure && argument (self, 0)->is_listed)
    return NULL;
  return list_paths (machine, gives_objects && strcmp (folder, ".") != 0 ? folder : "",
                     c3_code_option (self, "recursive") != NULL ? list_tree (machine, folder)
                                                                : list_sorted (machine, folder),
                     gives_objects);
}

/* FOLDER, FOLDERS, FILES */
static void
add_level (C3Machine *self, C3Value *walk, C3Value *folder)
{
  const C3Fields names = list_sorted (self, folder->text);
  C3Value *level = new_list (self, folder, new_list (self, NULL, NULL));
  c3_value_append (self->shell, level, new_list (self, NULL, NULL));
  for (guint i = 0; i < names.n && c3_shell_step (self->shell); i++)
    {
      const gboolean is_folder =
          c3_place_get_type (&self->call->place, join (self, folder->text, names.items[i].text))
          == C3_FILE_FOLDER;
      c3_value_append (self->shell, level->items[is_folder ? 1 : 2],
                       new_path (self, names.items[i].text, FALSE, TRUE));
    }
  c3_value_append (self->shell, walk, level);
}

C3Value *
c3_code_walk (const C3Invocation *self)
{
  if (argument (self, 0)->kind != C3_VALUE_TEXT
      || !c3_place_is_real (&self->machine->call->place, argument (self, 0)->text))
    return NULL;
  C3Value *walk = new_list (self->machine, NULL, NULL);
  walk->is_walk = TRUE;
  add_level (self->machine, walk, new_path (self->machine, argument (self, 0)->text, self->is_method, TRUE));
  return walk;
}

void
c3_code_walk_on (C3Machine *self, C3Value *walk, guint index)
{
  C3Value *level = index < walk->n ? walk->items[index] : self->unknown;
  if (level->kind != C3_VALUE_LIST || level->n != 3 || level->is_vague
      || level->items[0]->kind != C3_VALUE_TEXT)
    return;
  level->is_vague = TRUE; /* So that a second loop does not add them again. */
  const C3Value *folders = level->items[1];
  for (guint i = 0; i < folders->n && c3_code_take_round (self); i++)
    {
      const char *path = join (self, level->items[0]->text, c3_value_text (folders->items[i]));
      g_autoptr (C3Names) names = c3_place_resolve (&self->call->place, path);
      if (names != NULL && names->entry_type == C3_FILE_FOLDER)
        add_level (self, walk, c3_value_new_like (self->shell, level->items[0], path));
    }
}
