#include "policy/scan.h"

#include "base/path.h"
#include "policy/policy-private.h"

#include <string.h>

#define ANY_DEPTH G_MAXINT

typedef struct
{
  const C3Root *root; /* The innermost. */
  int reach;          /* How many levels below this folder to look at. */
} Level;

typedef struct
{
  C3Policy *policy;
  const C3Scan *scan;
  GHashTable *places; /* A folded path from the base to its reach. NULL: the whole tree is wanted. */
  const char *prefix; /* The top's own path from the base. */
  C3Key *key;
  guint top_depth;
  GArray *levels;
  guint depth; /* Of the entry last visited. */
  int reach;   /* Likewise. */
  GError **error;
} Scanner;

static gboolean
lacks_exceptions (const C3Config *config G_GNUC_UNUSED, const C3Rule *rule, gpointer data G_GNUC_UNUSED)
{
  return rule == NULL || rule->builtin != NULL || rule->except == NULL;
}

static gboolean
has_exceptions (C3Policy *policy, const C3Names *folder, C3Op op)
{
  const GArray *switches = policy->global->switches;
  for (guint i = 0; i < switches->len; i++)
    {
      const char *only = g_array_index (switches, C3Switch, i).only;
      if (only != NULL && c3_path_below (folder->real, only) != NULL)
        return TRUE;
    }
  const C3Subject subject = c3_policy_subject (policy, folder->absolute, op);
  return !c3_policy_match (policy, &subject, lacks_exceptions, NULL);
}

/* What cannot be looked at may be protected, so the nearest folder above it that can be counts as denied. */
static void
meet_unknown (C3Policy *policy, const C3Scan *scan, const char *path)
{
  g_autoptr (C3Names) names = c3_view_resolve (policy->view, "/", path);
  g_autofree char *parent = g_path_get_dirname (path);
  const C3Decision unknown = { C3_VERDICT_DENY, C3_CAUSE_UNKNOWN, .op = C3_OP_READ };
  if (names->problem != NULL && strcmp (parent, path) != 0)
    meet_unknown (policy, scan, parent);
  else
    scan->found (&(C3Found){ names, &unknown }, scan->data);
}

static C3WalkStep
judge (C3Policy *policy, const C3Scan *scan, const char *path)
{
  g_autoptr (C3Names) names = c3_view_resolve (policy->view, "/", path);
  if (names->problem != NULL && names->entry_type == C3_FILE_LINK)
    return C3_WALK_CONTINUE;
  if (names->problem != NULL)
    {
      meet_unknown (policy, scan, path);
      return C3_WALK_PRUNE;
    }
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (policy, names, C3_OP_READ);
  if (decision->verdict == C3_VERDICT_ALLOW && scan->op != C3_OP_READ)
    c3_decision_keep_stricter (&decision, c3_policy_decide_alone (policy, names, scan->op));
  if (decision->verdict == C3_VERDICT_ALLOW)
    return C3_WALK_CONTINUE;

  const C3Found found = { names, decision,
                          names->type == C3_FILE_FOLDER && has_exceptions (policy, names, decision->op) };
  return scan->found (&found, scan->data);
}

static void
enter (const char *folder, const C3Listing *listing, gpointer data)
{
  Scanner *self = data;
  Level level = { .reach = self->reach };
  if (self->depth > 0 && !c3_roots_has_marker (listing))
    level.root = g_array_index (self->levels, Level, self->depth - 1).root;
  else
    {
      level.root = c3_policy_find_root (self->policy, folder);
      c3_aliases_cover (self->policy->aliases, level.root, self->scan->op);
    }
  g_array_append_val (g_array_set_size (self->levels, self->depth), level);
}

static void
meet_closed (const char *folder, gpointer data)
{
  const Scanner *self = data;
  meet_unknown (self->policy, self->scan, folder);
}

static gboolean walk (Scanner scanner, const char *top);

/* Links are followed only where a rule spells them out, which bounds the recursion. */
static C3WalkStep
approach_place (Scanner *self, const C3Entry *entry)
{
  g_autofree char *relative = c3_fold (entry->relative);
  g_autofree char *place = g_strconcat (self->prefix, "/", relative, NULL);
  const int reach = GPOINTER_TO_INT (g_hash_table_lookup (self->places, place));
  self->reach = MAX (self->reach, reach);
  if (entry->type != C3_FILE_LINK || reach == 0)
    return C3_WALK_CONTINUE;

  Scanner behind = *self;
  behind.prefix = place;
  return walk (behind, entry->path) ? C3_WALK_CONTINUE : C3_WALK_STOP;
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  Scanner *self = data;
  const Level parent = g_array_index (self->levels, Level, entry->depth - 1);
  self->depth = entry->depth;
  self->reach = parent.reach - 1;
  c3_key_descend (self->key, self->top_depth + entry->depth - 1, entry->name);

  const C3Subject subject = { entry->path, self->key, parent.root, self->scan->op };
  C3WalkStep step = C3_WALK_CONTINUE;
  if (c3_aliases_may_include (self->policy->aliases, entry->path, entry->inode)
      || c3_policy_matches_any (self->policy, &subject))
    step = judge (self->policy, self->scan, entry->path);
  if (step != C3_WALK_CONTINUE || (entry->type != C3_FILE_FOLDER && entry->type != C3_FILE_LINK))
    return step;

  if (self->places != NULL && approach_place (self, entry) == C3_WALK_STOP)
    return C3_WALK_STOP;
  return self->reach > 0 && (self->scan->skips == NULL || !self->scan->skips (entry, self->scan->data))
             ? C3_WALK_CONTINUE
             : C3_WALK_PRUNE;
}

static gboolean
walk (Scanner scanner, const char *top)
{
  g_autoptr (C3Key) key = c3_key_new (top);
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (Level));
  scanner.key = key;
  scanner.top_depth = c3_key_get_depth (key);
  scanner.levels = levels;
  scanner.depth = 0;
  const C3Walk steps = { .visit = visit,
                         .enter = enter,
                         .data = &scanner,
                         .deadline = scanner.scan->deadline,
                         .meet_closed = meet_closed };
  return c3_walk (&steps, top, scanner.error) && *scanner.error == NULL;
}

gboolean
c3_policy_scan (C3Policy *self, const C3Scan *scan, const char *top, GError **error)
{
  g_autoptr (GError) cause = NULL;
  if (judge (self, scan, top) != C3_WALK_CONTINUE
      || walk ((Scanner){ self, scan, .reach = ANY_DEPTH, .error = &cause }, top))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static int
count_slashes (const char *text)
{
  int count = 0;
  for (; *text != '\0'; text++)
    count += *text == '/';
  return count;
}

/* Below the last folder that a glob spells out, it reaches as deep as its wildcards go. */
static void
add_places (GHashTable *places, const C3Rule *rule)
{
  g_autoptr (GHashTable) folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  c3_glob_collect_folders (c3_rule_get_glob (rule), folders);
  g_autoptr (GHashTable) parents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GList) names = g_hash_table_get_keys (folders);
  for (const GList *name = names; name != NULL; name = name->next)
    g_hash_table_add (parents, g_path_get_dirname (name->data));

  const gboolean is_unbounded = c3_glob_is_unbounded (c3_rule_get_glob (rule));
  for (const GList *name = names; name != NULL; name = name->next)
    {
      const int below =
          is_unbounded ? ANY_DEPTH : count_slashes (rule->text) + 1 - count_slashes (name->data);
      const int reach = g_hash_table_contains (parents, name->data) ? 1 : MAX (below, 1);
      if (reach > GPOINTER_TO_INT (g_hash_table_lookup (places, name->data)))
        g_hash_table_insert (places, g_strdup (name->data), GINT_TO_POINTER (reach));
    }
}

static gboolean
walk_moved (Scanner scanner, const C3Move *move)
{
  g_autofree char *place = c3_fold (move->row->from + (move->row->from[0] == '~'));
  scanner.prefix = place;
  scanner.reach = GPOINTER_TO_INT (g_hash_table_lookup (scanner.places, place));
  if (!move->is_real || !move->exists)
    return TRUE;
  return judge (scanner.policy, scanner.scan, move->path) != C3_WALK_CONTINUE || !move->row->is_folder
         || scanner.reach == 0 || walk (scanner, move->path);
}

gboolean
c3_policy_scan_named_places (C3Policy *self, const C3Scan *scan, GError **error)
{
  g_autoptr (GHashTable) places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) sources = c3_policy_list_sources (self, NULL);
  for (guint i = 0; i < sources->len; i++)
    {
      const GArray *rules = g_array_index (sources, C3Source, i).config->rules;
      for (guint j = 0; j < rules->len; j++)
        {
          const C3Rule *rule = &g_array_index (rules, C3Rule, j);
          if (scan->op == C3_OP_READ ? rule->kind == C3_KIND_DENY : rule->kind != C3_KIND_DENY && i > 0)
            add_places (places, rule);
        }
    }
  if (g_hash_table_size (places) == 0)
    return TRUE;

  g_autoptr (GError) cause = NULL;
  const Scanner scanner = { self, scan, places, "", .reach = 1, .error = &cause };
  gboolean is_done = walk (scanner, "/") && walk (scanner, c3_view_get_home (self->view)->real);
  for (guint i = 0; is_done && i < self->working_roots->len; i++)
    is_done = walk (scanner, ((const C3Root *) self->working_roots->pdata[i])->path);
  for (guint i = 0; is_done && scan->op == C3_OP_READ && i < self->moves->len; i++)
    is_done = walk_moved (scanner, &g_array_index (self->moves, C3Move, i));
  if (!is_done)
    g_propagate_error (error, g_steal_pointer (&cause));
  return is_done;
}
