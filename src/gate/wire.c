#include "gate/wire.h"

#include "gate/supervisor.h"

#include <string.h>

static const struct
{
  const char *request;
  const char *reply;
} types[C3_N_WIRE_KINDS] = {
  [C3_WIRE_FAILURE] = { "()", "(yay)" },
  [C3_WIRE_PASS] = { C3_WIRE_PASS_TYPE, "(yayay)" }, /* Verdict, reason, warning. */
  [C3_WIRE_ATTEST] = { "(yayay)", "(y)" },           /* Mode, glob, the one path; the state. */
  [C3_WIRE_END_TURN] = { "()", "()" },
  [C3_WIRE_ERRAND] = { "()", "()" },
  [C3_WIRE_LOCKS] = { "(ayay)", "(ay)" },         /* Working directory, JSON; JSON. */
  [C3_WIRE_WAIT] = { C3_WIRE_WAIT_TYPE, "(bx)" }, /* Whether it has waited, and the deadline that is left. */
};

char *
c3_supervisor_socket_path (C3View *view, const char *run_id)
{
  g_autoptr (C3Names) state = c3_view_resolve (view, c3_view_get_home (view)->real, C3_STATE_FOLDER);
  return g_strconcat (state->real, "/run/", run_id, C3_RUN_SOCKET_SUFFIX, NULL);
}

gssize
c3_supervisor_measure (const guint8 *data, gsize length)
{
  C3WireHeader header;
  if (length < sizeof header)
    return 0;
  memcpy (&header, data, sizeof header);
  return memcmp (header.magic, "c3", 2) == 0 && header.size <= C3_SUPERVISOR_MAX_REQUEST - sizeof header
             ? (gssize) (sizeof header + header.size)
             : -1;
}

gboolean
c3_supervisor_wants_errand (const guint8 *data)
{
  return data[G_STRUCT_OFFSET (C3WireHeader, version)] == C3_WIRE_VERSION
         && data[G_STRUCT_OFFSET (C3WireHeader, kind)] == C3_WIRE_ERRAND;
}

GBytes *
c3_wire_pack (C3WireKind kind, GVariant *body)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (body);
  const C3WireHeader header = {
    { 'c', '3' }, C3_WIRE_VERSION, (guint8) kind, (guint32) g_variant_get_size (owned)
  };
  guint8 *data = g_malloc (sizeof header + header.size);
  memcpy (data, &header, sizeof header);
  g_variant_store (owned, data + sizeof header);
  return g_bytes_new_take (data, sizeof header + header.size);
}

GVariant *
c3_wire_unpack (const guint8 *data, gsize length, gboolean is_reply)
{
  const guint8 kind = data[G_STRUCT_OFFSET (C3WireHeader, kind)];
  g_autoptr (GBytes) body = g_bytes_new (data + sizeof (C3WireHeader), length - sizeof (C3WireHeader));
  const char *type = is_reply ? types[kind].reply : types[kind].request;
  return g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (type), body, FALSE));
}

GVariant *
c3_wire_text (const char *text)
{
  return g_variant_new_bytestring (text != NULL ? text : "");
}

const char *
c3_wire_get_text (GVariant *tuple, gsize index)
{
  const char *text = NULL;
  g_variant_get_child (tuple, index, "^&ay", &text);
  return *text != '\0' ? text : NULL;
}
