/* The expressions of inline code. Each call goes to code-calls.c. */
#include "shell/programs/skimmer.h"

#define NAME_PARSERS "splitext extname"
#define NAME_MATCHERS "basename match fullmatch search test fnmatch includes has"

/* For code within a string. */
static C3Skimmer
begin_inner (const C3Skimmer *outer, const char *start, gsize length)
{
  C3Shell *shell = outer->call->shell;
  C3Skimmer inner = *outer;
  inner.tokens = (C3Tokens){ shell, outer->tokens.dialect, c3_arena_copy (shell->arena, start, length) };
  advance (&inner);
  return inner;
}

/* The length of what opens an interpolation at @at: "{", "${" or "#{". */
static gsize
opening_length (const C3Skimmer *self, const char *at)
{
  const char *opening = speaks (self, C3_DIALECT_PYTHON) ? "{" : speaks (self, C3_DIALECT_RUBY) ? "#{" : "${";
  return strncmp (at, opening, strlen (opening)) == 0 ? strlen (opening) : 0;
}

static C3Value
read_string (C3Skimmer *self)
{
  C3Shell *shell = self->call->shell;
  const C3Token token = self->tokens.token;
  const gboolean has_sigils = speaks (self, C3_DIALECT_PERL) || speaks (self, C3_DIALECT_PHP);
  g_autoptr (GString) text = g_string_new (NULL);
  C3Value value = text_value (self, "");
  advance (self);
  if (token.is_words)
    return (C3Value){ c3_fields_split (shell, token.text, " \t\n"), .is_list = TRUE };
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
          C3Skimmer inner = begin_inner (self, at + opening, length);
          value = c3_code_join (shell, value, "", c3_skim_expression (&inner));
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

/* NAME=VALUE or NAME: VALUE. The few names that matter take their place among the arguments. */
static gboolean
read_keyword_argument (C3Skimmer *self, C3Invocation *into)
{
  const C3Tokens before = self->tokens;
  const char *name = accept_name (self);
  if (name == NULL || !accept (self, C3_TOKEN_SYMBOL, speaks (self, C3_DIALECT_PYTHON) ? "=" : ":"))
    {
      self->tokens = before;
      return FALSE;
    }
  const C3Value value = c3_skim_expression (self);
  c3_code_add_member (self->call->shell, &into->keywords, name, value);
  /* const { readFileSync: read } = fs */
  if (value.texts.n == 0 && (g_str_has_suffix (name, "Sync") || g_str_has_suffix (name, "File")))
    assign (self, value.owner, (C3Value){ .owner = name });
  if (strcmp (name, "inplace") == 0)
    into->name = "write_file";
  const guint index = c3_is_one_of (name, "mode dst") ? (guint) !into->receiver.is_path : 0;
  if (into->name != NULL && !g_hash_table_contains (self->functions, into->name)
      && (index == 1 || c3_is_one_of (name, "mode file path src args dotenv_path filename")))
    {
      into->arguments[index] = value;
      into->n_arguments = MAX (into->n_arguments, index + 1);
    }
  return TRUE;
}

/* Returns all the items as one list. */
static C3Value
read_items (C3Skimmer *self, C3Invocation *into, gboolean is_bracketed)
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
      c3_skim_statement (self);
    else if ((starts_item = FALSE, !read_keyword_argument (self, into)))
      {
        const C3Value item = c3_skim_expression (self);
        c3_code_gather (shell, &list, item.texts.n > 0 ? item : text_value (self, C3_UNKNOWN));
        if (item.texts.n == 1 && accept (self, C3_TOKEN_SYMBOL, ":"))
          c3_code_add_member (shell, &into->keywords, item.texts.items[0].text, c3_skim_expression (self));
        else if (item.texts.n > 0 || item.members != NULL)
          c3_code_add_member (shell, &list, c3_code_position (into->n_arguments), item);
        if (into->n_arguments < C3_MAX_CODE_ARGUMENTS)
          into->arguments[into->n_arguments++] = item;
      }
  return list;
}

/* A comprehension names its variable after using it, so it is read twice. */
C3Value
c3_skim_brackets (C3Skimmer *self, C3Invocation *into)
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
bind_block_parameter (C3Skimmer *self, C3Value list)
{
  const C3Tokens before = self->tokens;
  while (accept (self, C3_TOKEN_SYMBOL, "( { |") || accept (self, C3_TOKEN_NAME, "do function async"))
    ;
  assign (self, accept_name (self), c3_code_element (list));
  self->tokens = before;
}

static C3Value
read_call (C3Skimmer *self, C3Value receiver, const char *name)
{
  C3Invocation invocation = { self->call, receiver, name };
  if (receiver.texts.n > 0 && c3_is_one_of (name, "forEach map flatMap each"))
    bind_block_parameter (self, receiver);
  const C3TokenKind next = self->tokens.token.kind;
  const gboolean may_omit_brackets = speaks (self, C3_DIALECT_PERL) || speaks (self, C3_DIALECT_RUBY);
  if (is_at (self, C3_TOKEN_SYMBOL, "("))
    {
      const char *outer = self->callee;
      self->callee = name;
      c3_skim_brackets (self, &invocation);
      self->callee = outer;
    }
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
    {
      C3Value member = c3_code_look_up (self->call->shell, receiver, name);
      member.owner = name;
      return member;
    }

  if (receiver.is_list && c3_is_one_of (name, "append push extend"))
    {
      c3_code_gather (self->call->shell, &receiver, invocation.arguments[0]);
      c3_code_add_member (self->call->shell, &receiver, "", invocation.arguments[0]);
      assign (self, receiver.owner, receiver);
    }
  const C3Fields code = invocation.arguments[0].texts;
  if (receiver.owner == NULL && code.n == 1
      && c3_is_one_of (name, speaks (self, C3_DIALECT_PYTHON) ? "exec eval" : "eval"))
    {
      C3Skimmer inner = begin_inner (self, code.items[0].text, strlen (code.items[0].text));
      c3_skim_until (&inner, inner.tokens.at + strlen (inner.tokens.at));
      return (C3Value){ 0 };
    }
  const C3Function *own = receiver.owner == NULL ? g_hash_table_lookup (self->functions, name) : NULL;
  if (own == NULL)
    return c3_code_invoke (&invocation);
  c3_skim_call (self, own, &invocation);
  return (C3Value){ 0 };
}

static gboolean
is_callee (const C3Skimmer *self, const char *names)
{
  return self->callee != NULL && c3_is_one_of (self->callee, names);
}

/* A test of the name of a listed file decides which files the code goes on with. Only the plainest tests are
 * worked out; after any other, the file is unknown. Of names that are spelled out, a test can only skip some.
 */
static void
narrow (C3Skimmer *self, const char *name, const C3Value *variable, gboolean is_negated)
{
  C3Skimmer ahead = *self;
  const gboolean has_member = accept (&ahead, C3_TOKEN_SYMBOL, ".");
  if (has_member
          ? is_at (&ahead, C3_TOKEN_NAME, "is_file is_dir exists read_text read_bytes open")
          : is_at (&ahead, C3_TOKEN_SYMBOL, ") ,") && !is_callee (self, NAME_PARSERS " " NAME_MATCHERS))
    return;
  if (accept (&ahead, C3_TOKEN_NAME, "name"))
    accept (&ahead, C3_TOKEN_SYMBOL, ".");
  const gboolean is_start = is_at (&ahead, C3_TOKEN_NAME, "startswith startsWith");
  const gboolean is_whole = is_at (&ahead, C3_TOKEN_SYMBOL, "== !=");
  is_negated ^= is_at (&ahead, C3_TOKEN_SYMBOL, "!=");
  const gboolean is_known = accept (&ahead, C3_TOKEN_SYMBOL, "== !=")
                            || accept (&ahead, C3_TOKEN_NAME, "startswith startsWith endswith endsWith");
  accept (&ahead, C3_TOKEN_SYMBOL, "( =");
  const gboolean is_plain = is_known && ahead.tokens.token.kind == C3_TOKEN_STRING;
  const char *part = ahead.tokens.token.text;
  advance (&ahead);
  while (accept (&ahead, C3_TOKEN_SYMBOL, ") : {"))
    ;
  const gboolean opens_block = ahead.tokens.token.kind == C3_TOKEN_LINE_END;
  skip_line_ends (&ahead);
  const gboolean skips = is_at (&ahead, C3_TOKEN_NAME, "continue");
  is_negated ^= skips;
  /* Where a block ends is not known, and what follows it gets every name again. */
  if (!variable->is_listed && !(is_plain && is_negated && (skips || !opens_block)))
    return;

  C3Value kept = *variable;
  kept.texts = (C3Fields){ 0 };
  for (guint i = 0; is_plain && !is_at (&ahead, C3_TOKEN_NAME, "or") && i < variable->texts.n; i++)
    {
      const char *text = variable->texts.items[i].text;
      const gboolean holds = is_whole   ? strcmp (text, part) == 0 || strcmp (c3_last_name (text), part) == 0
                             : is_start ? g_str_has_prefix (c3_last_name (text), part)
                                        : g_str_has_suffix (text, part);
      if (holds != is_negated)
        c3_fields_add (self->call->shell, &kept.texts, text, NULL);
    }
  assign (self, name, kept);
}

static C3Value
read_name (C3Skimmer *self)
{
  const gboolean is_negated = accept (self, C3_TOKEN_NAME, "not") || accept (self, C3_TOKEN_SYMBOL, "!");
  while (accept (self, C3_TOKEN_NAME, "my our local new await"))
    ;
  const char *name = accept_name (self);
  const C3Value *variable = name != NULL ? g_hash_table_lookup (self->variables, name) : NULL;
  const char *real = name != NULL && variable == NULL ? g_hash_table_lookup (self->aliases, name) : NULL;
  const char *dot = real != NULL ? strchr (real, '.') : NULL;
  if (dot != NULL)
    return read_call (self, (C3Value){ .owner = c3_arena_copy (self->call->shell->arena, real, dot - real) },
                      dot + 1);
  name = real != NULL ? real : name;
  if (variable != NULL && (variable->is_listed || variable->is_element)
      && (self->is_testing || is_callee (self, NAME_PARSERS)))
    narrow (self, name, variable, is_negated);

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
      reading.arguments[0] = accept (self, C3_TOKEN_SYMBOL, "<") ? c3_skim_expression (self) : (C3Value){ 0 };
      return c3_code_invoke (&reading);
    }
  const gboolean is_renamed =
      variable != NULL && variable->owner != NULL && c3_code_knows_function (NULL, variable->owner);
  return read_call (self, (C3Value){ 0 }, is_renamed ? variable->owner : name);
}

void
c3_skim_run (const C3Skimmer *self, C3Value commands)
{
  c3_code_invoke (
      &(C3Invocation){ self->call, .name = "system", .arguments = { commands }, .n_arguments = 1 });
}

/* At "{", which may also open a block. */
static gboolean
opens_dictionary (const C3Skimmer *self)
{
  if (!speaks (self, C3_DIALECT_JAVASCRIPT))
    return speaks (self, C3_DIALECT_PYTHON);
  C3Skimmer ahead = *self;
  advance (&ahead);
  skip_line_ends (&ahead);
  advance (&ahead);
  return is_at (&ahead, C3_TOKEN_SYMBOL, ":");
}

static C3Value
read_primary (C3Skimmer *self)
{
  const C3TokenKind kind = self->tokens.token.kind;
  if (kind == C3_TOKEN_NAME || is_at (self, C3_TOKEN_SYMBOL, "!"))
    return read_name (self);
  if (kind == C3_TOKEN_STRING)
    return read_string (self);
  if (is_at (self, C3_TOKEN_SYMBOL, "{") && !opens_dictionary (self))
    {
      c3_skim_block (self);
      return (C3Value){ 0 };
    }
  if (is_at (self, C3_TOKEN_SYMBOL, "( [ {"))
    {
      const gboolean is_list = is_at (self, C3_TOKEN_SYMBOL, "[");
      C3Invocation items = { 0 };
      const C3Value list = c3_skim_brackets (self, &items);
      if (items.keywords.members != NULL && !is_list)
        return (C3Value){ list.texts, .members = items.keywords.members };
      return items.n_arguments == 1 && !is_list ? items.arguments[0] : list;
    }
  if (kind == C3_TOKEN_COMMAND)
    c3_skim_run (self, read_string (self));
  else if (!ends_list (self, FALSE) && !is_at (self, C3_TOKEN_SYMBOL, ","))
    advance (self);
  return (C3Value){ .owner = kind == C3_TOKEN_OTHER ? C3_OWNER_REGEX : NULL };
}

/* Without a @number, it is known only if there is just one. */
static C3Value
get_argument (const C3Skimmer *self, const char *number)
{
  const C3Fields arguments = c3_call_list (self->call, C3_ROLE_MAYBE);
  if (arguments.n == 1)
    return (C3Value){ arguments };
  const guint64 first = speaks (self, C3_DIALECT_JAVASCRIPT) ? 2 - c3_call_is (self->call, C3_FLAG_HAS_SCRIPT)
                                                             : speaks (self, C3_DIALECT_PYTHON);
  const guint64 index = number != NULL ? g_ascii_strtoull (number, NULL, 10) - first : arguments.n;
  return index < arguments.n ? text_value (self, arguments.items[index].text) : (C3Value){ 0 };
}

/* os.environ["HOME"], ENV["HOME"], $ENV{HOME} sys.argv[1], Dir[PATTERN] and the members of the code's own
 * data. */
static C3Value
read_subscript (C3Skimmer *self, C3Value value)
{
  const char *owner = value.owner != NULL ? value.owner : "";
  C3Skimmer ahead = *self;
  advance (&ahead);
  const char *number = g_ascii_isdigit (*ahead.tokens.token.text) ? ahead.tokens.token.text : NULL;
  advance (&ahead);
  number = is_at (&ahead, C3_TOKEN_SYMBOL, "]") ? number : NULL;

  C3Invocation index = { self->call, .name = "glob" };
  c3_skim_brackets (self, &index);
  const C3Value key = index.arguments[0];
  const char *name = key.texts.n > 0 ? key.texts.items[0].text : key.owner;
  if (name != NULL && c3_is_one_of (owner, "environ env ENV $ENV"))
    return text_value (self, c3_variable_get (self->call->worlds->items, name));
  if (strcmp (owner, "Dir") == 0)
    return c3_code_invoke (&index);
  if (c3_is_one_of (owner, "argv ARGV $ARGV"))
    return get_argument (self, number);
  name = key.texts.n == 1 ? name : number;
  return name != NULL ? c3_code_look_up (self->call->shell, value, name) : (C3Value){ 0 };
}

static C3Value
read_operand (C3Skimmer *self)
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

C3Value
c3_skim_expression (C3Skimmer *self)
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
    else if (speaks (self, C3_DIALECT_PYTHON) && accept (self, C3_TOKEN_SYMBOL, "%"))
      value = c3_code_format (shell, value, "%s", read_operand (self));
    else if (accept (self, C3_TOKEN_SYMBOL, "/"))
      value = c3_code_join_paths (self->call, value, read_operand (self));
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
