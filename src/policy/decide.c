/* The decision for one file: every name that it goes by, against every rule, and the strictest stands. */
#include "policy/policy-private.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

#define SHOWN_PATH_LENGTH 200

typedef struct
{
  const C3Rule *rule; /* NULL: nothing has matched. */
  const char *name;
  C3Kind kind; /* The rule's, unless a switch has changed it. */
  C3Attestation attestation;
  gboolean is_pinned;
  const C3Config *config;
} Hit;

typedef struct
{
  C3Policy *policy;
  const C3Names *names;
  const char *file;  /* The one that is reached, or NULL if another may be reached too. */
  C3Subject subject; /* The name whose turn it is. */
  Hit best;
  GArray *switchable; /* Hit: builtins that the config lists as off. May be NULL. */
  const C3Rule *lifted;
  const C3Config *corrupt;
  gboolean reads_corrupt;
  guint n_hits;
  const C3Mask *mask; /* The one that all of those rules agree on, or NULL. */
} Tally;

/* Among equally strict rules, the one that is hardest to lift is the one to name. */
static int
firmness (const C3Rule *rule)
{
  return rule->scope == C3_SCOPE_ABSOLUTE ? 2 : rule->scope == C3_SCOPE_BUILTIN ? 0 : 1;
}

static void
keep_stricter (Hit *best, Hit hit)
{
  if (best->rule == NULL || hit.kind < best->kind
      || (hit.kind == best->kind && firmness (hit.rule) > firmness (best->rule)))
    *best = hit;
}

static gboolean
is_same_file (const char *file, const C3Names *names)
{
  struct stat info;
  if (names->type == C3_FILE_REGULAR && stat (file, &info) == 0)
    return info.st_dev == names->device && info.st_ino == names->inode;
  return strcmp (file, names->entry) == 0;
}

static gboolean
count_match (const C3Config *config, const C3Rule *rule, gpointer data)
{
  Tally *tally = data;
  const C3Subject *subject = &tally->subject;
  if (rule == NULL)
    {
      tally->corrupt = tally->corrupt != NULL ? tally->corrupt : config;
      /* So that the agent can tell the user what is wrong with it. */
      tally->reads_corrupt |=
          subject->op == C3_OP_READ
          && is_same_file ((config->owner == NULL || config->was_read ? config : config->extended_by)->file,
                           tally->names);
      return TRUE;
    }

  tally->mask = c3_mask_join (tally->n_hits++ == 0 ? &rule->mask : tally->mask, &rule->mask);
  const Hit hit = { rule,
                    subject->path,
                    c3_policy_get_kind_in (tally->policy, rule, subject->root),
                    C3_ATTESTATION_VALID,
                    c3_policy_find_pin (tally->policy, rule->builtin, subject->root) != NULL,
                    config };
  if (hit.is_pinned || !c3_policy_lists_as_off (tally->policy, rule->builtin))
    keep_stricter (&tally->best, hit);
  else
    {
      if (tally->switchable == NULL)
        tally->switchable = g_array_new (FALSE, FALSE, sizeof (Hit));
      g_array_append_val (tally->switchable, hit);
    }
  return TRUE;
}

/* Git's files go by names below ".git" wherever they lie, and one such name may stand for many of them. So a
 * person opens one by its own path. */
static const char *
get_git_file (const Tally *tally, const Hit *hit)
{
  return hit->rule->builtin != NULL && strcmp (hit->rule->text, C3_GIT_BUILTIN) == 0 ? tally->file : NULL;
}

/* The keyring is slow, so it is asked only while its answer can change the verdict. */
static void
settle_switchable (Tally *tally)
{
  for (guint i = 0; tally->switchable != NULL && i < tally->switchable->len; i++)
    {
      Hit hit = g_array_index (tally->switchable, Hit, i);
      if (tally->best.rule != NULL && (tally->best.kind != C3_KIND_CONFIRM || hit.kind == C3_KIND_CONFIRM))
        continue;
      const C3Mode mode = c3_policy_get_mode_for (tally->policy, hit.rule->builtin, hit.name,
                                                  get_git_file (tally, &hit), &hit.attestation);
      if (mode != C3_MODE_DENY)
        tally->lifted = hit.rule;
      if (mode == C3_MODE_CONFIRM)
        hit.kind = C3_KIND_CONFIRM;
      if (mode != C3_MODE_ALLOW)
        keep_stricter (&tally->best, hit);
    }
}

static void
add_spelling (GPtrArray *spellings, const char *name)
{
  if (!c3_texts_contain (spellings, name))
    g_ptr_array_add (spellings, g_strdup (name));
}

/* Deleting a link, hard or soft, leaves the file behind it. */
static const char *
reached_file (const C3Names *names, C3Op op)
{
  return op == C3_OP_DELETE ? names->entry : names->real;
}

GPtrArray *
c3_policy_spell (C3Policy *self, const C3Names *names, C3Op op)
{
  GPtrArray *spellings = g_ptr_array_new_full (4, g_free);
  for (; names != NULL; names = names->other)
    {
      const char *file = reached_file (names, op);
      const guint n_via = op == C3_OP_DELETE ? names->n_via_entry : names->via != NULL ? names->via->len : 0;
      add_spelling (spellings, names->absolute);
      for (guint i = 0; i < n_via; i++)
        add_spelling (spellings, names->via->pdata[i]);
      add_spelling (spellings, file);

      c3_aliases_cover (self->aliases, c3_roots_find_above (self->roots, file), op);
      c3_aliases_add_symlinks (self->aliases, file, spellings);
      const gboolean is_shared = op != C3_OP_DELETE && names->type == C3_FILE_REGULAR && names->n_links > 1;
      if (op != C3_OP_READ)
        c3_git_aliases_add (self->git_aliases, file, is_shared ? names->inode : 0, spellings);
      if (is_shared && op != C3_OP_READ)
        c3_policy_add_extended_names (self, names, spellings);
      if (is_shared)
        c3_aliases_add_hard_links (self->aliases, names->device, names->inode, spellings);
    }
  return spellings;
}

C3Decision *
c3_policy_refuse_corrupt (const C3Config *corrupt)
{
  C3Decision *decision = c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_CONFIG,
                                                  "c3 refuses every access until the user fixes the %s "
                                                  "config. Do not work around this; show the user: %s",
                                                  c3_scope_name (corrupt->scope), corrupt->problem);
  decision->scope = corrupt->scope;
  decision->remedy.kind = C3_REMEDY_MEND_CONFIG;
  return decision;
}

static const char *
find_problem (const C3Names *names, C3Op op)
{
  for (; names != NULL; names = names->other)
    if (names->problem != NULL && (op != C3_OP_DELETE || names->entry_type != C3_FILE_LINK))
      return names->problem;
  return NULL;
}

static C3RemedyKind
find_remedy (const Hit *hit)
{
  const C3Rule *rule = hit->rule;
  if (rule->scope == C3_SCOPE_BUILTIN)
    return hit->is_pinned ? C3_REMEDY_NONE : C3_REMEDY_DISABLE_BUILTIN;
  return rule->scope >= C3_SCOPE_GLOBAL && hit->config->owner == NULL ? C3_REMEDY_REMOVE_RULE
                                                                      : C3_REMEDY_NONE;
}

static void
offer_copy (C3Decision *decision, const C3Mask *mask, const C3Names *names)
{
  decision->mask = *mask;
  decision->mask.columns = g_strdup (mask->columns);
  if (decision->verdict == C3_VERDICT_DENY && decision->op == C3_OP_READ && names->type == C3_FILE_REGULAR)
    decision->effect = C3_EFFECT_MASK;
}

static C3Alternative
find_alternative (const C3Decision *decision, const C3Names *names)
{
  if (decision->effect == C3_EFFECT_MASK)
    return C3_ALTERNATIVE_SHOW;
  const gboolean writes = decision->op == C3_OP_WRITE || decision->op == C3_OP_CREATE;
  return decision->verdict == C3_VERDICT_DENY && writes && c3_decision_is_of_dotenv (decision)
                 && (names->type == C3_FILE_REGULAR || names->type == C3_FILE_MISSING)
             ? C3_ALTERNATIVE_SET
             : C3_ALTERNATIVE_NONE;
}

static C3Decision *
conclude (Tally *tally, C3Op op, const C3Names *within)
{
  if (tally->corrupt != NULL && !tally->reads_corrupt)
    return c3_policy_refuse_corrupt (tally->corrupt);

  const char *fault = c3_aliases_get_fault (tally->policy->aliases);
  if (fault != NULL)
    return c3_decision_new_finding (
        C3_VERDICT_DENY, C3_CAUSE_UNKNOWN,
        "You may not %s %s: %s. Try again, and tell the user if this keeps happening.", c3_op_name (op),
        tally->names->typed, fault);

  settle_switchable (tally);
  const Hit *hit = &tally->best;
  C3Decision *decision = g_new0 (C3Decision, 1);
  decision->op = op;
  decision->verdict = hit->rule == NULL              ? C3_VERDICT_ALLOW
                      : hit->kind == C3_KIND_CONFIRM ? C3_VERDICT_ASK
                                                     : C3_VERDICT_DENY;
  if (tally->lifted != NULL && decision->verdict != C3_VERDICT_DENY)
    decision->lifted = g_strdup (tally->lifted->text);
  if (hit->rule == NULL)
    return decision;

  decision->cause = C3_CAUSE_RULE;
  decision->rule = g_strdup (hit->rule->text);
  decision->kind = hit->kind;
  decision->scope = hit->rule->scope;
  decision->remedy.kind = find_remedy (hit);
  decision->remedy.argument = g_strdup (get_git_file (tally, hit));
  decision->match = (C3Match){
    .subject = g_strdup (tally->names->absolute),
    .within = within != NULL ? g_strdup (within->absolute) : NULL,
    .name = g_strdup (hit->name),
    .builtin = hit->rule->builtin,
    .attestation = hit->attestation,
    .file = g_strdup (hit->config->file),
    .line = hit->rule->line != NULL ? hit->rule->line->number : 0,
    .extended_by = hit->config->owner != NULL ? g_strdup (hit->config->extended_by->file) : NULL,
    .guards_source = hit->rule->guards_source,
  };
  if (tally->mask != NULL && within == NULL)
    offer_copy (decision, tally->mask, tally->names);
  return decision;
}

/* @made is the type that the name is about to get, if that is a link or a folder. */
static C3Decision *
judge (C3Policy *self, const C3Names *names, C3Op op, const C3Names *within, C3FileType made)
{
  g_assert (names != NULL);
  const gboolean is_new_link = made == C3_FILE_LINK;
  const gboolean is_shared = op != C3_OP_DELETE && names->type == C3_FILE_REGULAR && names->n_links > 1;
  Tally tally = { self, names, is_shared || names->other != NULL ? NULL : reached_file (names, op) };
  g_autoptr (GPtrArray) spellings = c3_policy_spell (self, names, op);
  if (is_new_link)
    c3_git_aliases_add_behind (self->git_aliases, names->entry, spellings);
  for (guint i = 0; i < spellings->len; i++)
    c3_roots_find_above (self->roots, spellings->pdata[i]);
  c3_policy_check_extended (self);
  const gboolean is_carried = op == C3_OP_DELETE && within != NULL;
  for (guint i = 0; i < spellings->len; i++)
    {
      C3Subject *subject = &tally.subject;
      *subject = c3_policy_subject (self, spellings->pdata[i], op);
      subject->is_new_link = is_new_link;
      subject->is_new_folder = made == C3_FILE_FOLDER && names->entry_type == C3_FILE_MISSING;
      if (is_carried)
        subject->deleting =
            c3_path_below (within->entry, subject->path) != NULL ? within->entry : within->absolute;
      c3_policy_match (self, subject, count_match, &tally);
    }

  C3Decision *decision = conclude (&tally, op, within);
  g_clear_pointer (&tally.switchable, g_array_unref);
  const C3Root *root = c3_roots_find_above (self->roots, reached_file (names, op));
  const char *cause = NULL;
  const char *unclear = op != C3_OP_READ ? c3_policy_find_unclear_git_config (self, root, &cause) : NULL;
  if (unclear != NULL)
    c3_decision_keep_stricter (
        &decision,
        c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                                 "The user must approve before you %s %s: c3 cannot tell which files git "
                                 "includes from %s, as %s. Ask the user to fix that file.",
                                 c3_op_name (op), names->typed, unclear, cause));
  decision->file = g_strdup (reached_file (names, op));
  decision->root = root != NULL ? g_strdup (root->path) : NULL;
  decision->alternative = is_new_link ? C3_ALTERNATIVE_NONE : find_alternative (decision, names);
  return decision;
}

/* The global config is found from home, and the project's from the working directory. */
static const char *
find_view_problem (const C3View *view)
{
  return c3_view_get_home (view)->problem != NULL  ? "c3 cannot resolve the home folder"
         : c3_view_get_cwd (view)->problem != NULL ? "c3 cannot resolve the working directory"
                                                   : NULL;
}

static C3Decision *
decide (C3Policy *self, const C3Names *names, C3Op op, const C3Names *within, C3FileType made)
{
  const char *problem = find_problem (names, op);
  if (problem == NULL)
    problem = find_view_problem (self->view);
  C3Decision *decision = problem == NULL
                             ? judge (self, names, op, within, made)
                             : c3_decision_new_finding (
                                 C3_VERDICT_DENY, C3_CAUSE_INPUT, "You may not %s '%.*s': %s. %s",
                                 c3_op_name (op), SHOWN_PATH_LENGTH, names->typed, problem,
                                 names->way_out != NULL ? names->way_out : "Name the file by its real path.");
  decision->op = op;
  decision->path = g_strdup (within != NULL ? within->typed : names->typed);
  decision->tree = within != NULL ? g_strdup (reached_file (within, op)) : NULL;
  return decision;
}

C3Decision *
c3_policy_decide_within (C3Policy *self, const C3Names *names, C3Op op, const C3Names *within)
{
  return decide (self, names, op, within, C3_FILE_REGULAR);
}

C3Decision *
c3_policy_decide_link (C3Policy *self, const C3Names *names, const C3Names *within)
{
  return decide (self, names, C3_OP_CREATE, within, C3_FILE_LINK);
}

C3Decision *
c3_policy_decide_folder (C3Policy *self, const C3Names *names, const C3Names *within)
{
  return decide (self, names, C3_OP_CREATE, within, C3_FILE_FOLDER);
}

C3Decision *
c3_policy_decide_alone (C3Policy *self, const C3Names *names, C3Op op)
{
  return c3_policy_decide_within (self, names, op, NULL);
}

C3Decision *
c3_policy_decide (C3Policy *self, const C3Names *names, C3Op op)
{
  if (op == C3_OP_DELETE)
    return c3_policy_decide_tree (self, names, op, &(C3TreeOptions){ 0 });
  return c3_policy_decide_alone (self, names, op);
}

C3Decision *
c3_policy_check (C3Policy *self, const char *path, C3Op op)
{
  g_autoptr (C3Names) names = c3_view_resolve (self->view, NULL, path);
  return c3_policy_decide (self, names, op);
}
