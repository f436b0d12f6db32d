#include "policy/glob/glob.h"

#include "base/error.h"
#include "base/i18n.h"
#include "policy/glob/braces.h"
#include "policy/glob/segment.h"

#include <string.h>

typedef enum
{
  SEGMENT_LITERAL,
  SEGMENT_WILD,
  SEGMENT_GLOBSTAR,
} SegmentKind;

typedef struct
{
  const char *text;
  guint length;
  SegmentKind kind;
} Segment;

typedef enum
{
  AT_ANY_DEPTH = 1 << 0,
  AT_ROOT = 1 << 1,
  AT_HOME = 1 << 2,
  AT_TOP = 1 << 3, /* Of the file system. */
} Anchoring;

typedef enum
{
  SYNTAX_LITERAL,
  SYNTAX_NARROW,
  SYNTAX_FULL,
} Syntax;

/* One alternative of the braces. */
typedef struct
{
  char *text; /* The segments point into it. */
  Segment *segments;
  guint n_segments;
  guint n_ups; /* Leading ".." components. */
  Anchoring anchoring;
  gboolean crosses; /* Two stars inside a name cross folders, so segments and components do not pair up. */
} Pattern;

struct C3Glob
{
  C3Sketch sketch; /* What all patterns need. */
  gsize size;
  guint n_patterns;
  Pattern patterns[];
};

static gboolean
starts_with_component (const char *text, const char *component)
{
  const gsize length = strlen (component);
  return strncmp (text, component, length) == 0 && (text[length] == '/' || text[length] == '\0');
}

static gboolean
has_inner_slash (const char *text)
{
  const char *rest = text + strcspn (text, "/");
  return rest[strspn (rest, "/")] != '\0';
}

static Anchoring
anchoring_of (const char *text, Syntax syntax)
{
  if (syntax == SYNTAX_LITERAL)
    return text[0] == '/' ? AT_TOP : AT_ROOT;
  if (text[0] == '/')
    return AT_ROOT | AT_TOP;
  if (starts_with_component (text, "~"))
    return AT_HOME;
  if (starts_with_component (text, ".") || starts_with_component (text, ".."))
    return AT_ROOT;
  const gboolean floats =
      syntax == SYNTAX_FULL ? g_str_has_prefix (text, "**") : starts_with_component (text, "**");
  return has_inner_slash (text) && !floats ? AT_ROOT : AT_ANY_DEPTH;
}

static gboolean
ends_in_globstar (const Pattern *self)
{
  return self->n_segments > 0 && self->segments[self->n_segments - 1].kind == SEGMENT_GLOBSTAR;
}

static void
add_segment (Pattern *self, const char *text, gboolean literal)
{
  const SegmentKind kind = literal || strpbrk (text, "*?[") == NULL ? SEGMENT_LITERAL
                           : strcmp (text, "**") == 0               ? SEGMENT_GLOBSTAR
                                                                    : SEGMENT_WILD;
  const gboolean is_up = strcmp (text, "..") == 0;
  const gboolean at_any_depth =
      ends_in_globstar (self) || (self->n_segments == 0 && self->anchoring == AT_ANY_DEPTH);
  if (strcmp (text, ".") == 0 || (at_any_depth && (is_up || kind == SEGMENT_GLOBSTAR)))
    return;
  /* Where a name may lie at any depth already, its leading stars need not cross folders. */
  if (at_any_depth && text[strspn (text, "*")] != '\0')
    text += MAX (strspn (text, "*"), 1) - 1;
  if (!is_up)
    self->segments[self->n_segments++] = (Segment){ text, (guint) strlen (text), kind };
  else if (self->n_segments > 0)
    self->n_segments--;
  else
    self->n_ups++;
}

/* Takes @text. */
static void
add_pattern (C3Glob *glob, char *text, Syntax syntax)
{
  guint room = 1;
  for (const char *at = text; *at != '\0'; at++)
    room += *at == '/';
  glob->size += sizeof (Pattern) + room * sizeof (Segment) + strlen (text);

  Pattern *self = &glob->patterns[glob->n_patterns++];
  *self = (Pattern){ text, g_new (Segment, room), 0, 0, anchoring_of (text, syntax) };
  /* A glob with no slash is about one name. */
  const gboolean may_cross = syntax == SYNTAX_FULL && has_inner_slash (text);
  char *rest = NULL;
  for (char *part = strtok_r (text + (self->anchoring == AT_HOME), "/", &rest); part != NULL;
       part = strtok_r (NULL, "/", &rest))
    add_segment (self, part, syntax == SYNTAX_LITERAL);
  /* A match covers all below it anyway, and this way it covers the folder itself too. */
  self->n_segments -= ends_in_globstar (self);

  C3Sketch sketch = { 0 };
  /* A segment after one that crosses may start in the middle of a name, so the sketch ends there. */
  for (const Segment *at = self->segments; at < self->segments + self->n_segments && !self->crosses; at++)
    if (at->kind == SEGMENT_LITERAL)
      c3_sketch_add (&sketch, at->text, at->length, TRUE, TRUE);
    else if (at->kind == SEGMENT_WILD)
      {
        c3_segment_sketch (at->text, &sketch);
        self->crosses = may_cross && c3_segment_has_double_star (at->text);
      }
  for (gsize i = 0; i < G_N_ELEMENTS (sketch.bits); i++)
    glob->sketch.bits[i] = glob->n_patterns == 1 ? sketch.bits[i] : glob->sketch.bits[i] & sketch.bits[i];
}

static C3Glob *
allocate (guint n_patterns)
{
  return g_malloc0 (sizeof (C3Glob) + n_patterns * sizeof (Pattern));
}

static C3Glob *
compile (const char *text, Syntax syntax, GError **error)
{
  if (strlen (text) > C3_GLOB_MAX_LENGTH)
    {
      c3_fail (error, C3_ERROR_LIMIT, _ ("it is longer than the limit of 4 KiB; split it"));
      return NULL;
    }
  g_autofree char *folded = g_strstrip (c3_fold (text));
  for (char *at = folded; (at = strchr (at, '\\')) != NULL;)
    *at = '/';
  if (folded[0] == '!')
    {
      c3_fail (error, C3_ERROR_INVALID,
               _ ("a leading '!' would loosen the rules; narrow one rule with {\"glob\": ..., \"except\": "
                  "[...]}"));
      return NULL;
    }
  if (folded[0] != '\0' && strpbrk (folded, "{[") == NULL)
    {
      C3Glob *plain = allocate (1);
      add_pattern (plain, g_steal_pointer (&folded), syntax);
      return plain;
    }
  g_autoptr (GPtrArray) alternatives = c3_braces_expand (folded, error);
  if (alternatives == NULL)
    return NULL;

  g_autoptr (C3Glob) self = allocate (alternatives->len);
  for (guint i = 0; i < alternatives->len; i++)
    {
      /* As in "{a, b}". */
      if (*g_strstrip (alternatives->pdata[i]) == '\0')
        {
          c3_fail (error, C3_ERROR_INVALID, _ ("it is blank; remove it, or name a file"));
          return NULL;
        }
      add_pattern (self, g_steal_pointer (&alternatives->pdata[i]), syntax);
    }
  return g_steal_pointer (&self);
}

C3Glob *
c3_glob_new (const char *text, GError **error)
{
  return compile (text, SYNTAX_FULL, error);
}

C3Glob *
c3_glob_new_narrow (const char *text, GError **error)
{
  return compile (text, SYNTAX_NARROW, error);
}

C3Glob *
c3_glob_new_literal (const char *path)
{
  C3Glob *self = allocate (1);
  add_pattern (self, c3_fold (path), SYNTAX_LITERAL);
  return self;
}

void
c3_glob_free (C3Glob *self)
{
  for (guint i = 0; self != NULL && i < self->n_patterns; i++)
    {
      g_free (self->patterns[i].text);
      g_free (self->patterns[i].segments);
    }
  g_free (self);
}

const C3Sketch *
c3_glob_get_sketch (const C3Glob *self)
{
  return &self->sketch;
}

gsize
c3_glob_get_size (const C3Glob *self)
{
  return self->size;
}

static gboolean
run_matches (const Segment *run, guint run_length, const C3Key *key, guint start)
{
  for (guint i = 0; i < run_length; i++)
    {
      gsize length = 0;
      const char *name = c3_key_get_component (key, start + i, &length);
      if (run[i].kind == SEGMENT_LITERAL ? length != run[i].length || memcmp (name, run[i].text, length) != 0
                                         : !c3_segment_matches (run[i].text, name, length))
        return FALSE;
    }
  return TRUE;
}

static guint
measure_run (const Pattern *self, guint first)
{
  guint length = 0;
  while (first + length < self->n_segments && self->segments[first + length].kind != SEGMENT_GLOBSTAR)
    length++;
  return length;
}

gboolean
c3_glob_is_unbounded (const C3Glob *self)
{
  for (const Pattern *pattern = self->patterns; pattern < self->patterns + self->n_patterns; pattern++)
    if (pattern->crosses || measure_run (pattern, 0) < pattern->n_segments)
      return TRUE;
  return FALSE;
}

static int
match_across (const Pattern *self, const C3Key *key, guint first, guint limit, guint min_depth)
{
  g_autoptr (GString) glob = g_string_new (self->segments[0].text);
  for (guint i = 1; i < self->n_segments; i++)
    g_string_append (g_string_append_c (glob, '/'), self->segments[i].text);
  return c3_segments_match_across (glob->str, key, first, limit, min_depth);
}

/* Places each run of segments between globstars as early as it fits. An earlier place never spoils a later
 * run, so nothing is tried twice. Returns the depth at which the last run ends, or -1. */
static int
match_from (const Pattern *self, const C3Key *key, guint at, guint min_depth)
{
  const guint depth = c3_key_get_depth (key);
  gboolean slides = self->anchoring == AT_ANY_DEPTH;
  if (self->crosses)
    return match_across (self, key, at, slides ? depth : at + 1, min_depth);
  for (guint first = 0;; slides = TRUE)
    {
      const guint length = measure_run (self, first);
      const gboolean is_last = first + length == self->n_segments;
      for (;; at++)
        {
          if (at + length > depth)
            return -1;
          if ((!is_last || at + length >= min_depth) && run_matches (self->segments + first, length, key, at))
            break;
          if (!slides)
            return -1;
        }
      at += length;
      if (is_last)
        return (int) at;
      first += length + 1;
    }
}

static int
outermost (int a, int b)
{
  return a < 0 ? b : b < 0 ? a : MIN (a, b);
}

static int
match_at_bases (const Pattern *self, const C3Key *key, const C3Base *bases, guint n_bases, guint ceiling,
                guint min_depth)
{
  int found = -1;
  for (guint i = 0; i < n_bases; i++)
    {
      const guint start = bases[i].depth - MIN (self->n_ups, bases[i].depth);
      if (start <= bases[i].shared && (ceiling == 0 || start < ceiling))
        found = outermost (found, match_from (self, key, start, min_depth));
    }
  return found;
}

/* Whether the first run of segments fits above @ceiling, so that a match is not wholly inside that folder. */
static gboolean
starts_above (const Pattern *self, const C3Key *key, guint at, guint ceiling)
{
  if (self->crosses)
    return match_across (self, key, at, ceiling, 0) >= 0;
  for (const guint length = measure_run (self, 0); at < ceiling && at + length <= c3_key_get_depth (key);
       at++)
    if (run_matches (self->segments, length, key, at))
      return TRUE;
  return FALSE;
}

static int
match_pattern (const Pattern *self, const C3Key *key, const C3Anchors *anchors, guint min_depth)
{
  static const C3Base top = { 0, 0 };
  if (self->anchoring == AT_ANY_DEPTH)
    {
      const C3Base *floor = anchors->floor != NULL ? anchors->floor : &top;
      const int found = match_at_bases (self, key, floor, 1, anchors->ceiling, min_depth);
      return anchors->ceiling > 0 && found > (int) anchors->ceiling
                     && !starts_above (self, key, floor->depth, anchors->ceiling)
                 ? -1
                 : found;
    }
  if (self->anchoring == AT_HOME)
    return match_at_bases (self, key, anchors->homes, anchors->n_homes, 0, min_depth);

  const guint n_roots = (self->anchoring & AT_ROOT) != 0 ? anchors->n_roots : 0;
  return outermost (match_at_bases (self, key, anchors->roots, n_roots, anchors->ceiling, min_depth),
                    (self->anchoring & AT_TOP) != 0 ? match_from (self, key, 0, min_depth) : -1);
}

int
c3_glob_match (const C3Glob *self, const C3Key *key, const C3Anchors *anchors, guint min_depth)
{
  int found = -1;
  if (c3_sketch_covers (c3_key_get_sketch (key), &self->sketch))
    for (guint i = 0; i < self->n_patterns; i++)
      found = outermost (found, match_pattern (&self->patterns[i], key, anchors, min_depth));
  return found;
}

gboolean
c3_glob_leads_through (const C3Glob *self, const C3Key *key, const C3Anchors *anchors)
{
  for (guint i = 0; i < self->n_patterns; i++)
    for (Pattern start = self->patterns[i]; start.n_segments-- > 1;)
      if (start.segments[start.n_segments - 1].kind == SEGMENT_LITERAL
          && match_pattern (&start, key, anchors, c3_key_get_depth (key)) >= 0)
        return TRUE;
  return FALSE;
}

gboolean
c3_glob_matches_component (const C3Glob *self, const C3Key *key, guint index)
{
  for (guint i = 0; i < self->n_patterns; i++)
    if (self->patterns[i].n_segments == 1 && run_matches (self->patterns[i].segments, 1, key, index))
      return TRUE;
  return FALSE;
}

void
c3_glob_collect_folders (const C3Glob *self, GHashTable *folders)
{
  g_autoptr (GString) folder = g_string_sized_new (64);
  for (const Pattern *pattern = self->patterns; pattern < self->patterns + self->n_patterns; pattern++)
    {
      g_string_truncate (folder, 0);
      for (guint i = 0; i < pattern->n_segments && pattern->segments[i].kind == SEGMENT_LITERAL; i++)
        {
          g_string_append_len (g_string_append_c (folder, '/'), pattern->segments[i].text,
                               pattern->segments[i].length);
          if (!g_hash_table_contains (folders, folder->str))
            g_hash_table_add (folders, g_strndup (folder->str, folder->len));
        }
    }
}
