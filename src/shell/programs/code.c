/* The statements of inline code, and where an interpreter takes its code from. */
#include "shell/programs/handlers.h"
#include "shell/programs/skimmer.h"

#define MAX_NESTED_CALLS 3

static void
read_loop (C3Skimmer *self)
{
  self->n_loops++;
  const gboolean is_bracketed = accept (self, C3_TOKEN_SYMBOL, "(");
  accept (self, C3_TOKEN_NAME, "const let var my");
  const char *names[C3_MAX_CODE_ARGUMENTS];
  guint n_names = 0;
  const gboolean is_by_name = is_at (self, C3_TOKEN_SYMBOL, "{");
  accept (self, C3_TOKEN_SYMBOL, "[ {");
  do
    names[n_names++] = accept_name (self);
  while (n_names < G_N_ELEMENTS (names) && accept (self, C3_TOKEN_SYMBOL, ","));
  const gboolean unpacks = accept (self, C3_TOKEN_SYMBOL, "] }") || n_names > 1;
  if (accept (self, C3_TOKEN_NAME, "in of") || is_at (self, C3_TOKEN_SYMBOL, "("))
    {
      const C3Value values = c3_skim_expression (self);
      const C3Value element = c3_code_element (values);
      for (guint i = 0; i < n_names; i++)
        {
          const char *key = is_by_name && names[i] != NULL ? names[i] : c3_code_position (i);
          assign (self, names[i], unpacks ? c3_code_look_up (self->call->shell, element, key) : element);
        }
      /* for FOLDER, _, NAMES in os.walk(...) */
      if (values.folder != NULL)
        {
          assign (self, names[0], text_value (self, values.folder));
          assign (self, names[n_names - 1], element);
        }
    }
  while (is_bracketed && !ends_list (self, TRUE))
    c3_skim_statement (self);
  if (is_bracketed)
    accept (self, C3_TOKEN_SYMBOL, ")");
}

/* A list in brackets, or an arrow function's one name. Only literal defaults are read. */
static C3Function
read_parameters (C3Skimmer *self)
{
  C3Function function = { 0 };
  const gboolean is_bracketed = accept (self, C3_TOKEN_SYMBOL, "(");
  do
    {
      skip_line_ends (self);
      const char *name = function.n_parameters < C3_MAX_CODE_ARGUMENTS ? accept_name (self) : NULL;
      if (name == NULL)
        break;
      function.parameters[function.n_parameters++] = name;
      if (is_bracketed && accept (self, C3_TOKEN_SYMBOL, ":"))
        accept_name (self);
      if (!is_bracketed || !accept (self, C3_TOKEN_SYMBOL, "="))
        continue;
      if (self->tokens.token.kind == C3_TOKEN_STRING)
        c3_code_add_member (self->call->shell, &function.defaults, name,
                            text_value (self, self->tokens.token.text));
      advance (self);
    }
  while (is_bracketed && accept (self, C3_TOKEN_SYMBOL, ","));
  return function;
}

/* Moves to the end of the body. */
static void
run_function (C3Skimmer *self, const C3Function *function, const C3Invocation *invocation)
{
  C3Shell *shell = self->call->shell;
  const C3Value *hidden[C3_MAX_CODE_ARGUMENTS] = { 0 };
  for (guint i = 0; i < function->n_parameters; i++)
    {
      const char *name = function->parameters[i];
      hidden[i] = g_hash_table_lookup (self->variables, name);
      assign (self, name,
              i < invocation->n_arguments ? invocation->arguments[i]
                                          : c3_code_look_up (shell, invocation->keywords, name));
    }
  self->tokens = function->body;
  if (function->end != NULL)
    c3_skim_until (self, function->end);
  else
    c3_skim_statement (self);
  for (guint i = 0; i < function->n_parameters; i++)
    assign (self, function->parameters[i], hidden[i] != NULL ? *hidden[i] : (C3Value){ 0 });
}

void
c3_skim_call (C3Skimmer *self, const C3Function *function, const C3Invocation *invocation)
{
  gboolean has_news = invocation->keywords.members != NULL;
  for (guint i = 0; i < invocation->n_arguments; i++)
    has_news |= invocation->arguments[i].texts.n > 0;
  C3Skimmer inner = *self;
  inner.is_testing = FALSE;
  if (has_news && ++inner.n_calls <= MAX_NESTED_CALLS)
    run_function (&inner, function, invocation);
}

/* At the body, which is skimmed with the defaults. Outside JavaScript it is taken to end at the next line
 * that is not indented. */
static void
define (C3Skimmer *self, const char *name, C3Function function)
{
  C3Shell *shell = self->call->shell;
  function.body = self->tokens;
  if (speaks (self, C3_DIALECT_JAVASCRIPT))
    run_function (self, &function, &(C3Invocation){ .keywords = function.defaults });
  else
    {
      const char *end = self->tokens.at + strcspn (self->tokens.at, "\n");
      while (*end != '\0' && (end[1] == ' ' || end[1] == '\t' || end[1] == '\n'))
        end += 1 + strcspn (end + 1, "\n");
      function.end = end;
      for (guint i = 0; i < function.n_parameters; i++)
        assign (self, function.parameters[i],
                c3_code_look_up (shell, function.defaults, function.parameters[i]));
    }
  if (name != NULL && function.n_parameters > 0)
    g_hash_table_insert (self->functions, (gpointer) name,
                         memcpy (C3_ARENA_NEW (shell->arena, C3Function), &function, sizeof function));
}

static void
read_definition (C3Skimmer *self, const char *name)
{
  if (!is_at (self, C3_TOKEN_SYMBOL, "("))
    return;
  C3Skimmer ahead = *self;
  const C3Function function = read_parameters (&ahead);
  c3_skim_brackets (self, &(C3Invocation){ 0 });
  define (self, name, function);
}

/* What follows "NAME =", if it is a function. */
static gboolean
read_assigned_function (C3Skimmer *self, const char *name)
{
  accept (self, C3_TOKEN_NAME, "async");
  if (accept (self, C3_TOKEN_NAME, "function"))
    {
      read_definition (self, name);
      return TRUE;
    }
  C3Skimmer ahead = *self;
  const C3Function function = read_parameters (&ahead);
  accept (&ahead, C3_TOKEN_SYMBOL, ")");
  if (!accept (&ahead, C3_TOKEN_SYMBOL, "=>"))
    return FALSE;
  self->tokens = ahead.tokens;
  define (self, name, function);
  return TRUE;
}

/* In awk, print > FILE, print | COMMAND and COMMAND | getline. */
static void
read_awk_redirection (C3Skimmer *self, C3Value left)
{
  if (accept (self, C3_TOKEN_SYMBOL, "|"))
    c3_skim_run (self, is_at (self, C3_TOKEN_NAME, "getline") ? left : c3_skim_expression (self));
  else if (accept (self, C3_TOKEN_SYMBOL, "> >>") && self->is_printing)
    {
      const C3Value file = c3_skim_expression (self);
      for (guint i = 0; i < file.texts.n; i++)
        c3_place_write_if_refused (&self->call->place, file.texts.items[i].text);
    }
}

/* Returns the last of the names. Those that are taken from a @module stand for MODULE.NAME. */
static const char *
read_imported (C3Skimmer *self, const char *module)
{
  const char *name = NULL;
  accept (self, C3_TOKEN_SYMBOL, "(");
  do
    {
      skip_line_ends (self);
      if (is_at (self, C3_TOKEN_NAME, "keyring secretstorage"))
        c3_follow_keyring (self->call);
      name = accept_name (self);
      const char *alias = accept (self, C3_TOKEN_NAME, "as") ? accept_name (self) : name;
      if (name != NULL && alias != NULL)
        g_hash_table_insert (self->aliases, (gpointer) alias,
                             (gpointer) (module != NULL
                                             ? c3_arena_concat (self->call->shell->arena, module, ".", name)
                                             : name));
    }
  while (accept (self, C3_TOKEN_SYMBOL, ", ."));
  return name;
}

static void
read_import (C3Skimmer *self)
{
  const char *module = read_imported (self, NULL);
  if (accept (self, C3_TOKEN_NAME, "import"))
    read_imported (self, module);
}

static void
read_condition (C3Skimmer *self)
{
  const gboolean was_testing = self->is_testing;
  const gboolean is_bracketed = !speaks (self, C3_DIALECT_PYTHON) && is_at (self, C3_TOKEN_SYMBOL, "(");
  self->is_testing = TRUE;
  if (is_bracketed)
    c3_skim_brackets (self, &(C3Invocation){ 0 });
  while (!is_bracketed && !ends_list (self, FALSE) && !is_at (self, C3_TOKEN_SYMBOL, ": ,"))
    {
      c3_skim_statement (self);
      accept (self, C3_TOKEN_NAME, "and or");
    }
  self->is_testing = was_testing;
}

/* After "NAME +=". Pieces that are gathered in a loop make no path. */
static void
read_addition (C3Skimmer *self, const char *name)
{
  const C3Value *old = g_hash_table_lookup (self->variables, name);
  const C3Value more = c3_skim_expression (self);
  if (old != NULL && !old->is_list)
    assign (self, name,
            old->texts.n == 1 && more.texts.n <= 1 ? c3_code_join (self->call->shell, *old, "", more)
                                                   : (C3Value){ 0 });
}

/* A = X, A += X, A: TYPE = X and A, B = X, Y. Returns FALSE, having read nothing, for anything else. */
static gboolean
read_assignment (C3Skimmer *self)
{
  const C3Tokens before = self->tokens;
  const char *names[C3_MAX_CODE_ARGUMENTS];
  guint n_names = 0;
  while (n_names < G_N_ELEMENTS (names) && (names[n_names] = accept_name (self)) != NULL && ++n_names > 0
         && speaks (self, C3_DIALECT_PYTHON) && accept (self, C3_TOKEN_SYMBOL, ","))
    ;
  /* After "try:" or "else:" the second name is the variable. */
  const char *type = n_names == 1 && accept (self, C3_TOKEN_SYMBOL, ":") ? accept_name (self) : NULL;
  const gboolean adds = n_names == 1 && accept (self, C3_TOKEN_SYMBOL, "+");
  if (n_names == 0 || !accept (self, C3_TOKEN_SYMBOL, "="))
    {
      self->tokens = before;
      return FALSE;
    }
  if (adds)
    read_addition (self, names[0]);
  if (adds || (speaks (self, C3_DIALECT_JAVASCRIPT) && read_assigned_function (self, names[0])))
    return TRUE;
  for (guint i = 0; i < n_names; i++)
    {
      const C3Value value =
          i == 0 || accept (self, C3_TOKEN_SYMBOL, ",") ? c3_skim_expression (self) : (C3Value){ 0 };
      assign (self, type != NULL && c3_is_one_of (names[i], "try else finally except") ? type : names[i],
              value);
      if (strcmp (names[i], "@ARGV") == 0)
        c3_code_invoke (
            &(C3Invocation){ self->call, .name = "slurp", .arguments = { value }, .n_arguments = 1 });
    }
  return TRUE;
}

/* Always moves on. */
void
c3_skim_statement (C3Skimmer *self)
{
  const char *before = self->tokens.at;
  if (++self->depth > C3_MAX_NESTING)
    c3_shell_exceed_nesting (self->call->shell);
  if (self->tokens.token.kind == C3_TOKEN_LINE_END || is_at (self, C3_TOKEN_SYMBOL, ";"))
    self->is_printing = FALSE;

  if (accept (self, C3_TOKEN_NAME, "for foreach"))
    read_loop (self);
  else if (accept (self, C3_TOKEN_NAME, "if elif unless"))
    read_condition (self);
  else if (accept (self, C3_TOKEN_NAME, "def function"))
    read_definition (self, accept_name (self));
  else if (speaks (self, C3_DIALECT_PYTHON) && accept (self, C3_TOKEN_NAME, "import from"))
    read_import (self);
  else if (speaks (self, C3_DIALECT_AWK) && accept (self, C3_TOKEN_NAME, "print printf"))
    self->is_printing = TRUE;
  else if (!accept (self, C3_TOKEN_NAME, "my our local") && !read_assignment (self))
    {
      const C3Value value =
          is_at (self, C3_TOKEN_SYMBOL, "> >> |") ? (C3Value){ 0 } : c3_skim_expression (self);
      if (speaks (self, C3_DIALECT_AWK))
        read_awk_redirection (self, value);
      else if (accept (self, C3_TOKEN_NAME, "as"))
        assign (self, accept_name (self), value);
    }
  if (self->tokens.at == before)
    advance (self);
  self->depth--;
}

/* A block of statements in braces, or the members of an object. */
void
c3_skim_block (C3Skimmer *self)
{
  advance (self);
  while (!ends_list (self, TRUE))
    c3_skim_statement (self);
  accept (self, C3_TOKEN_SYMBOL, ") ] }");
  self->is_printing = FALSE;
}

void
c3_skim_until (C3Skimmer *self, const char *end)
{
  while (self->tokens.token.kind != C3_TOKEN_END && self->tokens.at <= end
         && c3_shell_step (self->call->shell))
    c3_skim_statement (self);
}

static void
skim (C3Call *call, const char *code)
{
  g_autoptr (GHashTable) variables = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) functions = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) aliases = g_hash_table_new (g_str_hash, g_str_equal);
  C3Skimmer self = { call, { call->shell, call->program->dialect, code }, variables, functions, aliases };
  C3_EACH_ARGUMENT (argument, call)
    if (g_strcmp0 (argument->option, "--assign") == 0 && strchr (argument->value, '=') != NULL)
      assign (&self, c3_arena_copy (call->shell->arena, argument->value, strcspn (argument->value, "=")),
              text_value (&self, strchr (argument->value, '=') + 1));
  advance (&self);
  c3_skim_until (&self, code + strlen (code));
}

void
c3_follow_interpreter (C3Call *call)
{
  const C3Fields scripts = c3_call_list (call, C3_ROLE_SCRIPT);
  const C3Fields lines = c3_call_list (call, C3_ROLE_CODE);
  const char *path = scripts.n > 0 ? scripts.items[0].text : "-";
  if (call->program->dialect == C3_DIALECT_AWK)
    {
      call->flags |= g_strcmp0 (c3_call_get (call, "-i"), "inplace") == 0 ? C3_FLAG_IN_PLACE : 0;
      const C3Fields files = c3_call_list (call, C3_ROLE_INPUT);
      for (guint i = 0; c3_call_is (call, C3_FLAG_IN_PLACE) && i < files.n; i++)
        c3_place_touch (&call->place, files.items[i].text, C3_OP_WRITE);
      skim (call, path);
    }
  else if (lines.n > 0)
    skim (call, c3_fields_join (call->shell, lines, "\n"));
  else if (!c3_call_is (call, C3_FLAG_HAS_SCRIPT))
    {
      c3_place_read_if_file (&call->place, path);
      C3Stream *code =
          c3_is_one_of (path, "- /dev/stdin") ? call->io.input : c3_place_find_written (&call->place, path);
      if (code != NULL)
        skim (call, c3_stream_peek (code));
    }
  call->has_printed = FALSE;
}
