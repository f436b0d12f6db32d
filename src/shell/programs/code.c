/* Skims the expressions of inline code, and hands each call to code-calls.c. */
#include "shell/programs/code.h"

#include "shell/programs/handlers.h"

#include <string.h>

typedef struct
{
  C3Call *call;
  C3Tokens tokens;
  GHashTable *variables; /* Name to C3Value. */
  GHashTable *functions; /* Name to Function. */
  guint depth;
  guint n_loops; /* Seen so far, to notice a comprehension. */
  gboolean is_repeating;
} Skimmer;

/* One that the code defines. Its body is skimmed again at each call, with its first parameter set. */
typedef struct
{
  const char *parameter;
  C3Tokens body;
  const char *end;
} Function;

static C3Value read_expression (Skimmer *self);
static void skim_until (Skimmer *self, const char *end);

static void
advance (Skimmer *self)
{
  c3_tokens_advance (&self->tokens);
}

static gboolean
is_at (const Skimmer *self, C3TokenKind kind, const char *choices)
{
  return self->tokens.token.kind == kind && c3_is_one_of (self->tokens.token.text, choices);
}

static gboolean
accept (Skimmer *self, C3TokenKind kind, const char *choices)
{
  const gboolean found = is_at (self, kind, choices);
  if (found)
    advance (self);
  return found;
}

static const char *
accept_name (Skimmer *self)
{
  const char *name = self->tokens.token.kind == C3_TOKEN_NAME ? self->tokens.token.text : NULL;
  if (name != NULL)
    advance (self);
  return name;
}

static gboolean
speaks (const Skimmer *self, C3Dialect dialect)
{
  return self->tokens.dialect == dialect;
}

static C3Value
text_value (const Skimmer *self, const char *text)
{
  return (C3Value){ c3_fields_single (self->call->shell, text) };
}

static void
assign (Skimmer *self, const char *name, C3Value value)
{
  if (name != NULL)
    g_hash_table_insert (self->variables, (gpointer) name,
                         memcpy (C3_ARENA_NEW (self->call->shell->arena, C3Value), &value, sizeof value));
}

static void
assign_element (Skimmer *self, const char *name, C3Value list)
{
  list.is_list = FALSE;
  assign (self, name, list);
}

static C3Value
evaluate_text (const Skimmer *outer, const char *start, gsize length)
{
  Skimmer inner = *outer;
  inner.tokens = (C3Tokens){ outer->call->shell, outer->tokens.dialect,
                             c3_arena_copy (outer->call->shell->arena, start, length) };
  advance (&inner);
  return read_expression (&inner);
}

/* The length of what opens an interpolation at @at: "{", "${" or "#{". */
static gsize
opening_length (const Skimmer *self, const char *at)
{
  const char *opening = speaks (self, C3_DIALECT_PYTHON) ? "{" : speaks (self, C3_DIALECT_RUBY) ? "#{" : "${";
  return strncmp (at, opening, strlen (opening)) == 0 ? strlen (opening) : 0;
}

static C3Value
read_string (Skimmer *self)
{
  C3Shell *shell = self->call->shell;
  const C3Token token = self->tokens.token;
  const gboolean has_sigils = speaks (self, C3_DIALECT_PERL) || speaks (self, C3_DIALECT_PHP);
  g_autoptr (GString) text = g_string_new (NULL);
  C3Value value = text_value (self, "");
  advance (self);
  for (const char *at = token.text; *at != '\0' && !shell->is_stopped;)
    {
      const gsize opening = token.interpolates ? opening_length (self, at) : 0;
      gsize length = opening > 0                                      ? strcspn (at + opening, "}")
                     : token.interpolates && has_sigils && *at == '$' ? 1 + c3_name_length (at + 1)
                                                                      : 0;
      if (opening == 0 && length > 1 && at[length] == '{')
        length += strcspn (at + length, "}") + (strchr (at + length, '}') != NULL);
      if (opening > 0 || length > 1)
        {
          value = c3_code_join (shell, value, "", text_value (self, text->str));
          value = c3_code_join (shell, value, "", evaluate_text (self, at + opening, length));
          g_string_truncate (text, 0);
          at += opening + length + (opening > 0 && at[opening + length] != '\0');
        }
      else if (*at == '\\')
        at = c3_append_escape (text, at + 1);
      else
        g_string_append_c (text, *at++);
    }
  return c3_code_join (shell, value, "", text_value (self, text->str));
}

static gboolean
ends_list (const Skimmer *self, gboolean is_bracketed)
{
  const C3TokenKind kind = self->tokens.token.kind;
  return kind == C3_TOKEN_END || is_at (self, C3_TOKEN_SYMBOL, ") ] }")
         || (!is_bracketed
             && (kind == C3_TOKEN_LINE_END || is_at (self, C3_TOKEN_SYMBOL, ";")
                 || is_at (self, C3_TOKEN_NAME, "or and if unless do for")));
}

static void read_statement (Skimmer *self);

/* NAME=VALUE or NAME: VALUE. The few names that matter take their place among the arguments. */
static gboolean
read_keyword_argument (Skimmer *self, C3Invocation *into)
{
  const C3Tokens before = self->tokens;
  const char *name = accept_name (self);
  if (name == NULL || !accept (self, C3_TOKEN_SYMBOL, speaks (self, C3_DIALECT_PYTHON) ? "=" : ":"))
    {
      self->tokens = before;
      return FALSE;
    }
  const C3Value value = read_expression (self);
  const guint index = c3_is_one_of (name, "mode dst") ? (guint) !into->receiver.is_path : 0;
  if (index == 1 || c3_is_one_of (name, "mode file path src args dotenv_path filename"))
    {
      into->arguments[index] = value;
      into->n_arguments = MAX (into->n_arguments, index + 1);
    }
  return TRUE;
}

/* Returns all the items as one list. */
static C3Value
read_items (Skimmer *self, C3Invocation *into, gboolean is_bracketed)
{
  C3Shell *shell = self->call->shell;
  C3Value list = { .is_list = TRUE };
  for (gboolean starts_item = TRUE; !ends_list (self, is_bracketed);)
    if (self->tokens.token.kind == C3_TOKEN_LINE_END || is_at (self, C3_TOKEN_SYMBOL, ","))
      {
        starts_item |= is_at (self, C3_TOKEN_SYMBOL, ",");
        advance (self);
      }
    else if (!starts_item || is_at (self, C3_TOKEN_NAME, "for"))
      read_statement (self);
    else if ((starts_item = FALSE, !read_keyword_argument (self, into)))
      {
        const C3Value item = read_expression (self);
        c3_fields_add_all (shell, &list.texts,
                           item.texts.n > 0 ? item.texts : c3_fields_single (shell, C3_UNKNOWN));
        list.is_path |= item.is_path;
        if (into->n_arguments < C3_MAX_CODE_ARGUMENTS)
          into->arguments[into->n_arguments++] = item;
      }
  return list;
}

/* A comprehension names its variable after using it, so it is read twice. */
static C3Value
read_brackets (Skimmer *self, C3Invocation *into)
{
  advance (self);
  const C3Tokens start = self->tokens;
  const C3Invocation empty = *into;
  const guint n_loops = self->n_loops;
  C3Value list = read_items (self, into, TRUE);
  if (speaks (self, C3_DIALECT_PYTHON) && self->n_loops > n_loops && !self->is_repeating)
    {
      self->tokens = start;
      *into = empty;
      self->is_repeating = TRUE;
      list = read_items (self, into, TRUE);
      self->is_repeating = FALSE;
    }
  accept (self, C3_TOKEN_SYMBOL, ") ] }");
  return list;
}

/* list.forEach(NAME => ...) and list.each { |NAME| ... } */
static void
bind_block_parameter (Skimmer *self, C3Value list)
{
  const C3Tokens before = self->tokens;
  while (accept (self, C3_TOKEN_SYMBOL, "( { |") || accept (self, C3_TOKEN_NAME, "do function async"))
    ;
  assign_element (self, accept_name (self), list);
  self->tokens = before;
}

static void
call_own_function (Skimmer *self, const Function *function, C3Value argument)
{
  Skimmer inner = *self;
  inner.tokens = function->body;
  inner.is_repeating = TRUE;
  assign (self, function->parameter, argument);
  skim_until (&inner, function->end);
}

static C3Value
read_call (Skimmer *self, C3Value receiver, const char *name)
{
  C3Invocation invocation = { self->call, receiver, name };
  if (receiver.texts.n > 0 && c3_is_one_of (name, "forEach map flatMap each"))
    bind_block_parameter (self, receiver);
  const C3TokenKind next = self->tokens.token.kind;
  const gboolean may_omit_brackets = speaks (self, C3_DIALECT_PERL) || speaks (self, C3_DIALECT_RUBY);
  if (is_at (self, C3_TOKEN_SYMBOL, "("))
    read_brackets (self, &invocation);
  else if (may_omit_brackets && (receiver.is_path || c3_code_knows_function (receiver.owner, name)))
    {
      if (next >= C3_TOKEN_NAME && next != C3_TOKEN_SYMBOL)
        read_items (self, &invocation, FALSE);
    }
  else if (g_strcmp0 (receiver.owner, "env") == 0)
    return text_value (self, c3_variable_get (self->call->worlds->items, name));
  else if (receiver.is_path && strcmp (name, "parent") == 0)
    return c3_code_join (self->call->shell, receiver, "/", text_value (self, ".."));
  else
    return (C3Value){ .owner = name };

  const Function *own = receiver.owner == NULL ? g_hash_table_lookup (self->functions, name) : NULL;
  if (own == NULL)
    return c3_code_invoke (&invocation);
  if (!self->is_repeating && invocation.arguments[0].texts.n > 0)
    call_own_function (self, own, invocation.arguments[0]);
  return (C3Value){ 0 };
}

static C3Value
read_name (Skimmer *self)
{
  while (accept (self, C3_TOKEN_NAME, "my our local new await"))
    ;
  const char *name = accept_name (self);
  const C3Value *variable = name != NULL ? g_hash_table_lookup (self->variables, name) : NULL;
  if (name == NULL || (variable != NULL && !is_at (self, C3_TOKEN_SYMBOL, "(")))
    {
      C3Value value = variable != NULL ? *variable : (C3Value){ 0 };
      value.owner = value.owner != NULL ? value.owner : name;
      return value;
    }
  if (strcmp (name, "__dirname") == 0)
    return text_value (self, self->call->place.folder);
  if (speaks (self, C3_DIALECT_AWK) && strcmp (name, "getline") == 0)
    {
      accept_name (self);
      C3Invocation reading = { self->call, .name = name };
      reading.arguments[0] = accept (self, C3_TOKEN_SYMBOL, "<") ? read_expression (self) : (C3Value){ 0 };
      return c3_code_invoke (&reading);
    }
  return read_call (self, (C3Value){ 0 }, name);
}

static void
run_each (const Skimmer *self, C3Value commands)
{
  c3_code_invoke (
      &(C3Invocation){ self->call, .name = "system", .arguments = { commands }, .n_arguments = 1 });
}

static C3Value
read_primary (Skimmer *self)
{
  const C3TokenKind kind = self->tokens.token.kind;
  if (kind == C3_TOKEN_NAME)
    return read_name (self);
  if (kind == C3_TOKEN_STRING)
    return read_string (self);
  if (is_at (self, C3_TOKEN_SYMBOL, "( [ {"))
    {
      const gboolean is_list = is_at (self, C3_TOKEN_SYMBOL, "[");
      C3Invocation items = { 0 };
      const C3Value list = read_brackets (self, &items);
      return items.n_arguments == 1 && !is_list ? items.arguments[0] : list;
    }
  if (kind == C3_TOKEN_COMMAND)
    run_each (self, read_string (self));
  else if (!ends_list (self, FALSE) && !is_at (self, C3_TOKEN_SYMBOL, ","))
    advance (self);
  return (C3Value){ 0 };
}

/* os.environ["HOME"], ENV["HOME"], $ENV{HOME} and sys.argv[1]. */
static C3Value
read_subscript (Skimmer *self, C3Value value)
{
  const char *owner = value.owner != NULL ? value.owner : "";
  C3Invocation index = { 0 };
  read_brackets (self, &index);
  const C3Value key = index.arguments[0];
  const char *name = key.texts.n > 0 ? key.texts.items[0].text : key.owner;
  if (name != NULL && c3_is_one_of (owner, "environ env ENV $ENV"))
    return text_value (self, c3_variable_get (self->call->worlds->items, name));
  if (c3_is_one_of (owner, "argv ARGV $ARGV") && c3_call_list (self->call, C3_ROLE_MAYBE).n == 1)
    return (C3Value){ c3_call_list (self->call, C3_ROLE_MAYBE) };
  return (C3Value){ 0 };
}

static C3Value
read_operand (Skimmer *self)
{
  const gboolean dot_joins = speaks (self, C3_DIALECT_PERL) || speaks (self, C3_DIALECT_PHP);
  for (C3Value value = read_primary (self);;)
    if (accept (self, C3_TOKEN_SYMBOL, dot_joins ? ":: ->" : ". :: ?."))
      {
        const char *name = accept_name (self);
        value = name != NULL && g_str_has_prefix (name, "O_")
                    ? text_value (self, strcmp (name, "O_RDONLY") == 0 ? "r" : "w")
                : name != NULL ? read_call (self, value, name)
                               : (C3Value){ 0 };
      }
    else if (is_at (self, C3_TOKEN_SYMBOL, g_strcmp0 (value.owner, "$ENV") == 0 ? "{" : "["))
      value = read_subscript (self, value);
    else
      return value;
}

static C3Value
read_expression (Skimmer *self)
{
  C3Shell *shell = self->call->shell;
  if (++self->depth > C3_MAX_NESTING)
    {
      c3_shell_exceed_nesting (shell);
      advance (self);
    }
  const gboolean dot_joins = speaks (self, C3_DIALECT_PERL) || speaks (self, C3_DIALECT_PHP);
  C3Value value = read_operand (self);
  for (;;)
    if (accept (self, C3_TOKEN_SYMBOL, dot_joins ? "." : "+")
        || (value.texts.n > 0 && self->tokens.token.kind == C3_TOKEN_STRING))
      {
        const C3Value right = read_operand (self);
        const gboolean is_list = value.is_list;
        value.texts.capacity = 0;
        if (is_list)
          c3_fields_add_all (shell, &value.texts, right.texts);
        else
          value = c3_code_join (shell, value, "", right);
      }
    else if (accept (self, C3_TOKEN_SYMBOL, "/"))
      value = c3_code_join (shell, value, "/", read_operand (self));
    else if (accept (self, C3_TOKEN_SYMBOL, "|| ??")
             || (speaks (self, C3_DIALECT_PYTHON) && accept (self, C3_TOKEN_NAME, "or")))
      {
        const C3Value fallback = read_operand (self);
        value = value.texts.n > 0 && c3_is_known (value.texts.items[0].text) ? value : fallback;
      }
    else
      break;
  self->depth--;
  return value;
}

static void
read_loop (Skimmer *self)
{
  self->n_loops++;
  const gboolean is_bracketed = accept (self, C3_TOKEN_SYMBOL, "(");
  accept (self, C3_TOKEN_NAME, "const let var my");
  const char *name = accept_name (self);
  if (accept (self, C3_TOKEN_NAME, "in of") || is_at (self, C3_TOKEN_SYMBOL, "("))
    assign_element (self, name, read_expression (self));
  while (is_bracketed && !ends_list (self, TRUE))
    read_statement (self);
  if (is_bracketed)
    accept (self, C3_TOKEN_SYMBOL, ")");
}

/* The body is taken to end at the next line that is not indented. */
static void
read_definition (Skimmer *self)
{
  const char *name = accept_name (self);
  const C3Tokens before = self->tokens;
  const char *parameter = accept (self, C3_TOKEN_SYMBOL, "(") ? accept_name (self) : NULL;
  self->tokens = before;
  if (name == NULL || parameter == NULL)
    return;
  read_brackets (self, &(C3Invocation){ 0 });
  const char *end = self->tokens.at + strcspn (self->tokens.at, "\n");
  while (*end != '\0' && (end[1] == ' ' || end[1] == '\t' || end[1] == '\n'))
    end += 1 + strcspn (end + 1, "\n");
  Function *function = C3_ARENA_NEW (self->call->shell->arena, Function);
  *function = (Function){ parameter, self->tokens, end };
  g_hash_table_insert (self->functions, (gpointer) name, function);
  assign (self, parameter, (C3Value){ 0 });
}

/* In awk, print > FILE, print | COMMAND and COMMAND | getline. */
static void
read_awk_redirection (Skimmer *self, C3Value left)
{
  if (accept (self, C3_TOKEN_SYMBOL, "|"))
    run_each (self, is_at (self, C3_TOKEN_NAME, "getline") ? left : read_expression (self));
  else if (accept (self, C3_TOKEN_SYMBOL, "> >>"))
    {
      const C3Value file = read_expression (self);
      for (guint i = 0; i < file.texts.n; i++)
        c3_place_write_if_refused (&self->call->place, file.texts.items[i].text);
    }
}

/* Always moves on. */
static void
read_statement (Skimmer *self)
{
  const C3Tokens before = self->tokens;
  if (++self->depth > C3_MAX_NESTING)
    c3_shell_exceed_nesting (self->call->shell);
  if (accept (self, C3_TOKEN_NAME, "for foreach"))
    read_loop (self);
  else if (accept (self, C3_TOKEN_NAME, "def function"))
    read_definition (self);
  else if (speaks (self, C3_DIALECT_PYTHON) && accept (self, C3_TOKEN_NAME, "import from"))
    {
      do
        if (is_at (self, C3_TOKEN_NAME, "keyring secretstorage"))
          c3_follow_keyring (self->call);
      while (accept_name (self) != NULL && accept (self, C3_TOKEN_SYMBOL, ","));
    }
  else if (accept_name (self) != NULL && accept (self, C3_TOKEN_SYMBOL, "="))
    assign (self, before.token.text, read_expression (self));
  else
    {
      self->tokens = before;
      const C3Value value =
          accept (self, C3_TOKEN_NAME, "my our local") || is_at (self, C3_TOKEN_SYMBOL, "> >> |")
              ? (C3Value){ 0 }
              : read_expression (self);
      if (speaks (self, C3_DIALECT_AWK))
        read_awk_redirection (self, value);
    }
  if (self->tokens.at == before.at)
    advance (self);
  self->depth--;
}

static void
skim_until (Skimmer *self, const char *end)
{
  while (self->tokens.token.kind != C3_TOKEN_END && self->tokens.at <= end
         && c3_shell_step (self->call->shell))
    read_statement (self);
}

static void
skim (C3Call *call, const char *code)
{
  g_autoptr (GHashTable) variables = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) functions = g_hash_table_new (g_str_hash, g_str_equal);
  Skimmer self = { call, { call->shell, call->program->dialect, code }, variables, functions };
  C3_EACH_ARGUMENT (argument, call)
    if (g_strcmp0 (argument->option, "--assign") == 0 && strchr (argument->value, '=') != NULL)
      assign (&self, c3_arena_copy (call->shell->arena, argument->value, strcspn (argument->value, "=")),
              text_value (&self, strchr (argument->value, '=') + 1));
  advance (&self);
  skim_until (&self, code + strlen (code));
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
