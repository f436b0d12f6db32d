#include "secrets/redactor.h"

#include "secrets/matching/layer.h"

#include <string.h>

/* All layers of one block fit into the processor's first cache, and glibc copies longer ones more slowly. */
#define BLOCK_SIZE ((gsize) 1792)
#define MAX_FLUSHED 4
/* Passing over fewer bytes would cost more than searching them. */
#define MIN_BINARY_LENGTH 128

G_STATIC_ASSERT (C3_REDACT_MIN_LENGTH >= C3_PATTERN_MIN_LENGTH);

typedef enum
{
  RAW,
  URL,
  JSON,
  JSON_IN_JSON,
  URL_IN_JSON,
  UNWRAPPED,
  FORM, /* Left out unless a value has a space. */
  N_LAYERS,
} LayerName;

/* Text without escapes passes through a layer, so those above JSON also read what is not in JSON. */
static const struct
{
  LayerName below;
  const C3Escaping *escaping;
} stack[N_LAYERS] = {
  [URL] = { RAW, &c3_url_escaping },
  [JSON] = { RAW, &c3_backslash_escaping },
  [JSON_IN_JSON] = { JSON, &c3_backslash_escaping },
  [URL_IN_JSON] = { JSON_IN_JSON, &c3_url_escaping },
  [UNWRAPPED] = { JSON_IN_JSON, &c3_line_wrapping },
  [FORM] = { RAW, &c3_form_escaping },
};

struct C3Redactor
{
  GArray *secrets;
  guint n_secrets;
  C3Matcher *matcher;
  LayerName n_layers;
  guint8 is_binary[256]; /* The bytes that are in no spelling of a secret, and in no escape. */
};

/* Where a secret stands in the input. */
typedef struct
{
  guint64 start;
  guint64 end;
  guint secret;
} Span;

struct C3Redaction
{
  const C3Redactor *redactor;
  C3FoundFunc found;
  gpointer data;
  C3Layer layers[N_LAYERS];
  const C3Layer *searched;
  GArray *spans;     /* Those that one not yet found may precede. */
  guint64 *reported; /* For each secret, where its last span ended. */
  guint64 decided;   /* No span that is not yet written starts before it. */
  guint64 written;   /* The input before it is passed on or replaced. */
  guint64 replaced;  /* The end of the last stretch that was replaced. */
  guint64 n_binary;  /* Bytes that went past the layers, whose offsets leave them out. */
};

C3Redactor *
c3_redactor_new (GArray *secrets)
{
  C3Redactor *self = g_new (C3Redactor, 1);
  *self = (C3Redactor){ g_array_ref (secrets), secrets->len, c3_matcher_new (), FORM };
  for (guint i = 0; i < secrets->len; i++)
    {
      const char *value = g_array_index (secrets, C3Secret, i).value;
      if (strlen (value) >= C3_REDACT_MIN_LENGTH)
        c3_spellings_add (self->matcher, value, i);
      if (strchr (value, ' ') != NULL)
        self->n_layers = N_LAYERS;
    }
  c3_matcher_compile (self->matcher);
  for (guint byte = 0; byte <= G_MAXUINT8; byte++)
    self->is_binary[byte] = !g_ascii_isprint (byte) && byte != '\r' && byte != '\n'
                            && !c3_matcher_uses (self->matcher, (guint8) byte);
  return self;
}

void
c3_redactor_free (C3Redactor *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->secrets);
  c3_matcher_free (self->matcher);
  g_free (self);
}

C3Redaction *
c3_redaction_new (const C3Redactor *redactor, C3FoundFunc found, gpointer data)
{
  C3Redaction *self = g_new (C3Redaction, 1);
  *self = (C3Redaction){ redactor, found, data, .spans = g_array_new (FALSE, FALSE, sizeof (Span)),
                         .reported = g_new0 (guint64, redactor->n_secrets) };
  for (LayerName i = RAW; i < N_LAYERS; i++)
    c3_layer_init (&self->layers[i], i == RAW ? NULL : &self->layers[stack[i].below], stack[i].escaping);
  return self;
}

void
c3_redaction_free (C3Redaction *self)
{
  if (self == NULL)
    return;
  for (LayerName i = RAW; i < N_LAYERS; i++)
    c3_layer_clear (&self->layers[i]);
  g_array_unref (self->spans);
  g_free (self->reported);
  g_free (self);
}

static void
add_span (guint secret, gsize start, gsize end, gpointer data)
{
  const C3Redaction *self = data;
  Span span = { self->searched->start + start, self->searched->start + end, secret };
  for (const C3Layer *layer = self->searched; layer->below != NULL; layer = layer->below)
    span =
        (Span){ c3_layer_locate (layer, span.start, FALSE), c3_layer_locate (layer, span.end, TRUE), secret };
  g_array_append_val (self->spans, span);
}

static int
compare_spans (gconstpointer first, gconstpointer second)
{
  const Span *a = first;
  const Span *b = second;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  if (a->end != b->end)
    return a->end > b->end ? -1 : 1;
  return (a->secret > b->secret) - (a->secret < b->secret);
}

static void
pass_on (C3Redaction *self, guint64 end, GString *out)
{
  const C3Layer *raw = &self->layers[RAW];
  if (out != NULL && end > self->written)
    g_string_append_len (out, raw->text->str + (self->written - raw->start), (gssize) (end - self->written));
  self->written = MAX (self->written, end);
}

/* Spans that overlap are replaced as one, by the stand-in of the first and longest. */
static void
replace (C3Redaction *self, const Span *span, GString *out)
{
  const C3Secret *secret = &g_array_index (self->redactor->secrets, C3Secret, span->secret);
  pass_on (self, span->start, out);
  if (out != NULL && span->start >= self->replaced)
    g_string_append (out, secret->stand_in);
  self->replaced = MAX (self->replaced, span->end);
  self->written = MAX (self->written, span->end);

  guint64 *reported = &self->reported[span->secret];
  if (self->found != NULL && span->start >= *reported)
    self->found (secret, self->n_binary + span->start, self->data);
  *reported = MAX (*reported, span->end);
}

static void
process (C3Redaction *self, gboolean is_over, GString *out)
{
  const C3Matcher *matcher = self->redactor->matcher;
  const LayerName n_layers = self->redactor->n_layers;
  const guint n_sorted = self->spans->len;
  guint64 undecided[N_LAYERS] = { 0 };
  for (LayerName i = RAW; i < n_layers; i++)
    {
      C3Layer *layer = &self->layers[i];
      self->searched = layer;
      if (i != RAW)
        c3_layer_decode (layer, is_over);
      const C3Search search = { layer->text, add_span, self, &self->layers[stack[i].below].cursor,
                                c3_layer_count_shared (layer) };
      c3_matcher_search (matcher, &search, &layer->cursor);
      undecided[i] = layer->start;
      undecided[i] +=
          is_over ? layer->text->len : c3_matcher_find_undecided (matcher, layer->text, &layer->cursor);
    }
  for (LayerName i = n_layers - 1; i > RAW; i--)
    {
      const guint64 below = c3_layer_locate (&self->layers[i], undecided[i], FALSE);
      undecided[stack[i].below] = MIN (undecided[stack[i].below], below);
    }

  self->decided = undecided[RAW];
  if (self->spans->len > n_sorted)
    g_array_sort (self->spans, compare_spans);
  guint count = 0;
  while (count < self->spans->len && g_array_index (self->spans, Span, count).start < self->decided)
    replace (self, &g_array_index (self->spans, Span, count++), out);
  if (count > 0)
    g_array_remove_range (self->spans, 0, count);
  pass_on (self, self->decided, out);
  for (LayerName i = RAW; i < n_layers; i++)
    c3_layer_forget (&self->layers[i], undecided[i]);
}

/* Without a branch for each byte, as none could be predicted. */
static gboolean
has_binary (const C3Redactor *self, const guint8 probe[static C3_PATTERN_MIN_LENGTH])
{
  guint8 any = 0;
#pragma GCC unroll 8
  for (guint i = 0; i < C3_PATTERN_MIN_LENGTH; i++)
    any |= self->is_binary[probe[i]];
  return any;
}

/* The length of the start of @bytes that ends in a binary byte, and has no room for a secret between two. Any
 * secret would cover a whole probe, as no escape is shorter than what it stands for. */
static gsize
measure_binary (const C3Redactor *self, const guint8 *bytes, gsize length)
{
  const gsize stride = c3_matcher_get_shortest (self->matcher) - C3_PATTERN_MIN_LENGTH + 1;
  gsize end = 0;
  for (gsize at = 0; at + C3_PATTERN_MIN_LENGTH <= length && has_binary (self, bytes + at); at += stride)
    end = at + C3_PATTERN_MIN_LENGTH;
  while (end > 0 && !self->is_binary[bytes[end - 1]])
    end--;
  return end;
}

static void
append (GString *out, const guint8 *bytes, gsize length)
{
  if (out != NULL)
    g_string_append_len (out, (const char *) bytes, (gssize) length);
}

void
c3_redaction_feed (C3Redaction *self, const void *bytes, gsize length, GString *out)
{
  if (c3_matcher_is_empty (self->redactor->matcher))
    {
      append (out, bytes, length);
      return;
    }
  for (const guint8 *at = bytes; length > 0;)
    {
      /* The layers hold nothing back after a binary byte, so the rest of an archive or an image can pass them
       * by. */
      const gsize n_binary = measure_binary (self->redactor, at, length);
      const gboolean is_binary = n_binary >= MIN_BINARY_LENGTH;
      const gsize n_taken = is_binary ? n_binary : MIN (length, BLOCK_SIZE);
      gsize n_searched = is_binary ? 1 : n_taken;
      while (is_binary && !self->redactor->is_binary[at[n_searched - 1]])
        n_searched++;
      append (self->layers[RAW].text, at, n_searched);
      process (self, FALSE, out);
      append (out, at + n_searched, n_taken - n_searched);
      self->n_binary += n_taken - n_searched;
      at += n_taken;
      length -= n_taken;
    }
}

void
c3_redaction_flush (C3Redaction *self, GString *out)
{
  const guint64 end = self->layers[RAW].start + self->layers[RAW].text->len;
  if (end - self->decided <= MAX_FLUSHED)
    pass_on (self, end, out);
}

void
c3_redaction_finish (C3Redaction *self, GString *out)
{
  process (self, TRUE, out);
}

gboolean
c3_redact (const C3Redactor *self, GString *text)
{
  g_autoptr (C3Redaction) redaction = c3_redaction_new (self, NULL, NULL);
  g_autoptr (GString) out = g_string_sized_new (text->len);
  c3_redaction_feed (redaction, text->str, text->len, out);
  c3_redaction_finish (redaction, out);
  if (redaction->replaced == 0)
    return FALSE;
  g_string_append_len (g_string_truncate (text, 0), out->str, (gssize) out->len);
  return TRUE;
}
