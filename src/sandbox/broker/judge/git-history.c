#include "sandbox/broker/judge/git-history.h"

#include "base/path.h"
#include "git/commit.h"
#include "git/refs.h"
#include "sandbox/broker/judge/invocation.h"
#include "sandbox/launch/packet.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

struct C3GitHistory
{
  const C3RunContext *context;
  GMutex mutex;
  C3Process pruner; /* The last git for which the lost commits have been packed. */
};

typedef enum
{
  PART_OTHER,
  PART_TEMPORARY, /* A lock, or a file that is still being written. */
  PART_OBJECT,
  PART_RECORD,
} Part;

/* The first that matches the name in git's folder counts. A star also matches a slash. */
static const struct
{
  const char *pattern;
  Part part;
} parts[] = {
  { "@(*.lock|objects/?(*/)?(.)tmp*)", PART_TEMPORARY },
  { "objects/@(?[0-9a-f]/*|pack/*.pack|pack/*.idx)", PART_OBJECT },
  { "objects?(/?[0-9a-f]|/pack|/info|/info/alternates)", PART_RECORD },
  { "@(HEAD|index|packed-refs|shallow|@(refs|logs|reftable)?(/*))", PART_RECORD },
};

C3GitHistory *
c3_git_history_new (const C3RunContext *context)
{
  return g_memdup2 (&(C3GitHistory){ context }, sizeof (C3GitHistory));
}

void
c3_git_history_free (C3GitHistory *self)
{
  g_free (self);
}

static Part
find_part (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (fnmatch (parts[i].pattern, name, FNM_EXTMATCH) == 0)
      return parts[i].part;
  return PART_OTHER;
}

static void
add_if_stored (GString *revisions, C3GitObjects *objects, const char *id)
{
  g_autoptr (C3GitCommit) commit = c3_git_commit_read (objects, id);
  if (commit != NULL)
    g_string_append_printf (revisions, "%s\n", id);
}

/* Git prunes all that lies behind a graft, or behind the end of a shallow history. */
static void
add_cut_parents (GString *revisions, C3GitObjects *objects, const char *folder)
{
  g_autoptr (GHashTable) cuts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  c3_git_list_tips (folder, C3_GIT_TIPS_CUT, cuts);
  g_autoptr (GList) ids = g_hash_table_get_keys (cuts);
  for (const GList *id = ids; id != NULL; id = id->next)
    {
      g_autoptr (C3GitCommit) commit = c3_git_commit_read (objects, id->data);
      for (guint i = 0; commit != NULL && commit->parents[i] != NULL; i++)
        add_if_stored (revisions, objects, commit->parents[i]);
    }
}

/* The pack is newer than the list of what the caller means to delete. A `git gc` outside drops it. */
static gboolean
pack_lost_commits (const C3GitHistory *self)
{
  const char *folder = self->context->plan->git_folder;
  g_autoptr (GHashTable) present = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  c3_git_list_tips (folder, C3_GIT_TIPS_HELD, present);
  g_autoptr (GArray) tips = c3_provenance_list_tips (self->context->provenance);
  g_autoptr (C3GitObjects) objects = c3_git_objects_new (folder);
  g_autoptr (GString) revisions = g_string_new (NULL);
  add_cut_parents (revisions, objects, folder);
  for (guint i = 0; i < tips->len; i++)
    {
      const C3Tip *tip = &g_array_index (tips, C3Tip, i);
      if (!tip->is_from_run && !g_hash_table_contains (present, tip->id))
        add_if_stored (revisions, objects, tip->id);
    }
  if (revisions->len == 0)
    return TRUE;

  g_autoptr (GList) ids = g_hash_table_get_keys (present);
  for (const GList *id = ids; id != NULL; id = id->next)
    g_string_append_printf (revisions, "^%s\n", (const char *) id->data);
  g_auto (C3Fd) input = c3_memfd_new ("revisions", revisions->str, revisions->len);
  g_autofree char *stem =
      g_strdup_printf ("%s/objects/pack/kept%" G_GINT64_FORMAT, folder, g_get_real_time ());
  return input >= 0 && c3_git_objects_pack (objects, input, stem);
}

static gboolean
may_prune (C3GitHistory *self, const C3Invocation *invocation)
{
  static const char *const commands[] = { "gc",    "maintenance",  "multi-pack-index",
                                          "prune", "prune-packed", "repack",
                                          NULL };
  if (!c3_invocation_is_git (invocation, commands))
    return FALSE;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const C3Process caller = invocation->info.process;
  if ((caller.pid != self->pruner.pid || caller.start != self->pruner.start) && !pack_lost_commits (self))
    return FALSE;
  self->pruner = caller;
  return TRUE;
}

/* What any library for git does: it adds to a log, replaces a record by its lock, and tidies up folders. */
static gboolean
is_update (const char *name, const C3Query *query, const C3Arguments *arguments)
{
  if (arguments->action == C3_ACTION_OPEN)
    return (arguments->flags & (O_APPEND | O_TRUNC)) == O_APPEND && g_str_has_prefix (name, "logs/");
  if (arguments->action == C3_ACTION_RENAME)
    return query->op == C3_OP_WRITE && g_str_has_suffix (arguments->file.path, ".lock");
  return arguments->action == C3_ACTION_REMOVE && (arguments->flags & AT_REMOVEDIR) != 0
         && strchr (name, '/') != NULL;
}

gboolean
c3_git_history_is_at_stake (C3GitHistory *self, const C3Query *query, const C3Trap *trap,
                            const C3Arguments *arguments)
{
  const C3Plan *plan = self->context->plan;
  if (plan->git_folder == NULL || (query->op != C3_OP_WRITE && query->op != C3_OP_DELETE)
      || arguments->action > C3_ACTION_TRUNCATE)
    return FALSE;
  const char *name = c3_path_below (plan->git_folder, query->target->names.real);
  const Part part = name != NULL ? find_part (name) : PART_TEMPORARY;
  if (part == PART_TEMPORARY || (part == PART_OTHER && arguments->action != C3_ACTION_REMOVE))
    return FALSE;

  g_auto (C3Invocation) invocation = c3_invocation_read (trap->thread, plan);
  g_autofree char *parent = g_path_get_dirname (plan->git_folder);
  /* `rm -rf .git` is to leave all, such as the records of worktrees and submodules. */
  if (invocation.git_command == NULL && arguments->action == C3_ACTION_REMOVE
      && c3_invocation_names_any_above (&invocation, plan->git_folder, parent))
    return TRUE;
  if (part != PART_OBJECT)
    return part == PART_RECORD && invocation.git_command == NULL && !is_update (name, query, arguments);
  /* Git links objects into a local clone, and may write a pack a second time. */
  if (query->op == C3_OP_WRITE)
    return invocation.git_command == NULL
           || (arguments->action != C3_ACTION_LINK && arguments->action != C3_ACTION_RENAME);
  return !may_prune (self, &invocation);
}
