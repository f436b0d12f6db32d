/* Git commands that go on in each submodule. */
#include "shell/programs/handlers.h"

#include "shell/programs/repository.h"

typedef struct
{
  const C3ProgramCall *call;
  const C3Selection *selection;
  const char *script;
} Visit;

static void
run_if_submodule (const C3TrackedFile *file, gpointer data)
{
  const Visit *self = data;
  if (file->mode != C3_GIT_SUBMODULE_MODE
      || !c3_filter_takes_path (self->selection->filter, file->name, FALSE))
    return;
  C3ProgramCall inside = *self->call;
  inside.place = c3_place_enter (&self->selection->top, file->name);
  if (c3_place_get_type (&inside.place, ".git") != C3_FILE_MISSING)
    c3_call_run_script (&inside, self->script);
}

static void
run_in_submodules (const C3ProgramCall *call, C3Fields pathspecs, const char *script)
{
  C3Selection *selection = c3_selection_new_of (call, C3_GIT_TRACKED, pathspecs, FALSE);
  if (selection != NULL)
    c3_git_index_list (c3_selection_get_index (selection), run_if_submodule,
                       &(Visit){ call, selection, script });
}

void
c3_follow_git_submodule_foreach (C3ProgramCall *call)
{
  C3Shell *shell = call->shell;
  const char *script = c3_fields_join (shell, c3_call_list_operands (call), " ");
  run_in_submodules (call, (C3Fields){ 0 }, script);
  if (c3_call_has (call, "--recursive"))
    run_in_submodules (call, (C3Fields){ 0 },
                       c3_arena_concat (shell->arena, "git submodule foreach --recursive ",
                                        c3_arena_take (shell->arena, g_shell_quote (script)), ""));
}

/* Whichever commit a submodule goes to, its uncommitted changes are what it loses. */
void
c3_call_reset_submodules (const C3ProgramCall *call, C3Fields pathspecs, gboolean is_recursive)
{
  run_in_submodules (call, pathspecs,
                     is_recursive ? "git reset --hard --recurse-submodules" : "git reset --hard");
}

void
c3_follow_git_submodule_update (C3ProgramCall *call)
{
  if (c3_call_has (call, "-f"))
    c3_call_reset_submodules (call, c3_call_list_pathspecs (call), c3_call_has (call, "--recursive"));
}
