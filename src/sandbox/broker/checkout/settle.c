/* Which contents git may give to protected files. docs/git.md has the rules. */
#include "sandbox/broker/checkout/transaction.h"

#include "base/path.h"
#include "git/index.h"
#include "sandbox/broker/judge/freshness.h"

#include <errno.h>
#include <string.h>

typedef struct
{
  char *path;
  const C3Version *version;
  char *old_entry; /* As c3_git_trees_find() spells them. NULL where unknown. */
  char *new_entry;
  guint64 stamp;
  char *rule;
  char *question;
  GPtrArray *extenders; /* The C3Config of the settling's policy that take rules from the file. */
  C3Target target;
  C3Proposal proposal;
} Change;

static void
clear_change (Change *self)
{
  g_free (self->old_entry);
  g_free (self->new_entry);
  g_free (self->rule);
  g_free (self->question);
  g_clear_pointer (&self->extenders, g_ptr_array_unref);
}

typedef struct
{
  C3Transaction *transaction;
  C3Referee *referee;
  C3GitIndex *index; /* The one that git is about to replace. */
  gboolean is_ours;  /* The checkout is of the project's repository. */
  GChecksumType hash;
  C3Policy *policy; /* As it is before any of the changes. NULL if there are none. */
} Settling;

static gboolean
holds_rules (const Change *change)
{
  return c3_is_config_name (change->path) || change->extenders->len > 0;
}

static char *
spell (mode_t mode, const GString *content, GChecksumType hash)
{
  g_autofree char *id = c3_git_compute_id (content, C3_GIT_BLOB, hash);
  return g_strconcat (S_ISLNK (mode) ? "120000 " : (mode & S_IXUSR) != 0 ? "100755 " : "100644 ", id, NULL);
}

static char *
spell_version (const Settling *self, const C3Version *version)
{
  if (version->mode == 0)
    return g_strdup (C3_GIT_ABSENT);
  g_autoptr (GString) content = c3_version_read (version);
  return content != NULL ? spell (version->mode, content, self->hash) : NULL;
}

/* Git may check a file out with CRLF at the end of every line. */
static gboolean
undo_crlf (GString *content)
{
  gsize length = 0;
  for (gsize i = 0; i < content->len; i++)
    {
      if (content->str[i] == '\n')
        return FALSE;
      i += content->str[i] == '\r' && content->str[i + 1] == '\n';
      content->str[length++] = content->str[i];
    }
  const gboolean has_changed = length < content->len;
  g_string_truncate (content, length);
  return has_changed;
}

static gboolean
is_committed (const Settling *self, const char *path, const C3Version *version, const char *entry)
{
  const char *name = c3_path_below (self->transaction->checkout, path);
  if (c3_commits_vouch_for (self->referee->commits, name, entry))
    return TRUE;
  g_autoptr (GString) content = S_ISREG (version->mode) ? c3_version_read (version) : NULL;
  g_autofree char *plain =
      content != NULL && undo_crlf (content) ? spell (version->mode, content, self->hash) : NULL;
  return plain != NULL && c3_commits_vouch_for (self->referee->commits, name, plain);
}

/* What a file has held once, it may hold again: that lets a stash come back. */
static char *
spell_past (const char *path, const char *entry)
{
  return g_strdup_printf ("held %s at %s", entry, path);
}

/* A run can stage any file, and so make git take it for tracked. So only a commit shows that, and for what
 * configures c3 or an agent, only a commit from outside. */
static gboolean
was_ever_committed (const Settling *self, const Change *change)
{
  const char *path = change->path;
  const C3Target target = c3_target_from_name ((char *) path, C3_FILE_REGULAR);
  const C3Query by_rules = { &target, C3_OP_DELETE, .skips_builtins = TRUE };
  return c3_commits_track (self->referee->commits, c3_path_below (self->transaction->checkout, path),
                           holds_rules (change) || !c3_judge_would_refuse (self->referee->judge, &by_rules));
}

static gboolean
is_trusted (const Settling *self, const Change *change, const C3Version *version, const char *entry)
{
  const char *path = change->path;
  g_autofree char *past = entry != NULL ? spell_past (path, entry) : NULL;
  return past != NULL
         && (c3_provenance_has_fact (self->referee->context->provenance, past)
             || (self->is_ours && (version->mode != 0 || was_ever_committed (self, change))
                 && is_committed (self, path, version, entry)));
}

/* No checkout may overwrite a secret that git does not hold. The run can write the index, so that counts only
 * for a file which it may read, or it could test guesses. */
static gboolean
would_lose_secret (const Settling *self, const Change *change, const C3Version *old,
                   const C3TrackedFile *tracked)
{
  if (old->mode == 0 || S_ISDIR (old->mode))
    return FALSE;
  if (!c3_judge_would_refuse (self->referee->judge, &(C3Query){ &change->target, C3_OP_READ })
      && (c3_places_find (self->referee->context->plan->opened, change->path) == NULL
          || (tracked != NULL && c3_git_is_unchanged (tracked, change->path))))
    return FALSE;
  return !is_trusted (self, change, old, change->old_entry);
}

static int
weigh (const Settling *self, Change *change, C3Query *query)
{
  C3Transaction *transaction = self->transaction;
  change->stamp = c3_file_stamp (change->path);
  C3Version old;
  int status = c3_version_save (&old, change->path, transaction->contents);
  if (status < 0 || (change->new_entry = spell_version (self, change->version)) == NULL)
    return status < 0 ? status : -EFBIG;
  change->old_entry = spell_version (self, &old);
  *query = c3_transaction_query (change->version, change->path, &change->target);
  change->rule = c3_judge_find_rule (self->referee->judge, query);

  C3TrackedFile file;
  const gboolean is_tracked =
      c3_git_index_find (self->index, c3_path_below (transaction->checkout, change->path), &file)
      == C3_GIT_YES;
  if (would_lose_secret (self, change, &old, is_tracked ? &file : NULL))
    return 0;

  const gboolean deletes = change->version->mode == 0;
  const C3Plan *plan = self->referee->context->plan;
  /* After one command of `c3 mcp`, or an errand, which serves no hooks, the agent would have the new rules.
   */
  const gboolean keeps_rules = plan->hook_socket != NULL && !plan->is_one_of_many;
  const gboolean may_trust = (is_tracked || !deletes) && (keeps_rules || !holds_rules (change));
  change->question = deletes ? g_strdup_printf ("let git delete %s", change->path)
                             : g_strdup_printf ("let git write %s (%s)", change->path, change->new_entry);
  change->proposal = (C3Proposal){
    .is_trusted = g_strcmp0 (change->old_entry, change->new_entry) == 0
                  || (may_trust && is_trusted (self, change, change->version, change->new_entry)),
    .question = change->question,
    .worktree = c3_path_below (transaction->checkout, plan->project) == NULL ? transaction->checkout : NULL,
  };
  query->proposal = &change->proposal;
  return 0;
}

static void
keep_config (const Settling *self, const Change *change, const char *file, C3Scope scope)
{
  GHashTable *known = self->referee->former_configs;
  if (!g_hash_table_add (known, g_strconcat (file, " with ", change->path, " ", change->old_entry, NULL)))
    return;
  GSList **list = self->referee->context->caller->former_configs;
  C3Config *config = c3_policy_load_config (self->policy, file, scope);
  /* Only the first keeps its settings, which could also switch something off. */
  if (!g_hash_table_add (known, g_strdup (file)))
    memset (config->settings, 0, sizeof config->settings);
  g_atomic_pointer_set (list, g_slist_prepend (*list, config));
}

/* A config is kept with all that it extends, whichever of those files is to change. */
static void
keep_rules (const Settling *self, const Change *change)
{
  if (holds_rules (change))
    g_hash_table_add (self->referee->changed_rules, g_strdup (change->path));
  if (c3_is_config_name (change->path))
    keep_config (self, change, change->path, C3_SCOPE_PROJECT);
  for (guint i = 0; i < change->extenders->len; i++)
    {
      const C3Config *owner = change->extenders->pdata[i];
      keep_config (self, change, owner->file, owner->scope);
    }
}

static int
carry_out (const Settling *self, Change *change)
{
  /* A person may have been asked meanwhile. */
  if (c3_file_stamp (change->path) != change->stamp)
    return -EAGAIN;
  int status = c3_transaction_save (self->transaction, change->path);
  keep_rules (self, change);
  if (status < 0 || (status = c3_transaction_put (change->version, change->path, self->referee)) < 0)
    return status;
  if (change->extenders->len > 0)
    c3_judge_forget_tree (self->referee->judge);
  c3_transaction_note_change (self->transaction, change->path, 0);
  const char *const entries[] = { change->new_entry, change->old_entry };
  for (gsize i = 0; i < G_N_ELEMENTS (entries) && entries[i] != NULL; i++)
    {
      g_autofree char *past = spell_past (change->path, entries[i]);
      c3_provenance_add_fact (self->referee->context->provenance, past);
    }
  g_hash_table_insert (self->transaction->settled, g_strdup (change->path), g_steal_pointer (&change->rule));
  return 0;
}

int
c3_transaction_settle (C3Transaction *self, C3Referee *referee, C3Hold *hold)
{
  int status = c3_transaction_catch_up (self, 0);
  g_autoptr (C3GitIndex) index = c3_git_index_load (&(C3GitSource){ 0 }, &self->folders);
  g_autoptr (GArray) tips = c3_provenance_list_tips (referee->context->provenance);
  const guint n_changes = g_hash_table_size (self->proposals);
  const C3PolicyOptions options = { referee->context->plan->cwd,
                                    .former_configs =
                                        g_atomic_pointer_get (referee->context->caller->former_configs) };
  g_autoptr (C3Policy) policy = n_changes > 0 ? c3_policy_new (&options) : NULL;
  const Settling settling = { self,
                              referee,
                              index,
                              g_strcmp0 (self->folders.common, referee->context->plan->git_folder) == 0,
                              tips->len > 0 ? c3_git_hash_of (g_array_index (tips, C3Tip, 0).id)
                                            : G_CHECKSUM_SHA1,
                              policy };
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (self->proposals), (GCompareFunc) strcmp);
  g_autofree Change *changes = g_new0 (Change, n_changes);
  g_autofree C3Query *queries = g_new0 (C3Query, n_changes);
  const GList *path = paths;
  for (guint i = 0; status == 0 && i < n_changes; i++, path = path->next)
    {
      changes[i] = (Change){ path->data, g_hash_table_lookup (self->proposals, path->data),
                             .extenders = c3_policy_list_extenders (policy, path->data) };
      status = weigh (&settling, &changes[i], &queries[i]);
    }
  c3_commits_rest (referee->commits);

  if (status == 0)
    status = c3_judge_ask (referee->judge, queries, n_changes, hold);
  for (guint i = 0; i < n_changes; i++)
    {
      status = status == 0 ? carry_out (&settling, &changes[i]) : status;
      clear_change (&changes[i]);
    }
  if (hold->inquiry != NULL)
    return -EACCES;
  g_hash_table_remove_all (self->proposals);
  c3_fd_clear (&self->contents);
  return status < 0 ? -EACCES : 0;
}
