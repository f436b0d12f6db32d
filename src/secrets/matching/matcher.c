#include "secrets/matching/matcher.h"

#include <string.h>

#define ROOT 0
#define NONE 0
#define FILTER_BITS 20
/* A probe of GRAM bytes at every STRIDE-th place falls once within the first bytes of each pattern. */
#define STRIDE 4
#define GRAM (C3_PATTERN_MIN_LENGTH - STRIDE + 1)

typedef struct
{
  guint32 child;
  guint32 sibling;
  guint32 fallback; /* The node of the longest proper suffix. */
  guint32 ending;   /* The first pattern that ends here. */
  guint32 depth : 24;
  guint32 byte : 8;
} Node;

typedef struct
{
  guint id;
  guint32 length : 31;
  guint32 has_head : 1;
  guint32 next;
} Ending;

struct C3Matcher
{
  Node *nodes;
  guint32 n_nodes;
  guint32 capacity;
  GArray *endings;
  gsize shortest;
  guint8 is_head[256];
  guint8 is_used[256];
  /* The first two levels branch too widely for a list of siblings. */
  guint32 first[256];
  guint32 second[256][256];
  guint64 filter[(1 << FILTER_BITS) / 64];
};

/* Reads C3_PATTERN_MIN_LENGTH bytes, of which the first @length count. */
static inline guint
hash (const char *bytes, guint length)
{
  guint64 word;
  memcpy (&word, bytes, sizeof word);
  return (guint) ((GUINT64_FROM_LE (word) * (0x9e3779b97f4a7c15U << (64 - 8 * length)))
                  >> (64 - FILTER_BITS));
}

static void
filter_add (C3Matcher *self, guint bit)
{
  self->filter[bit / 64] |= (guint64) 1 << bit % 64;
}

static inline gboolean
filter_has (const C3Matcher *self, guint bit)
{
  return (self->filter[bit / 64] >> bit % 64 & 1) != 0;
}

static inline guint32
find_child (const C3Matcher *self, guint32 parent, guint8 byte)
{
  const Node *node = &self->nodes[parent];
  if (node->depth < 2)
    return parent == ROOT ? self->first[byte] : self->second[node->byte][byte];
  guint32 child = node->child;
  while (child != NONE && self->nodes[child].byte != byte)
    child = self->nodes[child].sibling;
  return child;
}

static inline guint32
advance (const C3Matcher *self, guint32 state, guint8 byte)
{
  guint32 child;
  while ((child = find_child (self, state, byte)) == NONE && state != ROOT)
    state = self->nodes[state].fallback;
  return child;
}

C3Matcher *
c3_matcher_new (void)
{
  C3Matcher *self = g_new0 (C3Matcher, 1);
  self->nodes = g_new0 (Node, 1);
  self->n_nodes = self->capacity = 1;
  self->shortest = C3_PATTERN_MAX_LENGTH;
  self->endings = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Ending)), 1);
  return self;
}

void
c3_matcher_free (C3Matcher *self)
{
  g_free (self->nodes);
  g_array_unref (self->endings);
  g_free (self);
}

static inline guint32
ensure_child (C3Matcher *self, guint32 parent, guint8 byte)
{
  guint32 child = find_child (self, parent, byte);
  if (child != NONE)
    return child;
  if (self->n_nodes == self->capacity)
    self->nodes = g_renew (Node, self->nodes, self->capacity *= 2);
  child = self->n_nodes++;
  Node *above = &self->nodes[parent];
  self->nodes[child] =
      (Node){ .sibling = above->child, .depth = (above->depth + 1) & 0xffffff, .byte = byte };
  above->child = child;
  self->is_used[byte] = TRUE;
  if (above->depth < 2)
    (parent == ROOT ? self->first : self->second[above->byte])[byte] = child;
  return child;
}

static void
add_ending (C3Matcher *self, guint32 at, const C3Pattern *pattern)
{
  Node *node = &self->nodes[at];
  const Ending ending = { pattern->id, node->depth, pattern->heads != NULL, node->ending };
  node->ending = self->endings->len;
  g_array_append_val (self->endings, ending);
}

void
c3_matcher_add (C3Matcher *self, const C3Pattern *pattern)
{
  g_assert (pattern->length >= C3_PATTERN_MIN_LENGTH && pattern->length <= C3_PATTERN_MAX_LENGTH);
  char start[2 * C3_PATTERN_MIN_LENGTH] = { 0 };
  memcpy (start, pattern->bytes, C3_PATTERN_MIN_LENGTH);
  filter_add (self, hash (start, C3_PATTERN_MIN_LENGTH));
  for (guint i = 0; i < STRIDE; i++)
    filter_add (self, hash (start + i, GRAM));

  self->shortest = MIN (self->shortest, pattern->length);
  guint32 node = ROOT;
  for (gsize i = 0; i < pattern->length; i++)
    node = ensure_child (self, node, pattern->bytes[i]);
  add_ending (self, node, pattern);
  for (const char *tail = pattern->tails; tail != NULL && *tail != '\0'; tail++)
    add_ending (self, ensure_child (self, node, *tail), pattern);
  for (const char *head = pattern->heads; head != NULL && *head != '\0'; head++)
    self->is_head[(guint8) *head] = TRUE;
}

/* Breadth first, as a node's fallback is nearer to the root. */
void
c3_matcher_compile (C3Matcher *self)
{
  g_autofree guint32 *queue = g_new (guint32, self->n_nodes);
  Node *nodes = self->nodes;
  Ending *endings = &g_array_index (self->endings, Ending, 0);
  queue[0] = ROOT;
  for (guint32 i = 0, length = 1; i < length; i++)
    for (guint32 child = nodes[queue[i]].child; child != NONE; child = nodes[child].sibling)
      {
        Node *node = &nodes[child];
        node->fallback = queue[i] == ROOT ? ROOT : advance (self, nodes[queue[i]].fallback, node->byte);
        guint32 *last = &node->ending;
        while (*last != NONE)
          last = &endings[*last].next;
        *last = nodes[node->fallback].ending;
        queue[length++] = child;
      }
}

gboolean
c3_matcher_is_empty (const C3Matcher *self)
{
  return self->n_nodes == 1;
}

gsize
c3_matcher_get_shortest (const C3Matcher *self)
{
  return self->shortest;
}

gboolean
c3_matcher_uses (const C3Matcher *self, guint8 byte)
{
  return self->is_used[byte];
}

/* The first place from @at on where a pattern may start. Near the end that is any place. */
static gsize
skip (const C3Matcher *self, const GString *text, gsize at)
{
  const char *bytes = text->str;
  for (const gsize end = text->len; at + STRIDE + C3_PATTERN_MIN_LENGTH <= end; at += STRIDE)
    if (G_UNLIKELY (filter_has (self, hash (bytes + at + STRIDE - 1, GRAM))))
      for (gsize start = at; start < at + STRIDE; start++)
        if (filter_has (self, hash (bytes + start, C3_PATTERN_MIN_LENGTH)))
          return start;
  return at;
}

static gsize
include_head (const C3Matcher *self, const GString *text, gsize start)
{
  return start - (start > 0 && self->is_head[(guint8) text->str[start - 1]]);
}

static void
report (const C3Matcher *self, const C3Search *search, guint32 first, gsize end)
{
  for (const Ending *ending; first != NONE; first = ending->next)
    {
      ending = &g_array_index (self->endings, Ending, first);
      const gsize start = end - ending->length;
      search->match (ending->id, ending->has_head ? include_head (self, search->text, start) : start, end,
                     search->data);
    }
}

void
c3_matcher_search (const C3Matcher *self, const C3Search *search, C3Cursor *cursor)
{
  const GString *text = search->text;
  guint32 state = cursor->state;
  /* The filter takes over where the automaton has little to lose, and never sees a place twice. */
  for (gsize at = cursor->at, unfiltered = 0; at < text->len;)
    {
      const gsize depth = self->nodes[state].depth;
      if (depth < C3_PATTERN_MIN_LENGTH && at - depth >= unfiltered)
        {
          at -= depth;
          const gsize rest = text->len - at;
          if (rest < search->n_shared && self->nodes[search->done->state].depth <= rest)
            {
              state = search->done->state;
              break;
            }
          at = skip (self, text, at);
          unfiltered = at + 1;
          state = ROOT;
        }
      state = advance (self, state, text->str[at++]);
      if (self->nodes[state].ending != NONE)
        report (self, search, self->nodes[state].ending, at);
    }
  while (state != ROOT && self->nodes[state].child == NONE)
    state = self->nodes[state].fallback;
  *cursor = (C3Cursor){ text->len, state };
}

gsize
c3_matcher_find_undecided (const C3Matcher *self, const GString *text, const C3Cursor *cursor)
{
  return include_head (self, text, cursor->at - self->nodes[cursor->state].depth);
}
