#include "shell/programs/git-setup.h"

#include "base/path.h"
#include "git/config.h"
#include "policy/git-source.h"

#include <string.h>

#define PARAMETERS "GIT_CONFIG_PARAMETERS"

static C3GitAnswer
look_up (C3Shell *shell, const char *path, C3GitFile *file)
{
  const C3ShellPlace anywhere = { shell, "/" };
  if (!c3_place_is_real (&anywhere, path))
    return C3_GIT_UNKNOWN;
  const C3GitSource stored = c3_policy_get_git_source (shell->policy);
  const C3GitAnswer exists = c3_git_locate (&stored, path, file);
  C3Stream *written = c3_place_find_written (&anywhere, path);
  if (written == NULL)
    return exists;
  file->text = c3_stream_peek (written);
  return c3_is_known (file->text) ? C3_GIT_YES : C3_GIT_UNKNOWN;
}

static C3GitAnswer
locate (const char *path, C3GitFile *file, gpointer data)
{
  C3GitSetup *self = data;
  const C3GitAnswer exists = look_up (self->shell, path, file);
  if (exists == C3_GIT_UNKNOWN && self->unread == NULL && c3_is_known (path))
    self->unread = c3_arena_dup (self->shell->arena, path);
  return exists;
}

C3GitSetup *
c3_git_setup_new (C3Shell *shell)
{
  C3GitSetup *self = C3_ARENA_NEW (shell->arena, C3GitSetup);
  *self = (C3GitSetup){ shell, { c3_view_get_home (shell->view)->real, locate, self } };
  return self;
}

static void
set_variable (C3GitSetup *self, const char *name, const char *value)
{
  C3Arena *arena = self->shell->arena;
  if (self->source.variables == NULL)
    self->source.variables = c3_arena_new_table (arena);
  g_hash_table_insert (self->source.variables, c3_arena_dup (arena, name), (char *) value);
}

/* Returns whether the command has a say in it. */
static gboolean
take_variable (C3GitSetup *self, const C3ShellState *state, const char *name)
{
  const gboolean is_set = c3_state_passes_on (state, name);
  if (is_set)
    set_variable (self, name, c3_state_get (state, name));
  return is_set;
}

static void
take_variables (C3GitSetup *self, const C3ShellState *state)
{
  static const char *const names[] = {
    "GIT_DIR",           "GIT_WORK_TREE",       "GIT_INDEX_FILE",   "GIT_COMMON_DIR", "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", PARAMETERS,       "XDG_CONFIG_HOME"
  };
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    take_variable (self, state, names[i]);
  if (take_variable (self, state, "HOME"))
    self->source.home = c3_state_get (state, "HOME");

  const char *count_text = c3_git_get_variable (&self->source, "GIT_CONFIG_COUNT");
  const guint64 count = count_text != NULL ? g_ascii_strtoull (count_text, NULL, 10) : 0;
  for (guint i = 0; i < count && c3_shell_step (self->shell); i++)
    {
      g_autofree char *key = g_strdup_printf ("GIT_CONFIG_KEY_%u", i);
      g_autofree char *value = g_strdup_printf ("GIT_CONFIG_VALUE_%u", i);
      take_variable (self, state, key);
      take_variable (self, state, value);
    }
}

/* As git hands them to itself. A key with no section makes the whole config unknown. */
static void
take_settings (C3GitSetup *self, const C3ProgramCall *call)
{
  const char *inherited = c3_git_get_variable (&self->source, PARAMETERS);
  g_autoptr (GString) all = g_string_new (inherited);
  C3_EACH_ARGUMENT (argument, call)
    {
      if (argument->role != C3_ROLE_GIT_SETTING && g_strcmp0 (argument->option, "--config-env") != 0)
        continue;
      g_autofree char *key = g_strndup (argument->value, strcspn (argument->value, "="));
      const char *rest =
          argument->role == C3_ROLE_GIT_SETTING ? argument->value + strlen (key) : "=" C3_UNKNOWN;
      g_autofree char *setting = g_strconcat (c3_is_known (key) ? key : C3_UNKNOWN, rest, NULL);
      g_autofree char *quoted = g_shell_quote (setting);
      g_string_append_printf (all, " %s", quoted);
    }
  if (all->len > 0)
    set_variable (self, PARAMETERS, c3_arena_dup (self->shell->arena, all->str));
}

/* The real path for @value, which may be NULL. */
static const char *
resolve (const C3ShellPlace *place, const char *value)
{
  if (value == NULL || *value == '\0')
    return NULL;
  g_autoptr (C3Names) names = c3_place_resolve (place, value);
  return names != NULL ? c3_arena_dup (place->shell->arena, names->real) : "/" C3_UNKNOWN;
}

static const char *
find_folder (const C3ProgramCall *call, const char *option, const char *variable)
{
  const char *value = c3_git_get_variable (&call->git->source, variable);
  C3_EACH_ARGUMENT (argument, call)
    if (argument->role == C3_ROLE_TEXT && g_strcmp0 (argument->option, option) == 0)
      value = argument->value;
  return resolve (&call->place, value);
}

static const char *
find_configured_work_tree (const C3GitSetup *self, const char *git_folder)
{
  g_autoptr (C3GitConfig) config = c3_git_config_load_file (&self->source, git_folder, "config");
  const char *value = NULL;
  c3_git_config_get (config, "core.worktree", &value);
  return resolve (&(C3ShellPlace){ self->shell, git_folder }, value);
}

static void
take_places (C3GitSetup *self, C3ProgramCall *call)
{
  C3GitSource *source = &self->source;
  const char *git_folder = find_folder (call, "--git-dir", "GIT_DIR");
  const char *top = find_folder (call, "--work-tree", "GIT_WORK_TREE");
  const char *index_file = c3_git_get_variable (source, "GIT_INDEX_FILE");
  const gboolean has_common = c3_git_get_variable (source, "GIT_COMMON_DIR") != NULL;
  if (git_folder == NULL && top == NULL && index_file == NULL && !has_common)
    return;

  const char *here = resolve (&call->place, ".");
  const char *found = c3_git_setup_find_top (self, here);
  if (top == NULL && git_folder != NULL)
    top = find_configured_work_tree (self, git_folder);
  if (top == NULL || !c3_is_known (top))
    top = git_folder != NULL && c3_is_known (git_folder) ? here : found;
  g_auto (C3GitFolders) folders =
      git_folder == NULL ? c3_git_find_folders (source, found, NULL) : (C3GitFolders){ 0 };
  source->git_folder = has_common            ? NULL
                       : folders.own != NULL ? c3_arena_dup (self->shell->arena, folders.own)
                                             : git_folder;
  source->checkout = top;
  source->index_file = resolve (&(C3ShellPlace){ self->shell, top }, index_file);
  if (c3_path_below (top, here) == NULL)
    call->place.folder = top;
}

void
c3_call_set_up_git (C3ProgramCall *call)
{
  const gboolean is_git =
      g_str_has_prefix (call->program->name, "git/") || strcmp (call->program->name, "git") == 0;
  if (!is_git && !c3_call_is (call, C3_FLAG_GIT_IGNORES))
    return;
  call->git = c3_git_setup_new (call->shell);
  if (call->place.is_remote)
    return;
  take_variables (call->git, call->states->items);
  if (!is_git)
    return;
  take_settings (call->git, call);
  take_places (call->git, call);
}

const char *
c3_git_setup_find_top (const C3GitSetup *self, const char *here)
{
  if (self->source.checkout != NULL)
    return self->source.checkout;
  const C3Root *root = c3_policy_find_checkout (self->shell->policy, here);
  return c3_arena_dup (self->shell->arena, root != NULL ? root->path : here);
}

C3Ignores *
c3_git_setup_new_ignores (C3GitSetup *self, const C3IgnoreOptions *options)
{
  self->source.made = self->shell->made;
  return c3_arena_own (self->shell->arena, c3_ignores_new (&self->source, options),
                       (GDestroyNotify) c3_ignores_free);
}

void
c3_git_setup_note_guess (const C3GitSetup *self, const char *path, const char *lacking)
{
  C3Shell *shell = self->shell;
  if (shell->guessed == NULL)
    shell->guessed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (lacking == NULL)
    lacking = self->unread != NULL ? self->unread : "git's config or one of its ignore files";
  g_hash_table_insert (shell->guessed, g_strdup (path), (char *) lacking);
}
