#include "shell/programs/find.h"

#include "shell/eval/regex.h"

#include <stdlib.h>
#include <string.h>

static const char *
peek (const Find *self)
{
  return self->words.n > 0 ? self->words.items[0].text : "";
}

static const char *
take (Find *self)
{
  const char *word = peek (self);
  self->words = c3_fields_from (self->words, 1);
  return word;
}

static Term *
new_term (const Find *self, TermKind kind)
{
  Term *term = C3_ARENA_NEW (self->call->shell->arena, Term);
  term->kind = kind;
  return term;
}

static void
parse_command (Find *self, Term *term)
{
  term->command = self->words;
  term->command.n = 0;
  for (const char *previous = ""; self->words.n > 0; term->command.n++)
    {
      const char *word = take (self);
      term->value = word;
      if (strcmp (word, ";") == 0 || (strcmp (word, "+") == 0 && strcmp (previous, "{}") == 0))
        break;
      previous = word;
    }
}

/* A pattern counts for each name that its known part fits. If that part is mere punctuation, as in "*.$X",
 * the pattern stands for an unknown name, and c3 does not take that to be a protected one. */
static void
guess_at_value (Find *self, Term *term)
{
  C3Shell *shell = self->call->shell;
  gboolean is_vague = term->kind <= TERM_REGEX && !shell->spells_unknown;
  for (const char *at = term->value; *at != '\0'; at++)
    is_vague &= g_ascii_ispunct (*at) || *at == *C3_UNKNOWN;
  self->has_unknown_name |= is_vague;
  term->kind = is_vague                                                    ? TERM_FALSE
               : term->kind <= TERM_PATH || term->kind == TERM_LINKED_NAME ? term->kind
                                                                           : TERM_UNKNOWN;
  term->is_guess = TRUE;
  term->value = g_strdelimit (c3_arena_dup (shell->arena, term->value), C3_UNKNOWN, '*');
}

static Term *
parse_primary (Find *self, const char *word)
{
  static const struct
  {
    const char *names;
    TermKind kind;
    guint n_values;
  } primaries[] = {
    { "-name -iname", TERM_NAME, 1 },
    { "-path -ipath -wholename -iwholename", TERM_PATH, 1 },
    { "-regex -iregex", TERM_REGEX, 1 },
    { "-type", TERM_TYPE, 1 },
    { "-xtype", TERM_LINKED_TYPE, 1 },
    { "-lname -ilname", TERM_LINKED_NAME, 1 },
    { "-mindepth", TERM_MIN_DEPTH, 1 },
    { "-maxdepth", TERM_MAX_DEPTH, 1 },
    { "-true -depth -xdev -mount -follow -daystart -noleaf -quit -warn -nowarn -ignore_readdir_race",
      TERM_TRUE },
    { "-regextype", TERM_TRUE, 1 },
    { "-false", TERM_FALSE },
    { "-prune", TERM_PRUNE },
    { "-print -print0", TERM_PRINT },
    { "-ls", TERM_PRINT_OTHER },
    { "-printf", TERM_PRINT_OTHER, 1 },
    { "-fprint -fprint0 -fls", TERM_WRITE, 1 },
    { "-fprintf", TERM_WRITE, 2 },
    { "-delete", TERM_DELETE },
    { "-exec -execdir -ok -okdir", TERM_EXEC },
  };
  Term *term = new_term (self, TERM_UNKNOWN);
  term->name = word;
  term->before = self->call->argv.items[self->call->argv.n - self->words.n - 2].origin;
  guint n_values =
      strchr ("-()!", *peek (self)) == NULL || g_ascii_isdigit (peek (self)[*peek (self) != '\0']);
  for (gsize i = 0; i < G_N_ELEMENTS (primaries); i++)
    if (c3_is_one_of (word, primaries[i].names))
      {
        term->kind = primaries[i].kind;
        n_values = primaries[i].n_values;
      }
  term->test = c3_find_get_metadata_test (word);
  if (term->test != NULL)
    {
      term->kind = TERM_METADATA;
      n_values = term->test->n_values;
    }
  term->value = n_values > 0 ? take (self) : "";
  if (n_values > 1)
    take (self);

  if (term->kind >= TERM_NAME && term->kind <= TERM_METADATA && !c3_is_known (term->value))
    guess_at_value (self, term);
  else if (term->test != NULL && term->test->prepare != NULL)
    term->test->prepare (self, term);
  else if (term->kind == TERM_EXEC)
    parse_command (self, term);
  else if ((term->kind == TERM_MIN_DEPTH || term->kind == TERM_MAX_DEPTH) && c3_is_known (term->value))
    *(term->kind == TERM_MIN_DEPTH ? &self->min_depth : &self->max_depth) =
        (guint) strtoul (term->value, NULL, 10);
  else if (strcmp (word, "-printf") == 0)
    term->kind = TERM_PRINT;
  else if (term->kind == TERM_REGEX)
    {
      const gboolean is_basic = strstr (term->value, "\\(") != NULL || strstr (term->value, "\\|") != NULL;
      g_autofree char *whole = g_strdup_printf (is_basic ? "^\\(%s\\)$" : "^(%s)$", term->value);
      term->regex = c3_regex_new (whole, is_basic, word[1] == 'i');
      if (term->regex != NULL)
        c3_arena_own (self->call->shell->arena, term->regex, (GDestroyNotify) g_regex_unref);
    }
  self->follows_links |= strcmp (word, "-follow") == 0;
  self->counts_from_midnight |= strcmp (word, "-daystart") == 0;
  if (term->kind >= TERM_PRINT)
    {
      term->next_action = self->actions;
      self->actions = term;
    }
  return term;
}

static Term *parse_alternatives (Find *self);

static Term *
parse_term (Find *self)
{
  gboolean is_negated = FALSE;
  while (c3_is_one_of (peek (self), "! -not -a -and"))
    is_negated ^= !g_str_has_prefix (take (self), "-a");
  const char *word = take (self);
  Term *term = strcmp (word, "(") == 0 ? parse_alternatives (self) : parse_primary (self, word);
  if (strcmp (word, "(") == 0)
    take (self);
  if (!is_negated)
    return term;
  Term *negation = new_term (self, TERM_NOT);
  negation->children = term;
  return negation;
}

static Term *
parse_alternatives (Find *self)
{
  Term *any = new_term (self, TERM_ANY);
  if (++self->depth > C3_MAX_NESTING)
    {
      c3_shell_exceed_nesting (self->call->shell);
      self->words.n = 0;
    }
  for (Term **alternative = &any->children;; alternative = &(*alternative)->next, take (self))
    {
      *alternative = new_term (self, TERM_ALL);
      for (Term **term = &(*alternative)->children;
           self->words.n > 0 && !c3_is_one_of (peek (self), "-o -or , )");)
        term = &(*term = parse_term (self))->next;
      if (!c3_is_one_of (peek (self), "-o -or ,"))
        break;
    }
  self->depth--;
  return any;
}

void
c3_find_clear (Find *self)
{
  g_clear_pointer (&self->changes, g_hash_table_unref);
}

Find
c3_find_parse (const C3ProgramCall *call)
{
  Find self = { call, c3_fields_from (call->argv, 1), .max_depth = G_MAXUINT };
  while (c3_is_one_of (peek (&self), "-H -L -P -E"))
    {
      self.follows_tops |= c3_is_one_of (peek (&self), "-H -L");
      self.follows_links |= strcmp (take (&self), "-L") == 0;
    }
  while (self.words.n > 0 && *peek (&self) != '-' && !c3_is_one_of (peek (&self), "( !"))
    c3_fields_add (call->shell, &self.tops, take (&self), NULL);
  self.tops = c3_fields_or (call->shell, self.tops, ".");
  self.root = parse_alternatives (&self);
  if (self.actions == NULL)
    {
      Term *all = new_term (&self, TERM_ALL);
      all->children = self.root;
      self.root->next = self.actions = new_term (&self, TERM_PRINT);
      self.actions->before = call->argv.items[call->argv.n - 1].origin;
      self.root = all;
    }
  return self;
}
