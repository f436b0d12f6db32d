/* Holds each tracked file against the index, HEAD and the revision that it is to become. */
#include "shell/programs/discard.h"

#include "base/path.h"
#include "git/config.h"
#include "shell/eval/losses.h"

#include <string.h>
#include <sys/stat.h>

typedef struct
{
  C3Selection *selection;
  C3DiscardFlags flags;
  const C3GitSnapshot *head;   /* NULL where it cannot be read. */
  const C3GitSnapshot *target; /* NULL for the index. */
  gboolean heeds_modes;
  gboolean is_merging;
  GString *path;
  gsize top_length;
} Revert;

gboolean
c3_selection_require_index (C3Selection *self)
{
  if (c3_selection_get_index (self) == NULL)
    c3_shell_ask (self->top.shell,
                  "it could not read git's index, which it needs to tell what would be lost");
  return c3_selection_get_index (self) != NULL;
}

void
c3_selection_record_discard (const C3Selection *self, C3Decision *decision, C3DiscardFlags flags)
{
  C3Shell *shell = self->top.shell;
  const guint first = shell->decisions->len;
  decision->takes_no_lease = TRUE;
  c3_place_record (&self->top, decision);
  if ((flags & C3_DISCARD_STASHES) == 0)
    c3_shell_note_losses (shell, first);
}

static gboolean
is_same (const C3TrackedFile *a, const C3TrackedFile *b)
{
  return a == b
         || (a != NULL && b != NULL && a->mode == b->mode
             && memcmp (a->hash, b->hash, g_checksum_type_get_length (a->hash_type)) == 0);
}

/* A file whose content git holds anyway changes without a loss. Where @is_excused, no rule stops that. */
static void
change (const Revert *self, gboolean removes, gboolean is_held, gboolean is_excused)
{
  const C3ShellPlace *top = &self->selection->top;
  g_autoptr (C3Names) names = c3_shell_step (top->shell) ? c3_place_resolve (top, self->path->str) : NULL;
  if (names == NULL)
    return;
  /* Git replaces a link or a folder, and never writes through it. */
  const C3Op op = names->entry_type == C3_FILE_MISSING              ? C3_OP_CREATE
                  : removes || names->entry_type != C3_FILE_REGULAR ? C3_OP_DELETE
                                                                    : C3_OP_WRITE;
  g_autoptr (C3Decision) decision = names->entry_type == C3_FILE_FOLDER
                                        ? c3_place_decide_tree (top, names, op, NULL)
                                        : c3_policy_decide_alone (top->shell->policy, names, op);
  is_excused |= (self->flags & C3_DISCARD_IS_GUESS) != 0;
  if (!is_excused || decision->cause != C3_CAUSE_RULE)
    c3_selection_record_discard (self->selection, g_steal_pointer (&decision),
                                 is_held ? C3_DISCARD_STASHES : self->flags);
}

/* Whether the file on the disk is @wanted. The index answers that for its own version without a read. */
static gboolean
holds (const Revert *self, const struct stat *info, const C3TrackedFile *wanted)
{
  return wanted != NULL && c3_git_file_matches (wanted, self->path->str, info, self->heeds_modes);
}

static void
judge_file (Revert *self, const char *name, const C3TrackedFile *indexed)
{
  C3Selection *selection = self->selection;
  C3Shell *shell = selection->top.shell;
  if (shell->is_stopped || !c3_filter_takes_path (selection->filter, name, FALSE) || !c3_shell_step (shell))
    return;
  const C3TrackedFile *staged = c3_selection_find_staged (selection, name, indexed);
  const C3TrackedFile *head = self->head != NULL ? c3_git_snapshot_find (self->head, name, indexed) : staged;
  const C3TrackedFile *target =
      self->target != NULL ? c3_git_snapshot_find (self->target, name, indexed) : staged;
  const gboolean is_tracked = staged != NULL || (head != NULL && (self->flags & C3_DISCARD_STASHES) != 0);
  if (target == NULL ? !is_tracked || (self->flags & C3_DISCARD_OVERLAYS) != 0
                     : target->mode == C3_GIT_SUBMODULE_MODE)
    return;

  struct stat info;
  g_string_append (g_string_truncate (self->path, self->top_length), name);
  if (lstat (self->path->str, &info) != 0)
    {
      /* Nothing is lost. A sparse checkout leaves the file out. */
      if (target != NULL && (indexed == NULL || !indexed->skips_work_tree)
          && ((self->flags & C3_DISCARD_KEEPS_UNSTAGED) == 0 || !is_same (staged, target)))
        change (self, FALSE, TRUE, (self->flags & C3_DISCARD_MOVES_HEAD) != 0 || is_same (head, target));
      return;
    }
  if (S_ISDIR (info.st_mode) && target == NULL)
    return;

  const gboolean is_conflict = indexed != NULL && indexed->is_unmerged;
  const gboolean is_as_staged =
      !is_conflict && holds (self, &info, is_same (staged, indexed) ? indexed : staged);
  const gboolean is_staged = !is_same (staged, head);
  if (is_same (staged, target) && !is_conflict ? is_as_staged : !is_as_staged && holds (self, &info, target))
    return;
  if ((!is_as_staged && !is_conflict && (self->flags & C3_DISCARD_KEEPS_UNSTAGED) != 0)
      || (is_staged && is_as_staged && (self->flags & C3_DISCARD_KEEPS_STAGED) != 0))
    return;

  /* What a merge has staged or marked up comes from commits too. */
  const gboolean is_merged = self->is_merging && (is_as_staged || is_conflict);
  const gboolean is_held = is_as_staged && !is_staged;
  change (self, target == NULL, is_held,
          is_merged || (is_held && (self->flags & C3_DISCARD_MOVES_HEAD) != 0));
}

static void
judge_indexed (const C3TrackedFile *file, gpointer data)
{
  Revert *self = data;
  /* A conflict has up to three entries. */
  const gboolean is_repeated =
      file->is_unmerged && strcmp (self->path->str + self->top_length, file->name) == 0;
  if (!S_ISDIR (file->mode) && !is_repeated)
    judge_file (self, file->name, file);
}

static void
judge_unindexed (const C3TrackedFile *file, gpointer data)
{
  judge_file (data, file->name, NULL);
}

static gboolean
heeds_modes (const C3Selection *selection)
{
  g_autoptr (C3GitConfig) config = c3_selection_load_config (selection);
  const char *value = NULL;
  return c3_git_config_get (config, "core.filemode", &value) != C3_GIT_YES
         || c3_git_config_get_boolean (config, "core.filemode") != C3_GIT_NO;
}

void
c3_selection_revert (C3Selection *self, const char *revision, C3DiscardFlags flags)
{
  if (self == NULL || !c3_selection_require_index (self))
    return;
  g_autoptr (GString) path = g_string_append_c (g_string_new (self->top.folder), '/');
  Revert revert = {
    .selection = self,
    .flags = flags,
    .head = c3_selection_load_snapshot (self, "HEAD"),
    .target = revision != NULL ? c3_selection_load_snapshot (self, revision) : NULL,
    .heeds_modes = heeds_modes (self),
    .is_merging = c3_selection_is_merging (self),
    .path = path,
    .top_length = path->len,
  };
  if (revision != NULL && revert.target == NULL && g_get_monotonic_time () > self->top.shell->walk_deadline)
    c3_shell_ask (self->top.shell, "git's commits take longer to read than the limit of 2 seconds");
  else if (revision != NULL && revert.head == NULL && (flags & C3_DISCARD_STASHES) == 0
           && c3_git_index_has_below (c3_selection_get_index (self), "") == C3_GIT_YES)
    c3_shell_ask (self->top.shell,
                  "git could not read the last commit, which c3 needs to tell what would be lost");
  /* The command may make or fetch the revision first. Whichever it is, the uncommitted changes go. */
  if (revision != NULL && revert.target == NULL)
    revert.target = revert.head;

  c3_git_index_list (c3_selection_get_index (self), judge_indexed, &revert);
  /* An earlier reset may have put HEAD's files back into the index. */
  const C3GitSnapshot *source = revert.target != NULL ? revert.target : revert.head;
  if (source != NULL)
    c3_git_snapshot_list_unindexed (source, judge_unindexed, &revert);

  const GPtrArray *added = c3_selection_list_added (self);
  const gboolean drops_added =
      revision != NULL && (flags & (C3_DISCARD_OVERLAYS | C3_DISCARD_KEEPS_STAGED)) == 0;
  for (guint i = 0; drops_added && i < added->len; i++)
    {
      C3Selection both = *(const C3Selection *) added->pdata[i];
      both.within = self->filter;
      c3_selection_clean (&both, (C3Fields){ 0 }, TRUE, flags);
    }
}
