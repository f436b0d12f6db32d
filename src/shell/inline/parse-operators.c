/* Operators, by precedence climbing. */
#include "shell/inline/parser.h"

#define ANY (~0U)

static C3Precedence
find_precedence (const C3CodeParser *self)
{
  static const struct
  {
    char signs[48];
    guint languages;
    C3Precedence level;
  } operators[] = {
    { "or and", C3_PERL | C3_RUBY | C3_PHP, C3_BINDS_WORDS },
    { "= := += -= .= /= |= *= ||= ?\?= //=", ANY, C3_BINDS_ASSIGNMENT },
    { "as", C3_PYTHON, C3_BINDS_ASSIGNMENT },
    { "if", C3_PYTHON, C3_BINDS_CHOICE },
    { "?", ANY, C3_BINDS_CHOICE },
    { "|| ??", ANY, C3_BINDS_OR },
    { "or", C3_PYTHON, C3_BINDS_OR },
    { "//", C3_PERL, C3_BINDS_OR },
    { "&&", ANY, C3_BINDS_AND },
    { "and", C3_PYTHON, C3_BINDS_AND },
    { "== === != !== < > <= >= =~ !~ ~", ANY, C3_BINDS_COMPARISON },
    { "in", C3_PYTHON | C3_JAVASCRIPT | C3_AWK, C3_BINDS_COMPARISON },
    { "is not", C3_PYTHON, C3_BINDS_COMPARISON },
    { "eq ne lt gt le ge cmp", C3_PERL, C3_BINDS_COMPARISON },
    { "|", C3_AWK, C3_BINDS_COMPARISON },
    { "| & ^ << >> ..", ~C3_AWK, C3_BINDS_BITS },
    { "+ - .", ANY, C3_BINDS_SUM },
    { "* / % ** //", ANY, C3_BINDS_PRODUCT },
  };
  if (is_cut_off (self) || is_at (self, ", ; ) ] }"))
    return C3_BINDS_NOTHING;
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (speaks (self, operators[i].languages) && is_at (self, operators[i].signs))
      return operators[i].level;
  /* awk joins what stands side by side. */
  return speaks (self, C3_AWK) && c3_code_starts_operand (self) ? C3_BINDS_SUM : C3_BINDS_NOTHING;
}

/* A node has one place in a chain, so a second use needs a copy. */
static C3Code *
copy (const C3CodeParser *self, const C3Code *code)
{
  return memcpy (new_code (self, code->kind, NULL, NULL), code, sizeof *code);
}

static C3Code *
parse_assignment (C3CodeParser *self, C3Code *target, const char *sign)
{
  C3Code *value = c3_code_parse_expression (self, *sign == 'a' ? C3_BINDS_BITS : C3_BINDS_ASSIGNMENT);
  if (*sign == 'a')
    return new_code (self, C3_CODE_ASSIGN, value, target);
  if (strlen (sign) == 3)
    value = new_code (self, C3_CODE_OR, target, value);
  else if (*sign != '=' && *sign != ':')
    value = new_call (self, c3_arena_copy (self->tokens.shell->arena, sign, 1), copy (self, target), value);
  C3Code *assignment = new_code (self, C3_CODE_ASSIGN, target, value);
  assignment->text = sign;
  return assignment;
}

static C3Code *
parse_choice (C3CodeParser *self, C3Code *left)
{
  const gboolean is_python = speaks (self, C3_PYTHON);
  C3Code *middle = c3_code_parse_expression (self, is_python ? C3_BINDS_OR : C3_BINDS_ASSIGNMENT);
  C3Code *right = accept (self, "else :") ? c3_code_parse_expression (self, C3_BINDS_CHOICE) : NULL;
  return new_if (self, is_python ? middle : left, is_python ? left : middle, right);
}

static C3Code *
parse_comparison (C3CodeParser *self, C3Code *left, const char *sign)
{
  const gboolean is_negated =
      c3_is_one_of (sign, "!= !== ne !~ not") || (strcmp (sign, "is") == 0 && accept (self, "not"));
  if (strcmp (sign, "not") == 0)
    sign = accept (self, "in") ? "in" : sign;
  C3Code *right = c3_code_parse_expression (self, C3_BINDS_BITS);
  if (*sign == '|')
    return new_call (self, "system", left, right);
  if (strcmp (sign, "=~") == 0 && right->kind == C3_CODE_UNKNOWN)
    return new_code (self, C3_CODE_ASSIGN, left, right);
  C3Code *test = strcmp (sign, "in") == 0 ? new_call (self, "(has)", right, left)
                                          : new_call (self,
                                                      c3_is_one_of (sign, "=== != !== eq ne is") ? "=="
                                                      : strcmp (sign, "!~") == 0                 ? "=~"
                                                                                                 : sign,
                                                      left, right);
  return is_negated ? new_call (self, "!", test, NULL) : test;
}

static C3Code *
parse_operation (C3CodeParser *self, C3Code *left, C3Precedence level)
{
  const gboolean is_implied = speaks (self, C3_AWK) && c3_code_starts_operand (self);
  const char *sign = is_implied ? "." : self->tokens.token.text;
  if (!is_implied)
    advance (self);
  if (level == C3_BINDS_ASSIGNMENT)
    return parse_assignment (self, left, sign);
  if (level == C3_BINDS_CHOICE)
    return parse_choice (self, left);
  if (level == C3_BINDS_COMPARISON)
    return parse_comparison (self, left, sign);
  C3Code *right = c3_code_parse_expression (self, level + 1);
  if (level > C3_BINDS_COMPARISON)
    return new_call (self, sign, left, right);
  return new_code (self, c3_is_one_of (sign, "&& and") ? C3_CODE_AND : C3_CODE_OR, left, right);
}

static C3Code *
parse_prefixed (C3CodeParser *self)
{
  const char *sign = self->tokens.token.text;
  if (!speaks (self, C3_JAVASCRIPT) && accept (self, "not"))
    return new_call (self, "!", c3_code_parse_expression (self, C3_BINDS_COMPARISON), NULL);
  if (!accept (self, speaks (self, C3_JAVASCRIPT | C3_PHP) ? "! - ... ++ -- @ await new typeof var echo"
                                                           : "! - * ** & \\ ++ -- await"))
    return c3_code_parse_operand (self);

  C3Code *operand = c3_code_parse_expression (self, C3_BINDS_PREFIX);
  if (c3_is_one_of (sign, "++ --"))
    return new_code (self, C3_CODE_ASSIGN, operand, NULL);
  if (*sign == '-' && operand->kind == C3_CODE_NUMBER)
    return new_word (self, C3_CODE_NUMBER,
                     c3_arena_concat (self->tokens.shell->arena, "-", operand->text, ""));
  return c3_is_one_of (sign, "* ** ...")
             ? new_code (self, strcmp (sign, "**") == 0 ? C3_CODE_KEYWORDS : C3_CODE_SPREAD, operand, NULL)
         : c3_is_one_of (sign, "! - typeof") ? new_call (self, sign, operand, NULL)
                                             : operand;
}

C3Code *
c3_code_parse_expression (C3CodeParser *self, C3Precedence level)
{
  descend (self);
  C3Code *left = parse_prefixed (self);
  for (C3Precedence found; (found = find_precedence (self)) >= level;)
    left = parse_operation (self, left, found);
  self->depth--;
  return left;
}

C3Code *
c3_code_parse_tuple (C3CodeParser *self, C3Precedence level)
{
  C3Code *first = c3_code_parse_expression (self, level);
  if (!speaks (self, C3_PYTHON) || !is_at (self, ","))
    return first;
  for (C3Code *last = first; accept (self, ",") && !is_cut_off (self) && !is_at (self, "= in");)
    last = last->next = c3_code_parse_expression (self, level);
  return new_code (self, C3_CODE_LIST, first, NULL);
}
