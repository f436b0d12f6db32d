#include "shell/eval/merge.h"

#include "shell/eval/run.h"

#include <string.h>

#define BLANKS " \t\n"
#define MAX_VALUES 256
/* Past these, values and folders that differ little are told apart no longer. */
#define MAX_EXACT_LISTS 32
#define MAX_EXACT_FOLDERS 32

static guint
count_alternatives (const C3Binding *binding)
{
  return binding != NULL && binding->n_alternatives > 0 ? binding->n_alternatives : 1;
}

static const C3Binding *
get_alternative (const C3Binding *binding, guint index)
{
  return binding != NULL && binding->n_alternatives > 0 ? binding->alternatives[index] : binding;
}

static gboolean
are_equal (const C3Binding *a, const C3Binding *b)
{
  if (a == b || a == NULL || b == NULL)
    return a == b;
  gboolean is_equal = a->function == b->function && a->values.n == b->values.n;
  for (guint i = 0; is_equal && i < a->values.n; i++)
    is_equal = strcmp (a->values.items[i].text, b->values.items[i].text) == 0;
  return is_equal;
}

static const C3Binding *
new_given_up (C3Shell *shell, const char *limit)
{
  C3Binding *binding = C3_ARENA_NEW (shell->arena, C3Binding);
  *binding = (C3Binding){ c3_fields_single (shell, C3_UNKNOWN), .limit = limit };
  return binding;
}

static gsize
measure (const C3Binding *binding)
{
  gsize length = 0;
  for (guint i = 0; binding != NULL && i < binding->values.n; i++)
    length += strlen (binding->values.items[i].text) + 1;
  return length;
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  const gsize first = measure (*(const C3Binding *const *) a);
  const gsize second = measure (*(const C3Binding *const *) b);
  return (first > second) - (first < second);
}

/* The program that a list would run as a command. NULL if its first word is none that c3 knows. */
static gconstpointer
find_program (const C3Binding *list)
{
  const char *text = list->values.n > 0 ? list->values.items[0].text : "";
  g_autofree char *word = g_strndup (text, strcspn (text, BLANKS));
  return c3_identify_program (word);
}

static gboolean
start_alike (gconstpointer a, gconstpointer b)
{
  return find_program (a) == find_program (b);
}

/* The words mostly come in the same order, so each search starts where the last one ended. */
static const char *
add_words (C3Shell *shell, const char *longer, const char *shorter)
{
  g_autoptr (GString) all = g_string_new (longer);
  g_autofree char *words = g_strdup (shorter);
  const char *at = longer;
  char *rest = NULL;
  for (const char *word = strtok_r (words, BLANKS, &rest); word != NULL;
       word = strtok_r (NULL, BLANKS, &rest))
    {
      const gsize length = strlen (word);
      const char *found = strstr (at, word);
      if (found != NULL && (found == longer || found[-1] == ' ') && strchr (BLANKS, found[length]) != NULL)
        at = found + length;
      else if (!c3_is_one_of (word, all->str))
        g_string_append (g_string_append_c (all, ' '), word);
    }
  return all->len > strlen (longer) ? c3_arena_dup (shell->arena, all->str) : longer;
}

static C3Fields
add_elements (C3Shell *shell, C3Fields longer, C3Fields shorter)
{
  C3Fields all = c3_fields_from (longer, 0);
  for (guint i = 0, at = 0; i < shorter.n; i++)
    {
      guint n_tried = 0;
      for (; n_tried < all.n && strcmp (all.items[at].text, shorter.items[i].text) != 0; n_tried++)
        at = (at + 1) % all.n;
      if (n_tried == all.n)
        c3_fields_add (shell, &all, shorter.items[i].text, NULL);
    }
  return c3_fields_from (all, 0);
}

/* @longer, followed by the words that only @shorter has. */
static const C3Binding *
unite (C3Shell *shell, const C3Binding *longer, const C3Binding *shorter)
{
  const C3Fields a = longer->values;
  const C3Fields b = shorter->values;
  C3Binding *both = C3_ARENA_NEW (shell->arena, C3Binding);
  both->is_list = TRUE;
  both->values = !c3_shell_step (shell) ? a
                 : a.n == 1 && b.n == 1 && strpbrk (a.items[0].text, BLANKS) != NULL
                     ? c3_fields_single (shell, add_words (shell, a.items[0].text, b.items[0].text))
                     : add_elements (shell, a, b);
  return both;
}

/* Each branch that adds an option to a list doubles its values. The shortest stays, and the others become
 * one list of all their words for each program that they start with. */
static void
thin_lists (C3Shell *shell, GPtrArray *alternatives)
{
  g_autoptr (GPtrArray) lists = g_ptr_array_new ();
  g_ptr_array_sort (alternatives, compare_lengths);
  for (guint i = alternatives->len - 1; i > 0; i--)
    {
      const C3Binding *list = alternatives->pdata[i];
      if (list == NULL || !list->is_list)
        continue;
      guint alike = 0;
      if (g_ptr_array_find_with_equal_func (lists, list, start_alike, &alike))
        lists->pdata[alike] = (gpointer) unite (shell, lists->pdata[alike], list);
      else
        g_ptr_array_add (lists, (gpointer) list);
      g_ptr_array_remove_index (alternatives, i);
    }
  for (guint i = 0; i < lists->len; i++)
    g_ptr_array_add (alternatives, lists->pdata[i]);
}

static const C3Binding *
merge_bindings (C3Shell *shell, const C3Binding *a, const C3Binding *b)
{
  if (a != NULL && a->limit != NULL)
    return a->values.n == 1 && strcmp (a->values.items[0].text, C3_UNKNOWN) == 0
               ? a
               : new_given_up (shell, a->limit);
  if (b != NULL && b->limit != NULL)
    return merge_bindings (shell, b, a);

  g_autoptr (GPtrArray) all = g_ptr_array_new ();
  for (guint i = 0; i < count_alternatives (a); i++)
    g_ptr_array_add (all, (gpointer) get_alternative (a, i));
  for (guint i = 0; i < count_alternatives (b); i++)
    if ((i >= all->len || all->pdata[i] != get_alternative (b, i))
        && !g_ptr_array_find_with_equal_func (all, get_alternative (b, i), (GEqualFunc) are_equal, NULL))
      g_ptr_array_add (all, (gpointer) get_alternative (b, i));
  if (all->len == count_alternatives (a))
    return a;

  const gboolean has_list = (a != NULL && a->is_list) || (b != NULL && b->is_list);
  const gboolean is_thinned = (a != NULL && a->is_thinned) || (b != NULL && b->is_thinned)
                              || (has_list && all->len > MAX_EXACT_LISTS);
  if (is_thinned)
    thin_lists (shell, all);
  if (all->len > MAX_VALUES)
    return new_given_up (shell, "a variable can have more values than the limit of 256");
  C3Binding *choice = C3_ARENA_NEW (shell->arena, C3Binding);
  const gsize size = all->len * sizeof (gpointer);
  *choice = (C3Binding){ .alternatives = memcpy (c3_arena_alloc (shell->arena, size), all->pdata, size),
                         .n_alternatives = all->len,
                         .is_list = has_list,
                         .is_thinned = is_thinned };
  return choice;
}

static void
merge_key (const char *key, const C3Binding *own, const C3Binding *other, gpointer data)
{
  C3ShellState *merged = data;
  const C3Binding *both = merge_bindings (merged->place.shell, own, other);
  if (both != own)
    c3_state_bind (merged, key, both);
}

/* Each cd to a missing folder may work or fail, which doubles the folders. Nothing lies in such a one, so
 * only its depth is kept. */
static const char *
forget_missing_names (const C3ShellPlace *place, const char *folder)
{
  if (g_str_has_suffix (folder, C3_UNKNOWN) && strstr (folder, C3_UNKNOWN "/") == NULL)
    return folder;
  g_autofree char *above = g_strdup (folder);
  g_autoptr (GString) rest = g_string_new (NULL);
  for (char *slash;
       (slash = strrchr (above, '/')) != above && c3_place_get_type (place, above) != C3_FILE_FOLDER;
       *slash = '\0')
    g_string_append (rest, "/" C3_UNKNOWN);
  place->shell->has_unnamed_folders |= rest->len > 0;
  return rest->len > 0 ? c3_arena_concat (place->shell->arena, above, rest->str, "") : folder;
}

static gboolean
has_folder (const C3ShellState *self, const char *folder)
{
  gboolean is_there = strcmp (self->place.folder, folder) == 0;
  for (const C3Folder *other = self->other_folders; other != NULL && !is_there; other = other->next)
    is_there = strcmp (other->path, folder) == 0;
  return is_there;
}

static void
give_up_folders (C3ShellState *self, const char *limit)
{
  self->place.folder = "/" C3_UNKNOWN;
  self->other_folders = NULL;
  c3_shell_give_up (self->place.shell, limit);
}

static void
add_folder (C3ShellState *self, const char *path)
{
  const guint n_others = self->other_folders != NULL ? self->other_folders->n : 0;
  if (n_others >= MAX_EXACT_FOLDERS && !self->place.is_remote && !has_folder (self, path))
    path = forget_missing_names (&self->place, path);
  if (has_folder (self, path))
    return;
  C3Folder *folder = C3_ARENA_NEW (self->place.shell->arena, C3Folder);
  *folder = (C3Folder){ self->other_folders, path, n_others + 1 };
  self->other_folders = folder;
  if (folder->n >= MAX_VALUES)
    give_up_folders (self, "it can have more working directories than the limit of 256");
}

void
c3_state_merge (C3ShellState *self, const C3ShellState *other)
{
  const C3ShellState before = *self;
  c3_state_compare (&before, other, merge_key, self);
  self->status = self->status == other->status ? self->status : C3_TRUTH_UNKNOWN;
  add_folder (self, other->place.folder);
  for (const C3Folder *folder = other->other_folders; folder != NULL; folder = folder->next)
    add_folder (self, folder->path);
}

C3ShellStates
c3_states_single (const C3ShellState *state)
{
  C3ShellStates self;
  self.n = 1;
  self.is_merged = FALSE;
  self.items[0] = *state;
  return self;
}

static void
merge_by_flow (C3ShellStates *self)
{
  guint n_kept = 0;
  for (guint i = 0; i < self->n; i++)
    {
      guint alike = 0;
      while (alike < n_kept && self->items[alike].flow != self->items[i].flow)
        alike++;
      if (alike < n_kept)
        c3_state_merge (&self->items[alike], &self->items[i]);
      else
        self->items[n_kept++] = self->items[i];
    }
  self->n = n_kept;
  self->is_merged = TRUE;
}

void
c3_states_add (C3ShellStates *self, const C3ShellState *state)
{
  for (C3ShellState *other = self->items; other < self->items + self->n; other++)
    if (other->bindings == state->bindings && other->flow == state->flow
        && other->other_folders == state->other_folders
        && strcmp (other->place.folder, state->place.folder) == 0)
      {
        other->status = other->status == state->status ? state->status : C3_TRUTH_UNKNOWN;
        return;
      }
  if (self->n == C3_MAX_SHELL_STATES)
    merge_by_flow (self);
  self->items[self->n++] = *state;
  if (self->is_merged)
    merge_by_flow (self);
}

void
c3_states_add_all (C3ShellStates *self, const C3ShellStates *more)
{
  for (guint i = 0; i < more->n; i++)
    c3_states_add (self, &more->items[i]);
}

/* A path that has grown and exists is a step down a real tree. */
static gboolean
is_same_or_grown (const C3ShellPlace *place, const char *text, const char *old)
{
  return strcmp (text, old) == 0
         || (*old != '\0' && strstr (text, old) != NULL
             && (!c3_is_known (text) || strstr (text, "..") != NULL
                 || c3_place_get_type (place, text) == C3_FILE_MISSING));
}

static gboolean
repeats (const C3ShellPlace *place, const C3Binding *binding, const C3Binding *old)
{
  if (binding == NULL || old == NULL)
    return binding == old;
  gboolean is_repeat = binding->function == old->function && binding->values.n >= old->values.n
                       && (old->values.n > 0 || binding->values.n == 0);
  for (guint i = 0; is_repeat && i < old->values.n; i++)
    is_repeat = is_same_or_grown (place, binding->values.items[i].text, old->values.items[i].text);
  return is_repeat;
}

typedef struct
{
  const C3ShellPlace *place;
  gboolean is_new;
} Novelty;

static void
look_for_new (const char *key G_GNUC_UNUSED, const C3Binding *own, const C3Binding *seen, gpointer data)
{
  Novelty *self = data;
  for (guint i = 0; i < count_alternatives (own) && !self->is_new; i++)
    {
      self->is_new = TRUE;
      for (guint j = 0; j < count_alternatives (seen) && self->is_new; j++)
        self->is_new = !repeats (self->place, get_alternative (own, i), get_alternative (seen, j));
    }
}

static gboolean
is_new_folder (const C3ShellState *seen, const char *path)
{
  return !has_folder (seen, path) && c3_is_known (path)
         && c3_place_get_type (&seen->place, path) == C3_FILE_FOLDER;
}

gboolean
c3_state_is_new (const C3ShellState *self, const C3ShellState *seen)
{
  Novelty novelty = { &self->place, is_new_folder (seen, self->place.folder) };
  for (const C3Folder *folder = self->other_folders; folder != NULL; folder = folder->next)
    novelty.is_new |= is_new_folder (seen, folder->path);
  c3_state_compare (self, seen, look_for_new, &novelty);
  return novelty.is_new;
}

typedef struct
{
  C3ShellState *state;
  const C3Binding *given_up;
} Loss;

static void
give_up_key (const char *key, const C3Binding *own, const C3Binding *old, gpointer data)
{
  const Loss *self = data;
  if (count_alternatives (own) > 1 || count_alternatives (old) > 1 || !are_equal (own, old))
    c3_state_bind (self->state, key, self->given_up);
}

void
c3_state_give_up_changes (C3ShellState *self, const C3ShellState *before, const char *limit)
{
  const C3ShellState now = *self;
  c3_state_compare (&now, before, give_up_key, &(Loss){ self, new_given_up (self->place.shell, limit) });
  if (self->other_folders != NULL || strcmp (self->place.folder, before->place.folder) != 0)
    give_up_folders (self, limit);
}
