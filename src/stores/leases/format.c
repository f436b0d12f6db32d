/* The text of .c3/locks.json. It is read in place, as a tree of nodes for a thousand leases would cost more
 * than the rest of a hook call. */
#include "stores/leases/table.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-scan.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "policy/glob/key.h"

#include <stddef.h>

#define SCHEMA_VERSION 1
#define LATEST_TIME_S 1e12

typedef enum
{
  TYPE_TEXT,
  TYPE_COUNT,
  TYPE_TIME,
  TYPE_FLAG,
  TYPE_FATE,
} Type;

static const struct
{
  const char *name;
  Type type;
  gsize offset;
} members[] = {
  { "relpath", TYPE_TEXT, offsetof (C3Lease, key) },
  { "agent_id", TYPE_TEXT, offsetof (C3Lease, agent) },
  { "session_id", TYPE_TEXT, offsetof (C3Lease, session) },
  { "fencing_token", TYPE_COUNT, offsetof (C3Lease, token) },
  { "intent", TYPE_TEXT, offsetof (C3Lease, intent) },
  { "acquired_at", TYPE_TIME, offsetof (C3Lease, acquired_at) },
  { "expires_at", TYPE_TIME, offsetof (C3Lease, expires_at) },
  { "lock_id", TYPE_TEXT, offsetof (C3Lease, id) },
  { "boot_id", TYPE_TEXT, offsetof (C3Lease, boot) },
  { "expires_uptime", TYPE_TIME, offsetof (C3Lease, expires_uptime) },
  { "pid_ns", TYPE_COUNT, offsetof (C3Lease, pid_namespace) },
  { "pid", TYPE_COUNT, offsetof (C3Lease, process.pid) },
  { "pid_start", TYPE_COUNT, offsetof (C3Lease, process.start) },
  { "ends_with_turn", TYPE_FLAG, offsetof (C3Lease, ends_with_turn) },
  { "path", TYPE_TEXT, offsetof (C3Lease, path) },
  { "fate", TYPE_FATE, offsetof (C3Lease, fate) },
};

static const char *const fates[] = {
  [C3_LEASE_LAPSED] = "lapsed",
  [C3_LEASE_TAKEN_OVER] = "taken_over",
  [C3_LEASE_FORCED] = "forced",
};

static gboolean
is_named (const C3JsonItem *item, const char *name)
{
  const char *at = item->start + 1;
  for (; *name != '\0' && *at == *name; name++)
    at++;
  return *name == '\0' && *at == '"';
}

static gboolean
fail_at (const C3LeaseTable *table, const C3JsonItem *item, const char *problem, GError **error)
{
  return c3_fail (error, C3_ERROR_INVALID, _ ("line %u: %s"), c3_text_line_at (table->text->str, item->value),
                  problem);
}

static const char *
read_text (C3LeaseTable *table, const C3JsonItem *item)
{
  const gssize length = item->end - item->value - 2;
  if (memchr (item->value + 1, '\\', length) == NULL)
    return g_string_chunk_insert_len (table->strings, item->value + 1, length);
  g_autofree char *text = c3_json_decode_string (item->value);
  return g_string_chunk_insert (table->strings, text);
}

static gboolean
read_count (const C3JsonItem *item, gint64 *count)
{
  char *end = NULL;
  *count = g_ascii_strtoll (item->value, &end, 10);
  return end == item->end && *count >= 0 && *count <= C3_LEASE_MAX_TOKEN;
}

static gboolean
read_time (const C3JsonItem *item, gint64 *milliseconds)
{
  const double seconds = g_ascii_isdigit (*item->value) ? g_ascii_strtod (item->value, NULL) : -1;
  if (seconds < 0 || seconds > LATEST_TIME_S)
    return FALSE;
  *milliseconds = (gint64) (seconds * 2000 + 1) / 2;
  return TRUE;
}

static gboolean
read_value (C3LeaseTable *table, const C3JsonItem *item, Type type, gpointer field)
{
  if (type == TYPE_COUNT || type == TYPE_TIME)
    return (type == TYPE_COUNT ? read_count : read_time) (item, field);
  if (type == TYPE_FLAG)
    {
      *(gboolean *) field = *item->value == 't';
      return *item->value == 't' || *item->value == 'f';
    }
  if (*item->value != '"')
    return FALSE;
  const char *text = read_text (table, item);
  if (type == TYPE_TEXT)
    *(const char **) field = text;
  else
    {
      const int fate = c3_text_index (text, fates, G_N_ELEMENTS (fates));
      *(C3LeaseFate *) field = fate >= 0 ? (C3LeaseFate) fate : C3_LEASE_LAPSED;
    }
  return TRUE;
}

static gboolean
read_members (C3LeaseTable *table, const char *object, C3Lease *lease, GError **error)
{
  gsize expected = 0; /* They mostly come in the table's order. */
  for (C3JsonItem item = { 0 }; c3_json_next_item (object, &item);)
    for (gsize tried = 0; tried < G_N_ELEMENTS (members) && *item.value != 'n'; tried++)
      {
        const gsize i = expected++ % G_N_ELEMENTS (members);
        if (!is_named (&item, members[i].name))
          continue;
        if (read_value (table, &item, members[i].type, G_STRUCT_MEMBER_P (lease, members[i].offset)))
          break;
        g_autofree char *problem = g_strdup_printf (_ ("\"%s\" has an invalid value"), members[i].name);
        return fail_at (table, &item, problem, error);
      }
  return TRUE;
}

/* Python C3 folds case too, but not Unicode form. Only its leases lack a boot. */
static void
respell_key (C3LeaseTable *table, C3Lease *lease)
{
  lease->path = lease->path != NULL ? lease->path : lease->key;
  if (lease->boot[0] != '\0')
    return;
  g_autofree char *plain = g_canonicalize_filename (lease->key + strspn (lease->key, "/"), "/");
  g_autofree char *folded = c3_fold (plain + 1);
  if (folded[0] != '\0')
    lease->key = g_string_chunk_insert (table->strings, folded);
}

static gboolean
read_leases (C3LeaseTable *table, const C3JsonItem *array, C3LeaseFate fate, GError **error)
{
  if (*array->value != '[')
    return fail_at (table, array, _ ("expected a list of leases"), error);
  for (C3JsonItem item = { 0 }; c3_json_next_item (array->value, &item);)
    {
      C3Lease lease = {
        .agent = "", .session = "", .intent = "", .id = "", .boot = "", .expires_at = -1, .fate = fate
      };
      if (*item.value == '{' && !read_members (table, item.value, &lease, error))
        return FALSE;
      if (lease.key == NULL || lease.key[0] == '\0' || lease.expires_at < 0)
        return fail_at (table, &item, _ ("a lease lacks \"relpath\" or \"expires_at\""), error);
      respell_key (table, &lease);
      lease.text = item.value;
      lease.text_length = item.end - item.value;
      table->fencing = MAX (table->fencing, lease.token);
      g_ptr_array_add (table->leases, g_memdup2 (&lease, sizeof lease));
    }
  return TRUE;
}

static gboolean
read_section (C3LeaseTable *table, const C3JsonItem *item, GError **error)
{
  gint64 number = 0;
  if (is_named (item, "locks") || is_named (item, "lost"))
    return read_leases (table, item, is_named (item, "locks") ? C3_LEASE_HELD : C3_LEASE_LAPSED, error);
  if (is_named (item, "schema_version"))
    return (read_count (item, &number) && number == SCHEMA_VERSION)
           || fail_at (table, item,
                       _ ("\"schema_version\" is not 1, so a newer c3 may have written the file"), error);
  if (!is_named (item, "fencing"))
    g_string_append_len (g_string_append_c (table->foreign, ','), item->start, item->end - item->start);
  else if (!read_count (item, &number))
    return fail_at (table, item, _ ("\"fencing\" is not a whole number of 0 or more"), error);
  table->fencing = MAX (table->fencing, number);
  return TRUE;
}

C3LeaseTable *
c3_lease_table_parse (GString *text, const C3Moment *now, GError **error)
{
  g_autoptr (C3LeaseTable) self = c3_lease_table_new (now);
  self->text = text;
  if (!c3_json_scan (text, C3_JSON_STRICT, error))
    return NULL;

  const char *top = c3_json_skip_space (text->str);
  gboolean has_locks = FALSE;
  for (C3JsonItem item = { 0 }; *top == '{' && c3_json_next_item (top, &item);)
    {
      if (!read_section (self, &item, error))
        return NULL;
      has_locks |= is_named (&item, "locks");
    }
  if (has_locks)
    return g_steal_pointer (&self);
  c3_fail (error, C3_ERROR_INVALID, _ ("it has no \"locks\" list"));
  return NULL;
}

static void
add_lease (GString *out, const C3Lease *lease)
{
  c3_json_begin_object (out, NULL);
  c3_lease_add_common_members (lease, out);
  c3_json_add_string (out, "boot_id", lease->boot);
  c3_lease_add_time (out, "expires_uptime", lease->expires_uptime);
  if (lease->process.pid != 0)
    {
      c3_json_add_integer (out, "pid_ns", lease->pid_namespace);
      c3_json_add_integer (out, "pid", lease->process.pid);
      c3_json_add_integer (out, "pid_start", lease->process.start);
    }
  if (lease->ends_with_turn)
    c3_json_add_boolean (out, "ends_with_turn", TRUE);
  if (strcmp (lease->path, lease->key) != 0)
    c3_json_add_string (out, "path", lease->path);
  if (lease->fate != C3_LEASE_HELD)
    c3_json_add_string (out, "fate", fates[lease->fate]);
  c3_json_end_object (out);
}

/* One lease a line. */
static void
add_leases (GString *out, const char *name, const C3LeaseTable *table, gboolean held)
{
  c3_json_begin_array (out, name);
  const char *separator = "\n";
  for (guint i = 0; i < table->leases->len; i++)
    {
      const C3Lease *lease = table->leases->pdata[i];
      if (lease->fate == C3_LEASE_GONE || (lease->fate == C3_LEASE_HELD) != held)
        continue;
      g_string_append (out, separator);
      separator = ",\n";
      if (lease->text != NULL)
        g_string_append_len (out, lease->text, (gssize) lease->text_length);
      else
        add_lease (out, lease);
    }
  c3_json_end_array (out);
}

GString *
c3_lease_table_format (const C3LeaseTable *self)
{
  GString *out = g_string_sized_new ((self->text != NULL ? self->text->len : 0) + 1000);
  c3_json_begin_object (out, NULL);
  c3_json_add_integer (out, "schema_version", SCHEMA_VERSION);
  c3_json_add_integer (out, "fencing", self->fencing);
  add_leases (out, "locks", self, TRUE);
  add_leases (out, "lost", self, FALSE);
  g_string_append (out, self->foreign->str);
  c3_json_end_object (out);
  return g_string_append_c (out, '\n');
}
