#include "shell/eval/state.h"

#include "shell/eval/merge.h"

#include <string.h>

#define MAX_STEPS 1000000
#define MAX_MEMORY (256 * C3_MIB)
#define TIME_AFTER_WALKS_US ((gint64) 3 * G_USEC_PER_SEC / 2)
#define STEPS_PER_CLOCK_CHECK 16
/* Enough to explain an answer. Questions and writes are all kept, for approvals and leases. */
#define MAX_REFUSALS 64
#define MAX_ALLOWED_READS 1000

gboolean
c3_is_known (const char *text)
{
  return strchr (text, *C3_UNKNOWN) == NULL;
}

void
c3_shell_init (C3Shell *self, C3Policy *policy)
{
  *self = (C3Shell){
    .policy = policy,
    .view = c3_policy_get_view (policy),
    .arena = c3_arena_new (),
    .decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free),
    .walk_deadline = g_get_monotonic_time () + C3_WALK_BUDGET_US,
  };
}

void
c3_shell_clear (C3Shell *self)
{
  g_clear_pointer (&self->decisions, g_ptr_array_unref);
  g_clear_pointer (&self->amendments, g_ptr_array_unref);
  g_clear_pointer (&self->judged, g_hash_table_unref);
  g_clear_pointer (&self->guessed, g_hash_table_unref);
  g_clear_pointer (&self->marks, g_hash_table_unref);
  g_clear_pointer (&self->made, g_hash_table_unref);
  g_clear_pointer (&self->arena, c3_arena_free);
}

void
c3_shell_record (C3Shell *self, C3Decision *decision)
{
  const gboolean is_plain_read =
      decision->verdict == C3_VERDICT_ALLOW && decision->op == C3_OP_READ && decision->lifted == NULL;
  if (self->is_stopped || (is_plain_read && ++self->n_allowed_reads > MAX_ALLOWED_READS))
    {
      c3_decision_free (decision);
      return;
    }
  g_ptr_array_add (self->decisions, decision);
  self->is_stopped = decision->verdict == C3_VERDICT_DENY && ++self->n_refusals >= MAX_REFUSALS;
}

void
c3_shell_prefer (C3Shell *self, guint first, C3Alternative wanted)
{
  for (guint i = first; self->n_refusals > 0 && i < self->decisions->len; i++)
    c3_decision_prefer (self->decisions->pdata[i], wanted);
}

void
c3_shell_exceed (C3Shell *self, const char *excess)
{
  c3_shell_record (self, c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_INPUT,
                                                  "c3 refuses a command that %s. Split it into simpler ones.",
                                                  excess));
  self->is_stopped = TRUE;
}

void
c3_shell_exceed_nesting (C3Shell *self)
{
  c3_shell_exceed (self, "is nested deeper than the limit of " G_STRINGIFY (C3_MAX_NESTING));
}

void
c3_shell_ask (C3Shell *self, const char *reason)
{
  if (self->question != reason)
    c3_shell_record (self, c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                                                    "The user must approve this command: c3 cannot tell "
                                                    "which files it uses, as %s. Simplify it if you can.",
                                                    reason));
  self->question = reason;
}

const char *
c3_shell_give_up (C3Shell *self, const char *limit)
{
  self->limit = limit;
  return C3_UNKNOWN;
}

void
c3_shell_rely_on (C3Shell *self, const char *text)
{
  if (self->limit != NULL && !c3_is_known (text))
    c3_shell_ask (self, self->limit);
}

void
c3_shell_note_text (C3Shell *self, const char *text)
{
  self->spells_unknown |= !c3_is_known (text);
}

const char *
c3_shell_append_escape (C3Shell *self, GString *out, const char *at)
{
  at = c3_append_escape (out, at);
  c3_shell_note_text (self, out->str + out->len - 1);
  return at;
}

gboolean
c3_shell_step (C3Shell *self)
{
  if (self->is_stopped)
    return FALSE;
  if (++self->n_steps > MAX_STEPS)
    c3_shell_exceed (self, "takes more than the limit of 1,000,000 steps to follow");
  else if (c3_arena_get_size (self->arena) > MAX_MEMORY)
    c3_shell_exceed (self, "expands past the limit of 256 MiB");
  else if (self->n_steps % STEPS_PER_CLOCK_CHECK == 0
           && g_get_monotonic_time () > self->walk_deadline + TIME_AFTER_WALKS_US)
    {
      /* What takes this long is a large tree, which asks. */
      c3_shell_record (
          self, c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                                         "The user must approve this command: c3 could not follow all of it "
                                         "within the limit of 3.5 seconds. Name fewer files if you can."));
      self->is_stopped = TRUE;
    }
  return !self->is_stopped;
}

gboolean
c3_shell_has_room (C3Shell *self, const GString *text)
{
  if (text->len > C3_MAX_VALUE_LENGTH && !self->is_stopped)
    c3_shell_exceed (self, "builds a value longer than the limit of 16 MiB");
  return !self->is_stopped;
}

void
c3_fields_add (C3Shell *shell, C3Fields *self, const char *text, const C3Word *origin)
{
  if (self->n >= self->capacity)
    {
      if (self->n > 0 && !c3_shell_step (shell))
        return;
      self->capacity = MAX (4, 2 * self->n);
      C3Field *items = c3_arena_alloc (shell->arena, self->capacity * sizeof (C3Field));
      self->items = self->n > 0 ? memcpy (items, self->items, self->n * sizeof (C3Field)) : items;
    }
  self->items[self->n++] = (C3Field){ text, origin };
}

void
c3_fields_add_all (C3Shell *shell, C3Fields *self, C3Fields more)
{
  for (guint i = 0; i < more.n; i++)
    c3_fields_add (shell, self, more.items[i].text, more.items[i].origin);
}

C3Fields
c3_fields_single (C3Shell *shell, const char *text)
{
  C3Field *field = C3_ARENA_NEW (shell->arena, C3Field);
  field->text = text;
  return (C3Fields){ field, 1 };
}

C3Fields
c3_fields_from (C3Fields self, guint first)
{
  return first < self.n ? (C3Fields){ self.items + first, self.n - first } : (C3Fields){ 0 };
}

C3Fields
c3_fields_split (C3Shell *shell, const char *text, const char *separators)
{
  C3Fields fields = { 0 };
  while (*(text += strspn (text, separators)) != '\0' && !shell->is_stopped)
    {
      const gsize length = strcspn (text, separators);
      c3_fields_add (shell, &fields, c3_arena_copy (shell->arena, text, length), NULL);
      text += length;
    }
  return fields;
}

const char *
c3_fields_join (C3Shell *shell, C3Fields self, const char *separator)
{
  if (self.n == 1)
    return self.items[0].text;
  GString *text = g_string_new (NULL);
  for (guint i = 0; i < self.n && c3_shell_has_room (shell, text); i++)
    g_string_append (g_string_append (text, i > 0 ? separator : ""), self.items[i].text);
  return c3_arena_take (shell->arena, g_string_free (text, FALSE));
}

C3Truth
c3_truth (gboolean value)
{
  return value ? C3_TRUTH_TRUE : C3_TRUTH_FALSE;
}

C3Truth
c3_truth_not (C3Truth self)
{
  return self == C3_TRUTH_UNKNOWN ? self : c3_truth (self == C3_TRUTH_FALSE);
}

C3Truth
c3_truth_and (C3Truth a, C3Truth b)
{
  return a == C3_TRUTH_FALSE || b == C3_TRUTH_FALSE ? C3_TRUTH_FALSE : a == b ? a : C3_TRUTH_UNKNOWN;
}

C3Truth
c3_truth_or (C3Truth a, C3Truth b)
{
  return c3_truth_not (c3_truth_and (c3_truth_not (a), c3_truth_not (b)));
}

/* A binary trie on the key's hash. A change copies one path of it, and shares the rest. */
typedef struct C3Bindings
{
  const struct C3Bindings *branches[2];
  const char *key;
  const C3Binding *binding;
} C3Bindings;

const C3Binding *
c3_state_peek (const C3ShellState *self, const char *key)
{
  guint hash = g_str_hash (key);
  for (const C3Bindings *node = self->bindings; node != NULL; node = node->branches[hash & 1], hash >>= 1)
    if (strcmp (node->key, key) == 0)
      return node->binding;
  return NULL;
}

const C3Binding *
c3_state_find (const C3ShellState *self, const char *key)
{
  const C3Binding *binding = c3_state_peek (self, key);
  if (binding != NULL && binding->n_alternatives > 0)
    binding = c3_picks_get (self->place.shell->picks, key, binding);
  if (binding != NULL && binding->limit != NULL)
    c3_shell_give_up (self->place.shell, binding->limit);
  return binding;
}

const char *
c3_state_get (const C3ShellState *self, const char *key)
{
  const C3Binding *binding = c3_state_find (self, key);
  return binding != NULL && binding->values.n > 0 ? binding->values.items[0].text : NULL;
}

void
c3_state_bind (C3ShellState *self, const char *key, const C3Binding *binding)
{
  const C3Bindings **link = &self->bindings;
  for (guint hash = g_str_hash (key);; hash >>= 1)
    {
      C3Bindings *copy = C3_ARENA_NEW (self->place.shell->arena, C3Bindings);
      *copy = *link != NULL ? **link : (C3Bindings){ .key = key };
      *link = copy;
      if (strcmp (copy->key, key) == 0)
        {
          copy->binding = binding;
          return;
        }
      link = &copy->branches[hash & 1];
    }
}

void
c3_state_set_all (C3ShellState *self, const char *key, C3Fields values)
{
  C3Binding *binding = C3_ARENA_NEW (self->place.shell->arena, C3Binding);
  binding->values = c3_fields_from (values, 0);
  for (guint i = 0; self->place.shell->limit != NULL && i < values.n; i++)
    binding->limit = c3_is_known (values.items[i].text) ? binding->limit : self->place.shell->limit;
  c3_state_bind (self, key, binding);
}

void
c3_state_set (C3ShellState *self, const char *key, const char *value)
{
  const C3Binding *old = c3_state_peek (self, key);
  if (old == NULL || old->values.n != 1 || strcmp (old->values.items[0].text, value) != 0
      || (old->limit != self->place.shell->limit && !c3_is_known (value)))
    c3_state_set_all (self, key, c3_fields_single (self->place.shell, value));
}

void
c3_state_mark_list (C3ShellState *self, const char *key)
{
  C3Binding *binding = C3_ARENA_NEW (self->place.shell->arena, C3Binding);
  *binding = *c3_state_peek (self, key);
  binding->is_list = TRUE;
  c3_state_bind (self, key, binding);
}

const char *
c3_state_export (C3ShellState *self, const char *name)
{
  const char *key = c3_arena_concat (self->place.shell->arena, C3_KEY_EXPORTED, name, "");
  c3_state_set (self, key, "");
  return key;
}

gboolean
c3_state_passes_on (const C3ShellState *self, const char *name)
{
  if (c3_state_find (self, name) == NULL)
    return FALSE;
  g_autofree char *key = g_strconcat (C3_KEY_EXPORTED, name, NULL);
  return g_getenv (name) != NULL || c3_state_peek (self, key) != NULL
         || c3_state_has_option (self, "allexport");
}

gboolean
c3_state_has_option (const C3ShellState *self, const char *name)
{
  g_autofree char *key = g_strconcat (C3_KEY_OPTION, name, NULL);
  return g_strcmp0 (c3_state_get (self, key), "on") == 0;
}

/* One state's keys against @other. When reversed, only those that it lacks are left to visit. */
typedef struct
{
  const C3ShellState *other;
  gboolean is_reversed;
  C3Difference *visit;
  gpointer data;
} Comparison;

static void
compare_nodes (const Comparison *self, const C3Bindings *own, const C3Bindings *counterpart)
{
  if (own == NULL || own == counterpart)
    return;
  const C3Binding *other = counterpart != NULL && counterpart->key == own->key
                               ? counterpart->binding
                               : c3_state_peek (self->other, own->key);
  if (own->binding != NULL && !self->is_reversed && other != own->binding)
    self->visit (own->key, own->binding, other, self->data);
  else if (own->binding != NULL && self->is_reversed && other == NULL)
    self->visit (own->key, NULL, own->binding, self->data);
  for (gsize i = 0; i < G_N_ELEMENTS (own->branches); i++)
    compare_nodes (self, own->branches[i], counterpart != NULL ? counterpart->branches[i] : NULL);
}

void
c3_state_compare (const C3ShellState *self, const C3ShellState *other, C3Difference *visit, gpointer data)
{
  compare_nodes (&(Comparison){ other, FALSE, visit, data }, self->bindings, other->bindings);
  compare_nodes (&(Comparison){ self, TRUE, visit, data }, other->bindings, self->bindings);
}
