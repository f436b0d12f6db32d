/* Each event that libyaml reads is made anew for its emitter, without tags, directives or comments. */
#include "base/error.h"
#include "base/i18n.h"
#include "secrets/formats/formats.h"
#include "secrets/formats/tree.h"
#include "secrets/words.h"

#include <errno.h>
#include <string.h>
#include <yaml.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_emitter_t, yaml_emitter_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_event_t, yaml_event_delete)

typedef enum
{
  PLACE_TOP,
  PLACE_ITEM,
  PLACE_KEY,
  PLACE_VALUE,
} Place;

typedef struct
{
  C3Tree *tree;
  GHashTable *anchors; /* So that a password that starts with a star does not pass for an alias. */
  Place places[C3_TREE_MAX_DEPTH + 1]; /* Of the next node at each depth. */
  guint depth;
} Reader;

static int
write_bytes (void *copy, unsigned char *bytes, size_t length)
{
  g_string_append_len (copy, (const char *) bytes, (gssize) length);
  return TRUE;
}

static gboolean
add_anchor (Reader *self, const yaml_char_t *anchor)
{
  if (anchor != NULL)
    g_hash_table_add (self->anchors, g_strdup ((const char *) anchor));
  return anchor == NULL || !c3_looks_like_token ((const char *) anchor);
}

static void
finish_node (Reader *self)
{
  Place *place = &self->places[self->depth];
  c3_tree_pop (self->tree, *place == PLACE_VALUE);
  *place = *place == PLACE_KEY ? PLACE_VALUE : *place == PLACE_VALUE ? PLACE_KEY : *place;
}

static gboolean
copy_scalar (Reader *self, const yaml_event_t *in, yaml_event_t *out)
{
  const Place place = self->places[self->depth];
  const char *value = (const char *) in->data.scalar.value;
  const yaml_scalar_style_t style = in->data.scalar.style;
  /* An anchor with no value is likely a password that starts with an ampersand. */
  if ((*value != '\0' ? place == PLACE_TOP : in->data.scalar.anchor != NULL)
      || !add_anchor (self, in->data.scalar.anchor))
    return FALSE;
  g_autofree char *shown = place == PLACE_KEY ? g_strdup (c3_tree_push (self->tree, value))
                           : place == PLACE_TOP
                               ? g_strdup ("")
                               : c3_tree_add_value (self->tree, value, style == YAML_PLAIN_SCALAR_STYLE);
  finish_node (self);
  return yaml_scalar_event_initialize (out, in->data.scalar.anchor, NULL, (yaml_char_t *) shown, -1, TRUE,
                                       TRUE, strcmp (shown, value) == 0 ? style : YAML_ANY_SCALAR_STYLE);
}

static gboolean
open_collection (Reader *self, const yaml_char_t *anchor, Place first)
{
  if (self->places[self->depth] == PLACE_KEY || self->depth == C3_TREE_MAX_DEPTH
      || !add_anchor (self, anchor))
    return FALSE;
  self->places[++self->depth] = first;
  return TRUE;
}

/* Fails for what no file of credentials has, such as a map that serves as a key. */
static gboolean
copy_event (Reader *self, const yaml_event_t *in, yaml_event_t *out)
{
  switch (in->type)
    {
    case YAML_STREAM_START_EVENT:
      return yaml_stream_start_event_initialize (out, YAML_UTF8_ENCODING);
    case YAML_DOCUMENT_START_EVENT:
      return yaml_document_start_event_initialize (out, NULL, NULL, NULL, in->data.document_start.implicit);
    case YAML_SCALAR_EVENT:
      return copy_scalar (self, in, out);
    case YAML_ALIAS_EVENT:
      if (self->places[self->depth] == PLACE_KEY
          || !g_hash_table_contains (self->anchors, in->data.alias.anchor))
        return FALSE;
      finish_node (self);
      return yaml_alias_event_initialize (out, in->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
      return open_collection (self, in->data.sequence_start.anchor, PLACE_ITEM)
             && yaml_sequence_start_event_initialize (out, in->data.sequence_start.anchor, NULL, TRUE,
                                                      in->data.sequence_start.style);
    case YAML_MAPPING_START_EVENT:
      return open_collection (self, in->data.mapping_start.anchor, PLACE_KEY)
             && yaml_mapping_start_event_initialize (out, in->data.mapping_start.anchor, NULL, TRUE,
                                                     in->data.mapping_start.style);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
      self->depth--;
      finish_node (self);
      return in->type == YAML_MAPPING_END_EVENT ? yaml_mapping_end_event_initialize (out)
                                                : yaml_sequence_end_event_initialize (out);
    case YAML_DOCUMENT_END_EVENT:
      return yaml_document_end_event_initialize (out, TRUE);
    default:
      return yaml_stream_end_event_initialize (out);
    }
}

gboolean
c3_format_read_yaml (C3Masker *masker, const char *text, GError **error)
{
  g_auto (yaml_parser_t) parser = { 0 };
  g_auto (yaml_emitter_t) emitter = { 0 };
  if (!yaml_parser_initialize (&parser) || !yaml_emitter_initialize (&emitter))
    return c3_fail (error, C3_ERROR_FAILED, "%s", g_strerror (ENOMEM));
  yaml_parser_set_input_string (&parser, (const guchar *) text, strlen (text));
  yaml_emitter_set_output (&emitter, write_bytes, masker->copy);
  yaml_emitter_set_unicode (&emitter, TRUE);
  yaml_emitter_set_width (&emitter, -1);

  g_auto (C3Tree) tree = c3_tree_init (masker, text);
  g_autoptr (GHashTable) anchors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Reader self = { &tree, anchors };
  for (gboolean is_done = FALSE; !is_done && c3_masker_spend (masker, self.depth);)
    {
      g_auto (yaml_event_t) in = { 0 };
      yaml_event_t out;
      if (!yaml_parser_parse (&parser, &in))
        return c3_fail (error, C3_ERROR_INVALID, _ ("line %u: this is not YAML"),
                        (guint) parser.problem_mark.line + 1);
      tree.line = (guint) in.start_mark.line + 1;
      if (!copy_event (&self, &in, &out) || !yaml_emitter_emit (&emitter, &out))
        return c3_fail (error, C3_ERROR_INVALID,
                        _ ("line %u: this YAML is not made of plain keys and values"), tree.line);
      is_done = in.type == YAML_STREAM_END_EVENT;
    }
  return TRUE;
}
