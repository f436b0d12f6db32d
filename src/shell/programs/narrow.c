#include "shell/programs/narrow.h"

#include "git/pattern.h"

#include <string.h>

#define MAX_DENIED_FILES 4096
#define MAX_OPTIONS 64
/* The tree is walked again to list it, and once more to try the suggestion. */
#define SHARE_OF_TIME 5
/* What an option takes besides its glob. */
#define OPTION_LENGTH 12

/* What may stand for many denied files. Each step is taken only if the one before needs too many options. */
typedef enum
{
  LEEWAY_NONE,    /* A rule's glob that hides no open file. */
  LEEWAY_FOLDERS, /* A folder that holds no open file. */
  LEEWAY_HARM,    /* Any glob that saves a good share of the options. */
  N_LEEWAYS,
} Leeway;

typedef struct
{
  C3ShellPlace place;
  C3Filter *filter; /* NULL for find. */
  C3Fields tops;
  const C3Word *after;
} Note;

/* Of all the searches that one word of the command stands for. A file is named as spell() gives it. */
typedef struct
{
  C3Shell *shell;
  C3Dialect dialect;
  gint64 deadline;
  GHashTable *denied; /* The files that no exclusion covers yet. */
  GPtrArray *order;   /* All denied files. */
  GPtrArray *open;
  GArray *rules;       /* C3Exclusion */
  GHashTable *harmful; /* The globs of those that hide an open file. */
  gboolean is_cut_short;
  Leeway leeway;

  const Note *note;
  const char *top;
  C3TreeOptions own; /* The tool's. */
} Survey;

static void
add_note (Note note)
{
  C3Shell *shell = note.place.shell;
  if (shell->searches == NULL)
    shell->searches = c3_arena_new_array (shell->arena, sizeof (Note));
  g_array_append_val (shell->searches, note);
}

void
c3_follow_search_of (C3Filter *filter, C3Fields tops, const C3Word *after)
{
  c3_search (filter, tops, after);
  add_note ((Note){ filter->place, filter, tops, after });
}

void
c3_note_find (const C3ShellPlace *place, C3Fields paths, const C3Word *after)
{
  add_note ((Note){ *place, NULL, paths, after });
}

C3Progress
c3_get_progress (const C3Shell *shell)
{
  return (C3Progress){ shell->decisions->len, shell->amendments != NULL ? shell->amendments->len : 0,
                       shell->searches != NULL ? shell->searches->len : 0 };
}

void
c3_amend_finds (C3Shell *shell, C3Progress since)
{
  const C3Progress now = c3_get_progress (shell);
  gboolean is_refused = FALSE;
  for (guint i = since.n_decisions; i < now.n_decisions; i++)
    {
      const C3Decision *decision = shell->decisions->pdata[i];
      if (c3_decision_changes_file (decision))
        return;
      is_refused |= decision->verdict == C3_VERDICT_DENY;
    }
  for (guint i = since.n_notes; is_refused && now.n_amendments == since.n_amendments && i < now.n_notes; i++)
    if (g_array_index (shell->searches, Note, i).filter == NULL)
      c3_ensure_amendment (shell, g_array_index (shell->searches, Note, i).after, C3_DIALECT_NAMES);
}

static gboolean
has_time (Survey *self)
{
  self->is_cut_short |= g_get_monotonic_time () >= self->deadline || self->order->len > MAX_DENIED_FILES;
  return !self->is_cut_short;
}

static void
add_rules (Survey *self, const char *top, const char *folder)
{
  g_autoptr (GArray) rules = c3_list_exclusions (self->shell, top, folder);
  for (guint i = 0; rules != NULL && i < rules->len; i++)
    {
      C3Exclusion rule = g_array_index (rules, C3Exclusion, i);
      if (self->dialect != C3_DIALECT_RIPGREP && self->dialect != C3_DIALECT_GIT)
        rule.glob = c3_last_name (rule.glob);
      gboolean is_new = TRUE;
      for (guint j = 0; j < self->rules->len; j++)
        is_new &= strcmp (g_array_index (self->rules, C3Exclusion, j).glob, rule.glob) != 0;
      if (is_new)
        g_array_append_val (self->rules, rule);
    }
}

/* Returns whether the file at @path is denied. */
static gboolean
add_if_denied (Survey *self, const char *path, const char *spelled)
{
  g_autoptr (C3Names) names = c3_place_resolve (&self->note->place, path);
  g_autoptr (C3Decision) decision = names != NULL && names->type != C3_FILE_FOLDER
                                        ? c3_policy_decide_alone (self->shell->policy, names, C3_OP_READ)
                                        : NULL;
  if (decision == NULL || decision->verdict != C3_VERDICT_DENY)
    return FALSE;
  char *copy = c3_arena_dup (self->shell->arena, spelled);
  if (g_hash_table_add (self->denied, copy))
    g_ptr_array_add (self->order, copy);
  return TRUE;
}

/* The end of a file's path that a glob can rely on, wherever above the top the tool starts. */
static const char *
spell (const Survey *self, const char *relative)
{
  const C3ShellPlace *place = &self->note->place;
  /* Only grep holds its globs against the names that it is given. */
  const char *name = c3_last_name (self->top);
  if (self->dialect == C3_DIALECT_GREP && !c3_is_one_of (name, ". .."))
    return c3_place_join (place, name, relative);
  const char *seen = *self->top == '/'
                         ? c3_filter_shorten (self->note->filter, c3_place_join (place, self->top, relative))
                         : relative;
  return strlen (seen) < strlen (relative) ? seen : relative;
}

/* It takes no file, so that the walk goes on past each denied one. */
static gboolean
gather_denied (const C3Entry *entry, gpointer data)
{
  Survey *self = data;
  if (!has_time (self) || !self->own.selects (entry, self->own.data))
    return FALSE;
  if (entry->type == C3_FILE_FOLDER)
    return TRUE;
  add_if_denied (self, entry->path, spell (self, entry->relative));
  return FALSE;
}

static void
survey_folder (Survey *self, const C3Names *names)
{
  C3Filter *filter = self->note->filter;
  self->own = c3_filter_begin (filter, self->top);
  const C3TreeOptions options = { gather_denied, self, self->own.follow_links, self->deadline };
  c3_decision_free (c3_policy_decide_tree (self->shell->policy, names, C3_OP_READ, &options));
  if (!has_time (self))
    return;
  add_rules (self, names->real, names->real);
  const C3Fields files = c3_filter_list (filter, self->top, FALSE);
  for (guint i = 0; i < files.n && c3_is_known (files.items[i].text); i++)
    {
      const char *relative = files.items[i].text + strlen (self->top);
      const char *spelled = spell (self, relative + (*relative == '/'));
      if (!g_hash_table_contains (self->denied, spelled))
        g_ptr_array_add (self->open, (char *) spelled);
    }
}

static void
survey_note (Survey *self, const Note *note)
{
  self->note = note;
  if (note->filter == NULL)
    add_rules (self, note->place.folder, note->place.folder);
  for (guint i = 0; i < note->tops.n && has_time (self); i++)
    {
      const char *top = self->top = note->tops.items[i].text;
      g_autoptr (C3Names) names = c3_place_resolve (&note->place, top);
      const gboolean is_folder = names != NULL && names->type == C3_FILE_FOLDER;
      if (names == NULL || (note->filter != NULL && c3_filter_skips_operand (note->filter, top, is_folder)))
        continue;
      /* find's -path is given the slash that follows the first name. */
      const char *slash = note->filter == NULL ? strchr (top, '/') : strrchr (top, '/');
      const char *spelled = slash != NULL ? slash + 1 : top;
      if (is_folder && note->filter != NULL && (note->filter->flags & C3_FLAG_RECURSIVE) != 0)
        survey_folder (self, names);
      else if (!is_folder && !add_if_denied (self, top, spelled))
        g_ptr_array_add (self->open, (char *) spelled);
    }
}

static gboolean
covers (const C3Exclusion *exclusion, const char *path)
{
  /* Most files lack the text with which the glob starts. */
  const char *start = exclusion->glob + strspn (exclusion->glob, "*?");
  if (memmem (path, strlen (path), start, strcspn (start, "*?[\\/")) == NULL)
    return FALSE;
  g_autofree char *files = g_strconcat ("**/", exclusion->glob, NULL);
  g_autofree char *folders = g_strconcat (files, "/**", NULL);
  return (exclusion->files && c3_git_pattern_matches (files, path, 0))
         || (exclusion->folders && c3_git_pattern_matches (folders, path, 0));
}

static gboolean
is_harmful (Survey *self, const C3Exclusion *exclusion)
{
  g_autofree char *key = g_strdup_printf ("%d%s", exclusion->folders, exclusion->glob);
  if (g_hash_table_contains (self->harmful, key))
    return TRUE;
  for (guint i = 0; i < self->open->len; i++)
    if (covers (exclusion, self->open->pdata[i]))
      return g_hash_table_add (self->harmful, g_steal_pointer (&key));
  return FALSE;
}

/* How many denied files it leaves out for each byte that it takes. 0 if it may not be used. */
static double
rate (Survey *self, const C3Exclusion *exclusion)
{
  const gboolean harms = is_harmful (self, exclusion);
  if (harms && self->leeway < LEEWAY_HARM)
    return 0;
  guint n = 0;
  for (guint i = 0; i < self->order->len; i++)
    n += covers (exclusion, self->order->pdata[i])
         && g_hash_table_contains (self->denied, self->order->pdata[i]);
  return harms && n < MAX_OPTIONS / 4 ? 0 : (double) n / (double) (strlen (exclusion->glob) + OPTION_LENGTH);
}

/* Where each would hide an open file, the narrowest is chosen. */
static C3Exclusion
choose (Survey *self, const char *file)
{
  /* These two hold one glob against both files and folders. */
  const gboolean is_for_both = self->dialect == C3_DIALECT_RIPGREP || self->dialect == C3_DIALECT_AG;
  const gboolean takes_paths = self->dialect != C3_DIALECT_GREP && self->dialect != C3_DIALECT_AG;
  const char *path = c3_spell_as_glob (self->shell, file);
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (C3Exclusion));
  const C3Exclusion own[] = { { c3_last_name (path), TRUE, is_for_both }, { path, TRUE, is_for_both } };
  g_array_append_vals (candidates, own, takes_paths ? 2 : 1);
  for (const char *end = path;
       takes_paths && self->leeway >= LEEWAY_FOLDERS && (end = strchr (end + 1, '/')) != NULL;)
    {
      const C3Exclusion folder = { c3_arena_copy (self->shell->arena, path, end - path), is_for_both, TRUE };
      g_array_append_val (candidates, folder);
    }
  for (guint i = 0; i < self->rules->len; i++)
    {
      const char *glob = g_array_index (self->rules, C3Exclusion, i).glob;
      const C3Exclusion both[] = { { glob, TRUE, is_for_both }, { glob, is_for_both, TRUE } };
      g_array_append_vals (candidates, both, is_for_both ? 1 : 2);
    }

  C3Exclusion best = own[takes_paths];
  double best_rate = 0;
  for (guint i = 0; i < candidates->len; i++)
    {
      const C3Exclusion *candidate = &g_array_index (candidates, C3Exclusion, i);
      const double own_rate = covers (candidate, file) ? rate (self, candidate) : 0;
      if (own_rate > best_rate)
        {
          best = *candidate;
          best_rate = own_rate;
        }
    }
  return best;
}

static void
amend (C3Shell *shell, C3Amendment *amendment, const C3Exclusion *exclusion)
{
  const C3Dialect dialect = amendment->dialect;
  const gboolean is_path = strchr (exclusion->glob, '/') != NULL;
  const gboolean is_apart = dialect == C3_DIALECT_GREP || dialect == C3_DIALECT_NAMES;
  const char *start = dialect == C3_DIALECT_RIPGREP ? (is_path ? "!**/" : "!")
                      : dialect == C3_DIALECT_GIT   ? ":(exclude,glob)**/"
                      : dialect == C3_DIALECT_NAMES && (is_path || !exclusion->files) ? "*/"
                                                                                      : "";
  const char *end = exclusion->files              ? ""
                    : dialect == C3_DIALECT_GIT   ? "/**"
                    : dialect == C3_DIALECT_NAMES ? "/*"
                                                  : "";
  c3_fields_add (shell,
                 is_apart && (is_path || !exclusion->files) ? &amendment->folder_globs : &amendment->globs,
                 c3_arena_concat (shell->arena, start, exclusion->glob, end), NULL);
}

/* NULL if that takes too long or too many options. */
static C3Amendment *
cover_all (Survey *self, const C3Amendment *broad)
{
  const GPtrArray *order = self->order;
  C3Amendment *amendment = C3_ARENA_NEW (self->shell->arena, C3Amendment);
  *amendment = (C3Amendment){ broad->after, broad->dialect };
  for (guint i = 0; i < order->len; i++)
    g_hash_table_add (self->denied, order->pdata[i]);
  for (guint i = 0; i < order->len; i++)
    {
      if (!g_hash_table_contains (self->denied, order->pdata[i]))
        continue;
      if (!has_time (self) || amendment->globs.n + amendment->folder_globs.n == MAX_OPTIONS)
        return NULL;
      const C3Exclusion exclusion = choose (self, order->pdata[i]);
      amend (self->shell, amendment, &exclusion);
      for (guint j = i; j < order->len; j++)
        if (covers (&exclusion, order->pdata[j]))
          g_hash_table_remove (self->denied, order->pdata[j]);
    }
  return amendment;
}

static C3Amendment *
narrow (C3Shell *shell, const C3Amendment *broad)
{
  g_autoptr (GHashTable) denied = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) harmful = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) order = g_ptr_array_new ();
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  g_autoptr (GArray) rules = g_array_new (FALSE, FALSE, sizeof (C3Exclusion));
  const gint64 start = g_get_monotonic_time ();
  const gint64 share = (shell->walk_deadline - start) / SHARE_OF_TIME;
  Survey self = { shell, broad->dialect, start + share, denied, order, open, rules, harmful };
  for (guint i = 0; i < shell->searches->len; i++)
    if (g_array_index (shell->searches, Note, i).after == broad->after)
      survey_note (&self, &g_array_index (shell->searches, Note, i));
  /* A find that takes nothing but denied files has no other form. */
  if (self.is_cut_short || (broad->dialect == C3_DIALECT_NAMES && open->len == 0))
    return NULL;

  self.deadline = start + 3 * share;
  c3_texts_sort (order);
  C3Amendment *amendment = NULL;
  for (; amendment == NULL && self.leeway < N_LEEWAYS; self.leeway++)
    amendment = cover_all (&self, broad);
  return amendment;
}

GPtrArray *
c3_narrow_amendments (C3Shell *shell)
{
  GPtrArray *amendments = g_ptr_array_new ();
  /* Many refusals stop the shell, but its lists must still grow. */
  const gboolean was_stopped = shell->is_stopped;
  shell->is_stopped = FALSE;
  for (guint i = 0; i < shell->amendments->len; i++)
    {
      C3Amendment *narrowed = shell->searches != NULL ? narrow (shell, shell->amendments->pdata[i]) : NULL;
      g_ptr_array_add (amendments, narrowed != NULL ? narrowed : shell->amendments->pdata[i]);
    }
  shell->is_stopped = was_stopped;
  return amendments;
}
