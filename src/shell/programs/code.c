/* The statements of inline code, and where an interpreter takes its code from. */
#include "shell/programs/handlers.h"
#include "shell/programs/skimmer.h"

static void
read_loop (C3Skimmer *self)
{
  self->n_loops++;
  const gboolean is_bracketed = accept (self, C3_TOKEN_SYMBOL, "(");
  accept (self, C3_TOKEN_NAME, "const let var my");
  const char *first = accept_name (self);
  const char *name = first;
  while (accept (self, C3_TOKEN_SYMBOL, ","))
    {
      assign (self, name, (C3Value){ 0 });
      name = accept_name (self);
    }
  if (accept (self, C3_TOKEN_NAME, "in of") || is_at (self, C3_TOKEN_SYMBOL, "("))
    {
      const C3Value values = c3_skim_expression (self);
      /* for FOLDER, _, NAMES in os.walk(...) */
      if (values.folder != NULL)
        assign (self, first, text_value (self, values.folder));
      assign_element (self, name, name == first || values.is_listed ? values : (C3Value){ 0 });
    }
  while (is_bracketed && !ends_list (self, TRUE))
    c3_skim_statement (self);
  if (is_bracketed)
    accept (self, C3_TOKEN_SYMBOL, ")");
}

/* The body is taken to end at the next line that is not indented. */
static void
read_definition (C3Skimmer *self)
{
  const char *name = accept_name (self);
  const C3Tokens before = self->tokens;
  const char *parameter = accept (self, C3_TOKEN_SYMBOL, "(") ? accept_name (self) : NULL;
  self->tokens = before;
  if (name == NULL || parameter == NULL)
    return;
  c3_skim_brackets (self, &(C3Invocation){ 0 });
  const char *end = self->tokens.at + strcspn (self->tokens.at, "\n");
  while (*end != '\0' && (end[1] == ' ' || end[1] == '\t' || end[1] == '\n'))
    end += 1 + strcspn (end + 1, "\n");
  C3Function *function = C3_ARENA_NEW (self->call->shell->arena, C3Function);
  *function = (C3Function){ parameter, self->tokens, end };
  g_hash_table_insert (self->functions, (gpointer) name, function);
  assign (self, parameter, (C3Value){ 0 });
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

static void
read_import (C3Skimmer *self)
{
  do
    {
      if (is_at (self, C3_TOKEN_NAME, "keyring secretstorage"))
        c3_follow_keyring (self->call);
      const char *name = accept_name (self);
      const char *alias = accept (self, C3_TOKEN_NAME, "as") ? accept_name (self) : NULL;
      if (name != NULL && alias != NULL)
        g_hash_table_insert (self->aliases, (gpointer) alias, (gpointer) name);
    }
  while (accept (self, C3_TOKEN_SYMBOL, ", ."));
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

/* A = X, A: TYPE = X and A, B = X, Y. Returns FALSE, having read nothing, for anything else. */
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
  if (n_names == 0 || !accept (self, C3_TOKEN_SYMBOL, "="))
    {
      self->tokens = before;
      return FALSE;
    }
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
    read_definition (self);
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
