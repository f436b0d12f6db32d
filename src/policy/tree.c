/* Decisions about whole folders. The walk only finds the files that a rule may match, without a system
 * call for each; decide.c then judges those like any other. */
#include "policy/policy-private.h"

#include "base/path.h"

/* One name of the top folder, kept in step with the walk. */
typedef struct
{
  GString *path;
  gsize top_length;
  C3Key *key;
  guint top_depth;
  GPtrArray *roots; /* The innermost root at each depth of the walk. */
} Spelling;

typedef struct C3Sifter
{
  C3Policy *policy;
  const C3Names *top;
  C3Op op;
  const C3TreeOptions *options;
  GArray *spellings;
  guint depth;         /* Of the entry last visited. */
  guint followed_from; /* The depth of the followed link that the walk is under, or 0. */
  C3Decision *result;
  const C3Names *source; /* Of a transfer. */
  guint carried_from;    /* The depth of the entries of a repository that lands as a whole, or 0. */
} Tree;

static void
clear_spelling (Spelling *self)
{
  g_string_free (self->path, TRUE);
  c3_key_free (self->key);
  g_ptr_array_unref (self->roots);
}

static GArray *
spell_top (C3Policy *policy, const C3Names *top, C3Op op)
{
  g_autoptr (GPtrArray) names = c3_policy_spell (policy, top, op);
  GArray *spellings = g_array_sized_new (FALSE, FALSE, sizeof (Spelling), names->len);
  g_array_set_clear_func (spellings, (GDestroyNotify) clear_spelling);
  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];
      Spelling spelling = { g_string_new (name), name[1] != '\0' ? strlen (name) : 0, c3_key_new (name) };
      spelling.top_depth = c3_key_get_depth (spelling.key);
      spelling.roots = g_ptr_array_new ();
      g_array_append_val (spellings, spelling);
    }
  return spellings;
}

static void
enter_folder (const char *folder, const C3Listing *listing, gpointer data)
{
  Tree *self = data;
  const gboolean may_be_root = self->depth == 0 || c3_roots_has_marker (listing);
  for (guint i = 0; i < self->spellings->len; i++)
    {
      Spelling *spelling = &g_array_index (self->spellings, Spelling, i);
      g_ptr_array_set_size (spelling->roots, (int) self->depth);
      g_ptr_array_add (spelling->roots,
                       may_be_root ? (gpointer) c3_policy_find_root (self->policy, spelling->path->str)
                                   : spelling->roots->pdata[self->depth - 1]);
    }
  if (may_be_root)
    c3_aliases_cover (self->policy->aliases, c3_policy_find_root (self->policy, folder), self->op);
}

static void
keep_in_step (Tree *self, const C3Entry *entry)
{
  self->depth = entry->depth;
  if (self->followed_from >= entry->depth || self->followed_from == 0)
    self->followed_from = entry->followed ? entry->depth : 0;
  for (guint i = 0; i < self->spellings->len; i++)
    {
      Spelling *spelling = &g_array_index (self->spellings, Spelling, i);
      g_string_append_c (g_string_truncate (spelling->path, spelling->top_length), '/');
      g_string_append (spelling->path, entry->relative);
      c3_key_descend (spelling->key, spelling->top_depth + entry->depth - 1, entry->name);
    }
}

static gboolean
may_be_refused (Tree *self, const C3Entry *entry)
{
  if (self->followed_from > 0 || c3_aliases_may_include (self->policy->aliases, entry->path, entry->inode))
    return TRUE;
  for (guint i = 0; i < self->spellings->len; i++)
    {
      const Spelling *spelling = &g_array_index (self->spellings, Spelling, i);
      const C3Subject subject = { spelling->path->str, spelling->key,
                                  spelling->roots->pdata[entry->depth - 1], self->op,
                                  self->op == C3_OP_DELETE ? self->top->entry : NULL };
      if (c3_policy_matches_any (self->policy, &subject))
        return TRUE;
    }
  return FALSE;
}

C3Sifter *
c3_sifter_new (C3Policy *policy, const C3Names *top, C3Op op)
{
  return g_memdup2 (&(Tree){ policy, top, op, .spellings = spell_top (policy, top, op) }, sizeof (Tree));
}

void
c3_sifter_free (C3Sifter *self)
{
  if (self != NULL)
    g_array_unref (self->spellings);
  g_free (self);
}

void
c3_sifter_enter (C3Sifter *self, const char *folder, const C3Listing *listing)
{
  enter_folder (folder, listing, self);
}

gboolean
c3_sifter_may_refuse (C3Sifter *self, const C3Entry *entry)
{
  keep_in_step (self, entry);
  return may_be_refused (self, entry);
}

static gboolean
is_selected (const Tree *self, const C3Entry *entry)
{
  return self->options->selects == NULL || self->options->selects (entry, self->options->data);
}

/* A repository that lands where there is nothing yet takes its own read-only files with it. */
static gboolean
is_carried (const Tree *self, const C3Entry *entry, const C3Decision *decision)
{
  if (self->carried_from == 0 || decision->cause != C3_CAUSE_RULE || decision->kind == C3_KIND_DENY
      || decision->scope == C3_SCOPE_ABSOLUTE)
    return FALSE;
  g_autoptr (C3Names) names = c3_view_resolve (self->policy->view, "/", entry->path);
  g_autoptr (C3Decision) before = c3_policy_decide_alone (self->policy, names, C3_OP_CREATE);
  return g_strcmp0 (before->rule, decision->rule) == 0;
}

static C3WalkStep
judge_entry (Tree *self, const C3Entry *entry)
{
  /* Below the name that was typed, unless ".." made that name mean another folder. */
  const char *folder = strstr (self->top->typed, "..") != NULL ? self->top->real : self->top->absolute;
  g_autofree char *path = c3_path_join (folder, entry->relative);
  g_autoptr (C3Names) names = c3_view_resolve (self->policy->view, "/", path);
  const C3FileType made = self->source != NULL ? entry->type : C3_FILE_REGULAR;
  g_autoptr (C3Decision) decision =
      made == C3_FILE_LINK     ? c3_policy_decide_link (self->policy, names, self->top)
      : made == C3_FILE_FOLDER ? c3_policy_decide_folder (self->policy, names, self->top)
                               : c3_policy_decide_within (self->policy, names, self->op, self->top);
  if (!is_carried (self, entry, decision))
    c3_decision_keep_stricter (&self->result, g_steal_pointer (&decision));
  return self->result->verdict == C3_VERDICT_DENY ? C3_WALK_STOP : C3_WALK_CONTINUE;
}

static C3WalkStep
visit_touched (const C3Entry *entry, gpointer data)
{
  Tree *self = data;
  const gboolean is_folder = entry->type == C3_FILE_FOLDER;
  if (is_folder && !is_selected (self, entry))
    return C3_WALK_PRUNE;
  keep_in_step (self, entry);

  const gboolean is_touched =
      self->op == C3_OP_DELETE || (entry->type != C3_FILE_LINK && (self->op != C3_OP_READ || !is_folder));
  if (!is_touched || !may_be_refused (self, entry) || (!is_folder && !is_selected (self, entry)))
    return C3_WALK_CONTINUE;
  return judge_entry (self, entry);
}

/* The destination may hold links and projects that the source's listing says nothing of, so each file gets
 * the whole decision. */
static C3WalkStep
visit_transfer (const C3Entry *entry, gpointer data)
{
  Tree *self = data;
  self->depth = entry->depth;
  if (entry->depth < self->carried_from)
    self->carried_from = 0;
  return is_selected (self, entry) ? judge_entry (self, entry) : C3_WALK_PRUNE;
}

static void
enter_transfer (const char *folder, const C3Listing *listing, gpointer data)
{
  Tree *self = data;
  if (self->carried_from > 0 || c3_listing_find (listing, ".git") == NULL)
    return;
  g_autofree char *destination = c3_path_join (self->top->real, c3_path_below (self->source->real, folder));
  g_autoptr (C3Listing) present = c3_listing_new (destination);
  if (present == NULL || present->children->len == 0)
    self->carried_from = self->depth + 1;
}

static C3Decision *
finish (const Tree *self)
{
  if (self->result->tree == NULL)
    self->result->tree = g_strdup (self->top->real);
  self->result->source = self->source != NULL ? g_strdup (self->source->real) : NULL;
  return self->result;
}

static void
ask_about_top (Tree *self, const char *why)
{
  C3Decision *unknown =
      c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN, "The user must approve before you %s %s: %s",
                               c3_op_name (self->op), self->top->typed, why);
  unknown->op = self->op;
  unknown->path = g_strdup (self->top->typed);
  unknown->file = g_strdup (self->top->real);
  c3_decision_keep_stricter (&self->result, unknown);
}

static void
meet_closed (const char *folder, gpointer data)
{
  Tree *self = data;
  g_autofree char *name = c3_view_abbreviate (self->policy->view, folder);
  g_autofree char *why = g_strdup_printf ("the permissions of %s keep c3 from seeing what it holds. Leave "
                                          "that folder out, or first run chmod on it alone, without -R.",
                                          name);
  ask_about_top (self, why);
}

static C3WalkStep
count_entry (const C3Entry *entry G_GNUC_UNUSED, gpointer room)
{
  return --*(gint64 *) room >= 0 ? C3_WALK_CONTINUE : C3_WALK_STOP;
}

/* Counting is far quicker than judging, so a folder past the limit is turned down at once. */
static gboolean
holds_more_than (const char *folder, gint64 room, gint64 deadline)
{
  c3_walk (&(C3Walk){ count_entry, .data = &room, .deadline = deadline }, folder, NULL);
  return room < 0;
}

static C3Decision *
walk_tree (Tree *self, C3Walk walk, const char *folder)
{
  g_autoptr (GError) error = NULL;
  walk.data = self;
  walk.meet_closed = meet_closed;
  walk.follow_links = self->options->follow_links;
  const gint64 usual = g_get_monotonic_time () + C3_WALK_BUDGET_US;
  walk.deadline = self->options->deadline != 0 ? self->options->deadline : usual;
  /* With no more than the usual time, counting would only use it up. */
  const guint most = walk.deadline > usual ? self->options->max_entries : 0;
  if (self->result->verdict == C3_VERDICT_DENY
      || ((most == 0 || !holds_more_than (folder, most, walk.deadline)) && c3_walk (&walk, folder, &error)))
    return finish (self);

  g_autofree char *why =
      error == NULL ? g_strdup_printf ("c3 looks through at most %u files and folders at once, and %s holds "
                                       "more. Name a smaller folder if you can.",
                                       most, folder)
                    : g_strdup_printf ("%s%s. Name a smaller folder if you can.",
                                       most == 0 ? "c3 spends at most 2 seconds on a folder tree, and " : "",
                                       error->message);
  ask_about_top (self, why);
  return finish (self);
}

void
c3_policy_set_move_time (C3Policy *self, C3MoveTimeFunc func, gconstpointer data)
{
  self->move_time = func;
  self->move_time_data = data;
}

gint64
c3_policy_begin_move (const C3Policy *self, gint64 usual)
{
  const gint64 granted = self->move_time != NULL ? self->move_time (self->move_time_data)
                                                 : usual - C3_WALK_BUDGET_US + C3_MOVE_BUDGET_US;
  return MAX (usual, granted);
}

/* Listing a folder is no read, so a rule on the folder itself refuses only through a file in it. */
static void
excuse_listing (C3Decision *decision)
{
  if (decision->cause == C3_CAUSE_RULE)
    c3_decision_overrule (decision, C3_VERDICT_ALLOW, C3_CAUSE_NONE);
}

C3Decision *
c3_policy_decide_tree (C3Policy *self, const C3Names *top, C3Op op, const C3TreeOptions *options)
{
  C3Decision *result = c3_policy_decide_alone (self, top, op);
  if (top->problem != NULL || (op == C3_OP_DELETE ? top->entry_type : top->type) != C3_FILE_FOLDER)
    return result;
  if (op == C3_OP_READ)
    excuse_listing (result);

  g_autoptr (GArray) spellings = spell_top (self, top, op);
  Tree tree = { self, top, op, options, spellings, .result = result };
  return walk_tree (&tree, (C3Walk){ .visit = visit_touched, .enter = enter_folder }, top->real);
}

C3Decision *
c3_policy_decide_transfer (C3Policy *self, const C3Names *source, const C3Names *destination,
                           const C3TreeOptions *options)
{
  if (source->problem != NULL || source->type != C3_FILE_FOLDER)
    return c3_policy_decide_alone (self, destination, C3_OP_CREATE);
  C3Decision *own = c3_policy_decide_folder (self, destination, NULL);
  Tree tree = { self, destination, C3_OP_CREATE, options, .result = own, .source = source };
  return walk_tree (&tree, (C3Walk){ .visit = visit_transfer, .enter = enter_transfer }, source->real);
}
