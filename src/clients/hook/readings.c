/* The path that a hook sees is not always the file that the client then touches. */
#include "clients/hook/call.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

#define SHELL_SPECIALS " \t()[]{};|*?$`'\"#&<>!~,"
/* Gemini stops after 50 folders, but does not count those that it ignores. */
#define SEARCHED_FOLDERS 20000

/* Takes @reading, which may be NULL. */
static void
put_at (GPtrArray *readings, int index, char *reading)
{
  if (reading != NULL && *reading != '\0' && !c3_texts_contain (readings, reading))
    g_ptr_array_insert (readings, index, reading);
  else
    g_free (reading);
}

static void
put_first (GPtrArray *readings, char *reading)
{
  put_at (readings, 0, reading);
}

static void
put_last (GPtrArray *readings, char *reading)
{
  put_at (readings, -1, reading);
}

char *
c3_trim_like_javascript (const char *text)
{
  const char *start = NULL;
  const char *end = text;
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    {
      const gunichar c = g_utf8_get_char (at);
      if (!g_unichar_isspace (c) && c != '\v' && c != 0xfeff)
        {
          start = start != NULL ? start : at;
          end = g_utf8_next_char (at);
        }
    }
  return start != NULL ? g_strndup (start, end - start) : g_strdup ("");
}

static char *
unescape (const char *path)
{
  char *plain = c3_trim_like_javascript (path);
  char *to = plain;
  for (const char *from = plain; *from != '\0'; from++)
    if (from[0] != '\\' || from[1] == '\0' || strchr (SHELL_SPECIALS, from[1]) == NULL)
      *to++ = *from;
  *to = '\0';
  return plain;
}

/* GLib gives up on a whole text for one bad escape, where other decoders keep it and go on. */
static char *
decode_leniently (const char *text)
{
  GString *plain = g_string_new (NULL);
  for (const char *at = text; *at != '\0'; at++)
    if (at[0] == '%' && g_ascii_isxdigit (at[1]) && g_ascii_isxdigit (at[2]))
      {
        const int byte = g_ascii_xdigit_value (at[1]) * 16 + g_ascii_xdigit_value (at[2]);
        if (byte != 0)
          g_string_append_c (plain, (char) byte);
        at += 2;
      }
    else
      g_string_append_c (plain, *at);
  return g_string_free (plain, FALSE);
}

/* Gemini decodes the whole absolute path, and some of its tools do so twice. */
static void
add_decoded (GPtrArray *readings, const char *cwd, const char *path)
{
  if (strchr (path, '%') == NULL)
    return;
  g_autofree char *absolute = c3_path_normalize (cwd, path);
  g_autofree char *once = g_uri_unescape_string (absolute, NULL);
  if (once != NULL)
    put_first (readings, g_uri_unescape_string (once, NULL));
  put_first (readings, g_strdup (once));
  put_last (readings, decode_leniently (absolute));
}

/* Some servers parse the URI, and some only cut its scheme off. */
static void
add_uri_readings (GPtrArray *readings, const char *uri)
{
  g_autoptr (GString) rest = g_string_new (uri + strlen ("file:"));
  const gboolean has_host = g_str_has_prefix (rest->str, "//");
  g_string_erase (rest, 0, has_host ? 2 : 0);
  put_last (readings, g_strdup (rest->str));
  put_last (readings, decode_leniently (rest->str));

  for (const char *const *space = (const char *const[]){ "\t", "\n", "\r", NULL }; *space != NULL; space++)
    g_string_replace (rest, *space, "", 0);
  g_string_truncate (rest, strcspn (rest->str, "?#"));
  put_first (readings, decode_leniently (rest->str + (has_host ? strcspn (rest->str, "/") : 0)));
}

static const char *
working_folder (const C3ToolCall *self)
{
  return c3_view_get_cwd (c3_policy_get_view (self->policy))->absolute;
}

static const char *
without_mention_sign (const char *path)
{
  return path[0] == '@' ? path + 1 + strspn (path + 1, "/\\") : path;
}

/* Breadth first, as Gemini does. Any file whose path ends in @ending may be the one that it edits. Returns
 * whether it saw every folder. */
static gboolean
add_found (GPtrArray *readings, const char *top, const char *ending)
{
  g_autofree char *name = g_path_get_basename (ending);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (folders, g_strdup (top));
  for (guint i = 0; i < folders->len && i < SEARCHED_FOLDERS; i++)
    {
      g_autoptr (C3Listing) listing = c3_listing_new (folders->pdata[i]);
      for (guint j = 0; listing != NULL && j < listing->children->len; j++)
        {
          const C3Child *child = &g_array_index (listing->children, C3Child, j);
          if (child->type == C3_FILE_FOLDER && strcmp (child->name, ".git") != 0
              && strcmp (child->name, "node_modules") != 0)
            g_ptr_array_add (folders, c3_path_join (folders->pdata[i], child->name));
          else if (child->type != C3_FILE_FOLDER && strcmp (child->name, name) == 0)
            {
              g_autofree char *file = c3_path_join (folders->pdata[i], name);
              if (g_str_has_suffix (file, ending))
                put_first (readings, g_steal_pointer (&file));
            }
        }
    }
  return folders->len <= SEARCHED_FOLDERS;
}

static void
add_gemini_readings (const C3ToolCall *self, const char *path, GPtrArray *readings)
{
  const char *cwd = working_folder (self);
  const char *bare = without_mention_sign (path);
  add_decoded (readings, cwd, path);
  put_first (readings, g_strdup (bare));
  add_decoded (readings, cwd, bare);
  if (!self->tool->finds_file || g_path_is_absolute (path))
    return;

  g_autofree char *direct = c3_path_join (cwd, bare);
  g_autofree char *ending = g_strdelimit (g_strdup (bare), "\\", '/');
  if (!g_file_test (direct, G_FILE_TEST_EXISTS) && !add_found (readings, cwd, ending))
    g_ptr_array_add (self->decisions,
                     c3_decision_new_finding (
                         C3_VERDICT_DENY, C3_CAUSE_INPUT,
                         "There is no file '%.200s' in the working directory, and the project is too large "
                         "to search for the file that you mean. Name the file by its absolute path.",
                         path));
}

GPtrArray *
c3_tool_call_list_readings (const C3ToolCall *self, const char *path)
{
  GPtrArray *readings = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (readings, g_strdup (path));
  /* It is refused as it stands. */
  if (strlen (path) > C3_PATH_MAX_LENGTH)
    return readings;

  g_autofree char *trimmed = c3_trim_like_javascript (path);
  put_last (readings, g_strdup (trimmed));
  if (g_ascii_strncasecmp (trimmed, "file:/", strlen ("file:/")) == 0)
    add_uri_readings (readings, trimmed);
  else if (self->base != NULL && path[0] != '~')
    put_first (readings, c3_path_join (self->base, path));
  if (self->payload->client->rewrite == C3_REWRITE_DECODES)
    add_gemini_readings (self, path, readings);
  else if (self->payload->client->rewrite == C3_REWRITE_UNESCAPES)
    put_first (readings, unescape (path));
  return readings;
}

gboolean
c3_tool_call_find_folders (const C3ToolCall *self, const char *path, GPtrArray *folders)
{
  g_autoptr (GPtrArray) readings = c3_tool_call_list_readings (self, path);
  gboolean found = FALSE;
  for (guint i = 0; i < readings->len; i++)
    {
      g_autoptr (C3Names) all = c3_view_resolve (c3_policy_get_view (self->policy), NULL, readings->pdata[i]);
      for (const C3Names *names = all; names != NULL; names = names->other)
        {
          const char *folder = strstr (all->typed, "..") != NULL ? names->real : names->absolute;
          const char *problem =
              strchr (folder, C3_RESERVED_BYTE) != NULL ? "it holds a control character" : names->problem;
          if (problem != NULL)
            {
              g_ptr_array_add (self->decisions,
                               c3_decision_new_finding (
                                   C3_VERDICT_DENY, C3_CAUSE_INPUT,
                                   "You may not work in '%.200s': %s. Name the folder by its real path.",
                                   path, problem));
              return found;
            }
          if (names->type == C3_FILE_FOLDER)
            put_last (folders, g_strdup (folder));
          found |= names->type == C3_FILE_FOLDER;
        }
    }
  return found;
}

void
c3_tool_call_judge_path (const C3ToolCall *self, const char *path, C3Op op)
{
  g_autoptr (GPtrArray) readings = c3_tool_call_list_readings (self, path);
  /* One decision, so that the log and the leases get the likeliest file alone. */
  C3Decision *strictest = NULL;
  for (guint i = 0; i < readings->len; i++)
    {
      g_autoptr (C3Names) names =
          c3_view_resolve (c3_policy_get_view (self->policy), NULL, readings->pdata[i]);
      const gboolean creates = op == C3_OP_WRITE && names->type == C3_FILE_MISSING;
      /* A path that could not be followed to its end has the type of the last folder on the way. */
      if (op != C3_OP_READ || names->type != C3_FILE_FOLDER || names->problem != NULL || names->other != NULL)
        c3_decision_keep_stricter (&strictest,
                                   c3_policy_decide (self->policy, names, creates ? C3_OP_CREATE : op));
    }
  if (strictest != NULL)
    g_ptr_array_add (self->decisions, strictest);
}
