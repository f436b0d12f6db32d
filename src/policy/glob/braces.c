#include "policy/glob/braces.h"

#include "base/error.h"
#include "base/i18n.h"
#include "policy/glob/segment.h"

#include <string.h>

static gboolean
check_brackets (const char *glob, GError **error)
{
  guint open_braces = 0;
  for (const char *at = glob; *at != '\0';)
    {
      const char *next = *at == '[' ? c3_segment_class_end (at) : at + 1;
      if (next == NULL)
        return c3_fail (error, C3_ERROR_INVALID,
                        _ ("a '[' is not closed; add ']', or write [[] to match the character itself"));
      if (*at == '[' && next[-2] == ':' && g_strstr_len (at + 1, next - at - 1, "[:") != NULL)
        return c3_fail (error, C3_ERROR_INVALID,
                        _ ("named classes are not supported; write a range such as [0-9]"));
      open_braces += *at == '{';
      open_braces -= *at == '}' && open_braces > 0;
      at = next;
    }
  return open_braces == 0
         || c3_fail (error, C3_ERROR_INVALID,
                     _ ("a '{' is not closed; add '}', or write [{] to match the character itself"));
}

static GPtrArray *
list_of (const char *text, gsize length)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (list, g_strndup (text, length));
  return list;
}

static gboolean
check_count (guint count, GError **error)
{
  return count <= C3_GLOB_MAX_ALTERNATIVES
         || c3_fail (error, C3_ERROR_LIMIT,
                     _ ("its braces give more than the limit of 1,024 alternatives; split it"));
}

/* Replaces *@heads with each head followed by each tail. */
static gboolean
multiply (GPtrArray **heads, const GPtrArray *tails, GError **error)
{
  if (!check_count ((*heads)->len * tails->len, error))
    return FALSE;
  g_autoptr (GPtrArray) old = *heads;
  *heads = g_ptr_array_new_full (old->len * tails->len, g_free);
  for (guint i = 0; i < old->len; i++)
    for (guint j = 0; j < tails->len; j++)
      g_ptr_array_add (*heads, g_strconcat (old->pdata[i], tails->pdata[j], NULL));
  return TRUE;
}

static GPtrArray *expand_sequence (const char **at, gboolean in_group, GError **error);

static GPtrArray *
expand_group (const char **at, GError **error)
{
  g_autoptr (GPtrArray) choices = g_ptr_array_new_with_free_func (g_free);
  guint n_parts = 0;
  for (; **at != '}'; n_parts++)
    {
      (*at)++;
      GPtrArray *part = expand_sequence (at, TRUE, error);
      if (part == NULL)
        return NULL;
      g_ptr_array_extend_and_steal (choices, part);
      if (!check_count (choices->len, error))
        return NULL;
    }
  (*at)++;

  for (guint i = 0; n_parts == 1 && i < choices->len; i++)
    {
      g_autofree char *inside = choices->pdata[i];
      choices->pdata[i] = g_strconcat ("{", inside, "}", NULL);
    }
  return g_steal_pointer (&choices);
}

static const char *
skip_plain_text (const char *at, gboolean in_group)
{
  while (*at != '\0' && *at != '{' && !(in_group && (*at == ',' || *at == '}')))
    at = *at == '[' ? c3_segment_class_end (at) : at + 1;
  return at;
}

/* The glob's length bounds the recursion. */
static GPtrArray *
expand_sequence (const char **at, gboolean in_group, GError **error)
{
  const char *start = *at;
  *at = skip_plain_text (start, in_group);
  g_autoptr (GPtrArray) results = list_of (start, *at - start);
  while (**at == '{')
    {
      g_autoptr (GPtrArray) choices = expand_group (at, error);
      if (choices == NULL)
        return NULL;
      start = *at;
      *at = skip_plain_text (start, in_group);
      g_autoptr (GPtrArray) text = list_of (start, *at - start);
      if (!multiply (&choices, text, error) || !multiply (&results, choices, error))
        return NULL;
    }
  return g_steal_pointer (&results);
}

GPtrArray *
c3_braces_expand (const char *glob, GError **error)
{
  return check_brackets (glob, error) ? expand_sequence (&glob, FALSE, error) : NULL;
}
