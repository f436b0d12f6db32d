/* What the languages do with lists and tables. */
#include "shell/inline/library.h"

/* Whether @item, or the first of its items, only stands for names that a folder may come to hold. */
static gboolean
is_stand_in (const C3Value *item)
{
  item = item->kind == C3_VALUE_LIST && item->n > 0 ? item->items[0] : item;
  return item->kind == C3_VALUE_UNKNOWN
         || (item->kind == C3_VALUE_TEXT && item->is_listed && !c3_is_known (item->text));
}

C3Value *
c3_code_append (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  C3Value *list = argument (self, 0);
  if (list->kind == C3_VALUE_TABLE)
    c3_code_update (machine, list, self->keywords != NULL ? self->keywords : argument (self, 1));
  if (list->kind != C3_VALUE_LIST)
    return NULL;
  for (guint i = 1; i < self->arguments->n; i++)
    {
      C3Value *item =
          machine->is_unsure && argument (self, i)->is_listed ? machine->unknown : argument (self, i);
      /* Taken out again, it would lead to another, and the loop would never get to the real names. */
      if (list->is_queue && *self->detail != 'a' && is_stand_in (item))
        list->is_vague = TRUE;
      else if (*self->detail == 'a')
        c3_value_extend (machine->shell, list, item);
      else
        c3_value_append (machine->shell, list, item);
    }
  return list;
}

C3Value *
c3_code_remove (const C3Invocation *self)
{
  C3Value *list = argument (self, 0);
  if (list->kind != C3_VALUE_LIST)
    return NULL;
  guint n_kept = 0;
  for (guint i = 0; i < list->n; i++)
    if (c3_value_equals (list->items[i], argument (self, 1)) != C3_TRUTH_TRUE)
      list->items[n_kept++] = list->items[i];
  list->n = n_kept;
  return self->machine->unknown;
}

/* Perl's shift takes from a function's arguments, or else from the program's. */
C3Value *
c3_code_take (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const C3Cell *own = c3_code_find_variable (machine, "@_");
  C3Value *list = self->arguments->n > 0 ? argument (self, 0)
                  : own != NULL          ? own->value
                                         : c3_code_resolve (machine, NULL, "ARGV");
  if (list->kind != C3_VALUE_LIST || list->n == 0 || machine->is_cut_short)
    return list->kind == C3_VALUE_TEXT ? list : machine->unknown;
  for (guint i = 0; machine->is_past_rounds && i < list->n; i++)
    if (list->items[i]->kind > C3_VALUE_TEXT || c3_value_is_known_text (list->items[i]))
      return c3_value_new_given_up (machine->shell,
                                    "a loop in its code has more iterations than the limit of 256");
  const gboolean takes_last = *self->detail == 'l' && self->arguments->n < 2;
  C3Value *item = takes_last ? list->items[list->n - 1] : *list->items++;
  list->n--;
  list->capacity -= !takes_last;
  list->is_queue = TRUE;
  machine->n_taken++;
  machine->n_listed_taken += item->is_listed && !is_stand_in (item);
  return item;
}

C3Value *
c3_code_get (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  C3Value *owner = argument (self, 0);
  if (owner->kind != C3_VALUE_LIST && owner->kind != C3_VALUE_TABLE)
    return NULL;
  C3Value *found =
      c3_code_get_item (machine, owner,
                        self->detail != NULL ? c3_value_new (machine->shell, C3_VALUE_NUMBER, self->detail)
                                             : argument (self, 1));
  return found->kind != C3_VALUE_UNKNOWN
             ? found
             : c3_value_new_choice (machine->shell, found, argument (self, self->detail != NULL ? 1 : 2));
}

/* getattr(MODULE, NAME), and promisify(FUNCTION), which changes nothing that matters here. */
C3Value *
c3_code_get_attribute (const C3Invocation *self)
{
  return self->arguments->n > 1 ? c3_code_get_item (self->machine, argument (self, 0), argument (self, 1))
                                : argument (self, 0);
}

C3Value *
c3_code_make_table (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  C3Value *source = argument (self, 0);
  /* A Map is gone through by its pairs. */
  if (source->kind == C3_VALUE_TABLE || (source->kind == C3_VALUE_LIST && *self->name == 'M'))
    return source;
  C3Value *table = self->keywords != NULL ? self->keywords : new_table (machine, NULL);
  if (self->arguments->n > 0 || *self->name == 'M')
    c3_code_update (machine, table, machine->unknown);
  for (guint i = 0; source->kind == C3_VALUE_LIST && i < source->n; i++)
    if (source->items[i]->kind == C3_VALUE_LIST && source->items[i]->n == 2)
      c3_code_set (machine, table, c3_value_text (source->items[i]->items[0]), source->items[i]->items[1]);
  return table;
}

/* argparse gives its defaults, unless the command line has something to say. */
C3Value *
c3_code_parse_options (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  if (machine->options == NULL)
    machine->options = new_table (machine, NULL);
  C3Value *fallback = c3_code_option (self, "default");
  const char *flag = c3_value_text (argument (self, self->arguments->n - 1));
  if (fallback != NULL && c3_call_list (machine->call, C3_ROLE_PATH).n == 0)
    c3_code_set (machine, machine->options,
                 g_strdelimit (c3_arena_dup (machine->shell->arena, flag + strspn (flag, "-")), "-", '_'),
                 fallback);
  return machine->options;
}

/* The order is not followed. */
C3Value *
c3_code_pass_on (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  C3Value *first = argument (self, 0);
  if (first->is_walk || (self->is_method && first->kind != C3_VALUE_LIST && strcmp (self->name, "keys") != 0))
    return first;
  C3Value *list = new_list (machine, NULL, NULL);
  if (speaks (machine, C3_PERL) ? first->kind != C3_VALUE_TABLE
                                : *self->name == 'i' && first->kind == C3_VALUE_TEXT)
    first = self->arguments;
  if (self->arguments->n > 0)
    c3_value_extend (machine->shell, list, first);
  return list;
}

C3Value *
c3_code_pair (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const C3Value *first = argument (self, 0);
  const C3Value *other = argument (self, 1);
  if (first->kind != C3_VALUE_LIST && first->kind != C3_VALUE_TABLE)
    return NULL;
  C3Value *list = new_list (machine, NULL, NULL);
  for (guint i = 0; i < first->n && c3_shell_step (machine->shell); i++)
    {
      C3Value *item = first->items[i];
      const C3Cell *cell = *self->detail != 'e' ? c3_value_find (first, c3_value_text (item)) : NULL;
      C3Value *partner = other->kind == C3_VALUE_LIST && i < other->n ? other->items[i] : machine->unknown;
      c3_value_append (machine->shell, list,
                       *self->detail == 'v'   ? cell != NULL ? cell->value : item
                       : *self->detail == 'z' ? new_list (machine, item, partner)
                       : cell != NULL         ? new_list (machine, item, cell->value)
                                              : new_list (machine, machine->unknown, item));
    }
  return list;
}

typedef struct
{
  const char *kind;
  C3Value *function; /* May be NULL. */
  const C3Value *source;
  C3Value *results;
  C3Truth any;
  C3Truth all;
} Mapping;

static C3Value *
apply (C3Machine *self, const Mapping *mapping, C3Value *item)
{
  if (mapping->function == NULL)
    return item;
  if (mapping->function->kind == C3_VALUE_REGEX)
    return c3_code_invoke (
        (C3Invocation){ self, NULL, "=~", FALSE, new_list (self, item, mapping->function) });
  const C3Cell *cell = c3_value_find (mapping->source, c3_value_text (item));
  C3Value *arguments = new_list (self, item, cell != NULL ? cell->value : NULL);
  /* A Ruby block unpacks a list. */
  const C3Code *parameters =
      mapping->function->kind == C3_VALUE_FUNCTION ? mapping->function->function->first : NULL;
  if (speaks (self, C3_RUBY) && item->kind == C3_VALUE_LIST && parameters != NULL && parameters->first != NULL
      && parameters->first->next != NULL)
    arguments = item;
  return c3_code_call (self, mapping->function, arguments, NULL, NULL);
}

static gboolean
map_item (C3Machine *self, C3Value *item, gpointer data)
{
  Mapping *mapping = data;
  C3Value *result = apply (self, mapping, item);
  const gboolean maps = c3_is_one_of (mapping->kind, "map flat");
  C3Truth truth = maps ? C3_TRUTH_TRUE : c3_code_test (self, result);
  truth = *mapping->kind == 'r' ? c3_truth_not (truth) : truth;
  mapping->any = c3_truth_or (mapping->any, truth);
  mapping->all = c3_truth_and (mapping->all, truth);
  mapping->results->is_vague |= truth == C3_TRUTH_UNKNOWN;
  result = maps ? result : item;
  if (self->is_unsure && result->is_listed && !(maps && result->kind == C3_VALUE_LIST))
    result = self->unknown;
  if (maps && *mapping->kind == 'f' && result->kind == C3_VALUE_LIST)
    c3_value_extend (self->shell, mapping->results, result);
  else if (truth != C3_TRUTH_FALSE)
    c3_value_append (self->shell, mapping->results, result);
  return TRUE;
}

C3Value *
c3_code_map (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const gboolean list_leads =
      self->is_method || self->arguments->n == 1 || argument (self, 0)->kind == C3_VALUE_LIST;
  C3Value *source = argument (self, !list_leads);
  if (speaks (machine, C3_PERL) && self->arguments->n > 0)
    source = c3_value_new_tail (machine->shell, self->arguments);
  if (source->kind == C3_VALUE_TEXT)
    return NULL;
  Mapping mapping = { self->detail,   self->arguments->n > 1 ? argument (self, list_leads) : NULL,
                      source,         new_list (machine, NULL, NULL),
                      C3_TRUTH_FALSE, C3_TRUTH_TRUE };
  c3_code_each (machine, source, map_item, &mapping);
  if (strcmp (self->detail, "find") == 0)
    return c3_code_get_item (machine, mapping.results, c3_value_new (machine->shell, C3_VALUE_NUMBER, "0"));
  if (!c3_is_one_of (self->detail, "any every"))
    return mapping.results;
  const C3Truth truth = *self->detail == 'a' ? mapping.any : mapping.all;
  return truth != C3_TRUTH_UNKNOWN && !source->is_vague ? c3_value_new_truth (machine->shell, truth) : NULL;
}
