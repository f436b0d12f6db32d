/* find's expression, held against each entry of the real tree. A test that is not understood may go either
 * way. */
#include "shell/programs/handlers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define SECONDS_PER_DAY 86400

typedef enum
{
  TERM_ANY, /* Of its children. */
  TERM_ALL,
  TERM_NOT,
  TERM_UNKNOWN,
  TERM_TRUE,
  TERM_FALSE,
  TERM_NAME,
  TERM_PATH,
  TERM_REGEX,
  TERM_TYPE,
  TERM_EMPTY,
  TERM_SIZE,
  TERM_AGE,
  TERM_NEWER,
  TERM_MIN_DEPTH,
  TERM_MAX_DEPTH,
  TERM_PRUNE,
  /* The actions. */
  TERM_PRINT,
  TERM_PRINT_OTHER,
  TERM_WRITE,
  TERM_DELETE,
  TERM_EXEC,
} TermKind;

typedef struct Term
{
  struct Term *next;
  struct Term *children;
  TermKind kind;
  const char *name;
  const char *value;
  GRegex *regex;
  C3Fields command;
  C3Fields hits; /* The paths that an action is taken on. */
  struct Term *next_action;
} Term;

typedef struct
{
  const C3Call *call;
  C3Fields words; /* Still to parse. */
  guint depth;
  Term *root;
  Term *actions;
  C3Fields tops;
  guint min_depth;
  guint max_depth;
  gboolean follows_links;

  const char *top;
  const C3Entry *entry;
  GString *path;
  gboolean prunes;
} Find;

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
    { "-empty", TERM_EMPTY },
    { "-size", TERM_SIZE, 1 },
    { "-mtime -mmin", TERM_AGE, 1 },
    { "-newer", TERM_NEWER, 1 },
    { "-mindepth", TERM_MIN_DEPTH, 1 },
    { "-maxdepth", TERM_MAX_DEPTH, 1 },
    { "-true -depth -xdev -mount -follow -daystart -noleaf -readable -quit", TERM_TRUE },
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
  guint n_values =
      strchr ("-()!", *peek (self)) == NULL || g_ascii_isdigit (peek (self)[*peek (self) != '\0']);
  for (gsize i = 0; i < G_N_ELEMENTS (primaries); i++)
    if (c3_is_one_of (word, primaries[i].names))
      {
        term->kind = primaries[i].kind;
        n_values = primaries[i].n_values;
      }
  term->value = n_values > 0 ? take (self) : "";
  if (n_values > 1)
    take (self);

  if (term->kind == TERM_EXEC)
    parse_command (self, term);
  else if (term->kind == TERM_MIN_DEPTH || term->kind == TERM_MAX_DEPTH)
    *(term->kind == TERM_MIN_DEPTH ? &self->min_depth : &self->max_depth) =
        (guint) strtoul (term->value, NULL, 10);
  else if (term->kind == TERM_PRINT_OTHER && c3_is_one_of (term->value, "%p\\n %p\\0"))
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

static Find
parse (const C3Call *call)
{
  Find self = { call, c3_fields_from (call->argv, 1), .max_depth = G_MAXUINT };
  while (c3_is_one_of (peek (&self), "-H -L -P -E"))
    self.follows_links |= strcmp (take (&self), "-L") == 0;
  while (self.words.n > 0 && *peek (&self) != '-' && !c3_is_one_of (peek (&self), "( !"))
    c3_fields_add (call->shell, &self.tops, take (&self), NULL);
  self.tops = self.tops.n > 0 ? self.tops : c3_fields_single (call->shell, ".");
  self.root = parse_alternatives (&self);
  if (self.actions == NULL)
    {
      Term *all = new_term (&self, TERM_ALL);
      all->children = self.root;
      self.root->next = self.actions = new_term (&self, TERM_PRINT);
      self.root = all;
    }
  return self;
}

/* +N, -N or N. */
static C3Truth
compare (const char *wanted, gint64 actual)
{
  const gint64 bound = ABS (g_ascii_strtoll (wanted, NULL, 10) % G_MAXINT64);
  return c3_truth (*wanted == '+' ? actual > bound : *wanted == '-' ? actual < bound : actual == bound);
}

static C3Truth
test_metadata (const Find *self, const Term *term)
{
  struct stat info;
  struct stat other;
  if (lstat (self->entry->path, &info) != 0)
    return C3_TRUTH_UNKNOWN;
  if (term->kind == TERM_AGE)
    return compare (term->value,
                    (time (NULL) - info.st_mtime) / (term->name[2] == 't' ? SECONDS_PER_DAY : 60));
  if (term->kind == TERM_NEWER)
    {
      g_autoptr (C3Names) names = c3_place_resolve (&self->call->place, term->value);
      if (names == NULL || stat (names->real, &other) != 0)
        return C3_TRUTH_UNKNOWN;
      return c3_truth (info.st_mtime != other.st_mtime ? info.st_mtime > other.st_mtime
                                                       : info.st_mtim.tv_nsec > other.st_mtim.tv_nsec);
    }
  if (term->kind == TERM_SIZE)
    {
      const char letter = term->value[strspn (term->value, "+-0123456789")];
      const gint64 unit = letter == 'c'   ? 1
                          : letter == 'k' ? 1 << 10
                          : letter == 'M' ? 1 << 20
                          : letter == 'G' ? 1 << 30
                                          : 512;
      return compare (term->value, (info.st_size + unit - 1) / unit);
    }
  g_autoptr (C3Listing) listing = S_ISDIR (info.st_mode) ? c3_listing_new (self->entry->path) : NULL;
  return c3_truth (listing != NULL ? listing->children->len == 0
                                   : S_ISREG (info.st_mode) && info.st_size == 0);
}

/* @is_certain tells whether find surely gets as far as this term. */
static C3Truth
evaluate (Find *self, Term *term, gboolean is_certain)
{
  const C3Entry *entry = self->entry;
  if (term->kind >= TERM_NAME && term->kind <= TERM_NEWER && !c3_is_known (term->value))
    return C3_TRUTH_UNKNOWN;
  switch (term->kind)
    {
    case TERM_ANY:
    case TERM_ALL:
      {
        const C3Truth neutral = c3_truth (term->kind == TERM_ALL);
        C3Truth result = neutral;
        for (Term *child = term->children; child != NULL && result != c3_truth_not (neutral);
             child = child->next)
          result = (term->kind == TERM_ALL ? c3_truth_and : c3_truth_or) (
              result, evaluate (self, child, is_certain && result == neutral));
        return result;
      }
    case TERM_NOT:
      return c3_truth_not (evaluate (self, term->children, is_certain));
    case TERM_UNKNOWN:
      return C3_TRUTH_UNKNOWN;
    case TERM_FALSE:
      return C3_TRUTH_FALSE;
    case TERM_NAME:
    case TERM_PATH:
      return c3_truth (fnmatch (term->value, term->kind == TERM_NAME ? entry->name : self->path->str,
                                term->name[1] == 'i' ? FNM_CASEFOLD : 0)
                       == 0);
    case TERM_REGEX:
      return term->regex != NULL ? c3_truth (g_regex_match (term->regex, self->path->str, 0, NULL))
                                 : C3_TRUTH_UNKNOWN;
    case TERM_TYPE:
      return c3_truth (strpbrk (term->value, entry->type == C3_FILE_REGULAR  ? "f"
                                             : entry->type == C3_FILE_FOLDER ? "d"
                                             : entry->type == C3_FILE_LINK   ? "l"
                                                                             : "bcps")
                       != NULL);
    case TERM_EMPTY:
    case TERM_SIZE:
    case TERM_AGE:
    case TERM_NEWER:
      return test_metadata (self, term);
    default:
      self->prunes |= term->kind == TERM_PRUNE && is_certain;
      if (term->kind == TERM_PRINT || term->kind >= TERM_DELETE)
        c3_fields_add (self->call->shell, &term->hits,
                       c3_arena_copy (self->call->shell->arena, self->path->str, self->path->len), NULL);
      return term->kind == TERM_EXEC && *term->value == ';' ? C3_TRUTH_UNKNOWN : C3_TRUTH_TRUE;
    }
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  Find *self = data;
  g_string_assign (self->path, self->top);
  if (entry->depth > 0)
    g_string_append (g_str_has_suffix (self->top, "/") ? self->path : g_string_append_c (self->path, '/'),
                     entry->relative);
  self->entry = entry;
  self->prunes = entry->depth >= self->max_depth;
  if (entry->depth >= self->min_depth)
    evaluate (self, self->root, TRUE);
  self->entry = NULL;
  return self->call->shell->is_stopped ? C3_WALK_STOP : self->prunes ? C3_WALK_PRUNE : C3_WALK_CONTINUE;
}

/* Returns FALSE if some of the tree cannot be known. */
static gboolean
walk (Find *self)
{
  g_autoptr (GString) path = g_string_new (NULL);
  self->path = path;
  const C3ShellPlace *place = &self->call->place;
  gboolean is_whole = TRUE;
  for (guint i = 0; i < self->tops.n; i++)
    {
      self->top = self->tops.items[i].text;
      g_autoptr (C3Names) names = c3_place_resolve (place, self->top);
      is_whole &= names != NULL && names->type != C3_FILE_MISSING;
      if (names == NULL || names->type == C3_FILE_MISSING)
        continue;
      g_autofree char *name = g_path_get_basename (self->top);
      const C3Entry top = { names->real, "", name, 0, self->follows_links ? names->type : names->entry_type };
      if (visit (&top, self) == C3_WALK_CONTINUE && top.type == C3_FILE_FOLDER
          && !c3_place_walk (place, names->real,
                             (C3Walk){ .visit = visit, .data = self, .follow_links = self->follows_links }))
        {
          for (Term *action = self->actions; action != NULL; action = action->next_action)
            action->hits.n = 0;
          return FALSE;
        }
    }
  return is_whole;
}

static void
execute (C3Call *call, const Term *action)
{
  const C3ShellPlace place = call->place;
  const gboolean enters = g_str_has_suffix (action->name, "dir");
  const C3Fields hits = action->hits.n > 0 ? action->hits : c3_fields_single (call->shell, C3_UNKNOWN);
  if (*action->value == '+' && !enters)
    {
      C3Fields argv = c3_fields_from (action->command, 0);
      argv.n -= argv.n > 0;
      c3_fields_add_all (call->shell, &argv, hits);
      c3_call_run (call, argv);
      return;
    }
  for (guint i = 0; i < hits.n && c3_shell_step (call->shell); i++)
    {
      const char *path = hits.items[i].text;
      if (enters)
        {
          g_autofree char *folder = g_path_get_dirname (path);
          call->place = c3_place_enter (&place, folder);
          path = c3_arena_concat (call->shell->arena, "./", c3_last_name (path), "");
        }
      c3_call_run_replacing (call, action->command, "{}", path);
    }
  call->place = place;
}

void
c3_follow_find (C3Call *call)
{
  Find self = parse (call);
  gboolean has_walked = FALSE;
  call->io.input = NULL;
  for (const Term *action = self.actions; action != NULL; action = action->next_action)
    {
      if (action->kind >= TERM_DELETE && !has_walked)
        walk (&self);
      has_walked |= action->kind >= TERM_DELETE;
      if (action->kind == TERM_WRITE)
        c3_place_touch (&call->place, action->value, C3_OP_WRITE);
      else if (action->kind == TERM_EXEC)
        execute (call, action);
      for (guint i = 0; action->kind == TERM_DELETE && i < action->hits.n; i++)
        c3_place_touch (&call->place, action->hits.items[i].text, C3_OP_DELETE);
    }
}

void
c3_print_find (const C3Call *call, GString *out)
{
  Find self = parse (call);
  gboolean is_known = walk (&self);
  for (const Term *action = self.actions; action != NULL; action = action->next_action)
    if (action->kind == TERM_PRINT)
      c3_append_lines (out, action->hits);
    else
      is_known &= action->kind != TERM_PRINT_OTHER;
  g_string_append (out, is_known ? "" : C3_UNKNOWN "\n");
}
