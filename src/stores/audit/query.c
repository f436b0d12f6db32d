#include "stores/audit/query.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "policy/config/edit.h"
#include "stores/audit/lines.h"
#include "stores/audit/segments.h"

#include <fcntl.h>
#include <sys/stat.h>

#define TIME_KEY "\"time\":\""
#define MTIME_SLACK_S 3 /* Some file systems keep coarse times. */

typedef enum
{
  FORWARD,
  BACKWARD,
} Direction;

/* A place between two lines of a host's log. */
typedef struct
{
  guint64 segment; /* Its first_seq, which stays true when older segments expire. */
  off_t offset;
} Place;

typedef struct
{
  char *host;
  Place place;
  C3Lines *file;        /* Of @place, or NULL. */
  C3AuditEntry *peeked; /* The match that @place has just passed, not yet handed out. */
  Place before_peeked;
} Cursor;

struct C3AuditQuery
{
  char *folder;
  C3AuditFilter filter;
  char *since;
  const C3Builtin *builtin; /* The one that the filter's rule names, or NULL. */
  GPtrArray *needles;       /* Members that a matching line holds to the letter. */
  GArray *segments;
  GPtrArray *cursors;
  gboolean has_older;
  gboolean met_damage;
};

static void
move_cursor (Cursor *self, Place place)
{
  if (place.segment != self->place.segment)
    g_clear_pointer (&self->file, c3_lines_free);
  self->place = place;
}

static void
free_cursor (Cursor *self)
{
  g_free (self->host);
  c3_lines_free (self->file);
  c3_audit_entry_free (self->peeked);
  g_free (self);
}

/* Spares the parser most of the lines that a filter drops. */
static gboolean
may_match (const C3AuditQuery *self, const C3Line *line)
{
  for (guint i = 0; i < self->needles->len; i++)
    if (memmem (line->text, line->length, self->needles->pdata[i], strlen (self->needles->pdata[i])) == NULL)
      return FALSE;
  const char *key =
      self->since != NULL ? memmem (line->text, line->length, TIME_KEY, strlen (TIME_KEY)) : NULL;
  if (key == NULL)
    return TRUE;
  const char *time = key + strlen (TIME_KEY);
  return memcmp (time, self->since, MIN (strlen (self->since), (gsize) (line->text + line->length - time)))
         >= 0;
}

static gboolean
matches_rule (const C3AuditQuery *self, const char *rule)
{
  return self->filter.rule == NULL
         || (rule != NULL
             && ((self->builtin != NULL && strcmp (rule, self->builtin->glob) == 0)
                 || c3_config_same_glob (rule, self->filter.rule)));
}

static C3AuditEntry *
match (C3AuditQuery *self, const C3Line *line)
{
  if (!may_match (self, line)
      || (self->filter.wants != NULL && !self->filter.wants (line->text, line->length, self->filter.data)))
    return NULL;
  g_autoptr (C3AuditEntry) entry = c3_audit_entry_parse (line->text, line->length);
  self->met_damage |= entry == NULL && line->has_newline;
  return entry != NULL && line->has_newline && matches_rule (self, entry->record.rule)
             ? g_steal_pointer (&entry)
             : NULL;
}

static gboolean
is_too_old (const C3AuditQuery *self, const C3Segment *segment)
{
  struct stat info;
  return stat (segment->path, &info) != 0
             ? FALSE
             : (info.st_mtime + MTIME_SLACK_S) * G_USEC_PER_SEC < self->filter.since;
}

/* Moves to the near end of the host's next segment. FALSE if there is none. */
static gboolean
enter_next_segment (const C3AuditQuery *self, Cursor *cursor, Direction direction)
{
  const guint count = self->segments->len;
  for (guint i = 0; i < count; i++)
    {
      const C3Segment *segment =
          &g_array_index (self->segments, C3Segment, direction == FORWARD ? i : count - 1 - i);
      const gboolean is_ahead = direction == FORWARD ? segment->first_seq > cursor->place.segment
                                                     : segment->first_seq < cursor->place.segment;
      if (!is_ahead || strcmp (segment->host, cursor->host) != 0 || is_too_old (self, segment))
        continue;
      struct stat info;
      const off_t offset = direction == BACKWARD && stat (segment->path, &info) == 0 ? info.st_size : 0;
      move_cursor (cursor, (Place){ segment->first_seq, offset });
      return TRUE;
    }
  return FALSE;
}

static gboolean
peek_in_segment (C3AuditQuery *self, Cursor *cursor, Direction direction, GError **error)
{
  g_autofree char *path = c3_segment_path (self->folder, cursor->host, cursor->place.segment);
  g_autoptr (GError) cause = NULL;
  if (cursor->file == NULL)
    cursor->file = c3_lines_open (path, O_RDONLY, &cause);
  /* A segment may expire at any moment. */
  if (cursor->file == NULL)
    return cause->code == C3_ERROR_NOT_FOUND || c3_fail (error, cause->code, "%s", cause->message);

  C3Line line;
  while (cursor->peeked == NULL
         && (direction == FORWARD ? c3_lines_read_after : c3_lines_read_before) (cursor->file,
                                                                                 cursor->place.offset, &line))
    {
      cursor->before_peeked = cursor->place;
      cursor->place.offset = direction == FORWARD ? line.end : line.start;
      cursor->peeked = match (self, &line);
    }
  return c3_lines_check (cursor->file, path, error);
}

/* The cursor whose match comes first in this direction. NULL at the end, or with @error set. */
static Cursor *
find_next (C3AuditQuery *self, Direction direction, GError **error)
{
  Cursor *first = NULL;
  for (guint i = 0; i < self->cursors->len; i++)
    {
      Cursor *cursor = self->cursors->pdata[i];
      for (gboolean has_more = TRUE; cursor->peeked == NULL && has_more;)
        {
          if (!peek_in_segment (self, cursor, direction, error))
            return NULL;
          has_more = cursor->peeked == NULL && enter_next_segment (self, cursor, direction);
        }
      if (cursor->peeked != NULL
          && (first == NULL
              || (strcmp (cursor->peeked->time, first->peeked->time) < 0) == (direction == FORWARD)))
        first = cursor;
    }
  return first;
}

/* Walks back over the last matches, and leaves each cursor before its share of them. */
static gboolean
seek_last (C3AuditQuery *self, GError **error)
{
  for (guint i = 0; i < self->cursors->len; i++)
    move_cursor (self->cursors->pdata[i], (Place){ G_MAXUINT64 });

  g_autoptr (GError) cause = NULL;
  Cursor *next = find_next (self, BACKWARD, &cause);
  for (guint count = 0; next != NULL && count < self->filter.limit; count++)
    {
      g_clear_pointer (&next->peeked, c3_audit_entry_free);
      next = find_next (self, BACKWARD, &cause);
    }
  if (cause != NULL)
    return c3_fail (error, cause->code, "%s", cause->message);

  self->has_older = next != NULL;
  for (guint i = 0; i < self->cursors->len; i++)
    {
      Cursor *cursor = self->cursors->pdata[i];
      if (cursor->peeked != NULL || cursor->place.segment == G_MAXUINT64)
        move_cursor (cursor, cursor->peeked != NULL ? cursor->before_peeked : (Place){ 0 });
      g_clear_pointer (&cursor->peeked, c3_audit_entry_free);
    }
  return TRUE;
}

static gboolean
has_host (gconstpointer cursor, gconstpointer host)
{
  return strcmp (((const Cursor *) cursor)->host, host) == 0;
}

gboolean
c3_audit_query_refresh (C3AuditQuery *self, GError **error)
{
  GArray *segments = c3_segments_list (self->folder, NULL, error);
  if (segments == NULL)
    return FALSE;
  g_clear_pointer (&self->segments, g_array_unref);
  self->segments = segments;
  for (guint i = 0; i < segments->len; i++)
    {
      const char *host = g_array_index (segments, C3Segment, i).host;
      if (!g_ptr_array_find_with_equal_func (self->cursors, host, has_host, NULL))
        g_ptr_array_add (self->cursors, g_memdup2 (&(Cursor){ .host = g_strdup (host) }, sizeof (Cursor)));
    }
  return TRUE;
}

/* A quote inside a value is escaped, so the text of a member cannot appear elsewhere in the line. */
static void
require_member (C3AuditQuery *self, const char *key, const char *value)
{
  g_autofree char *quoted = value != NULL ? c3_json_quote (value) : NULL;
  if (quoted != NULL)
    g_ptr_array_add (self->needles, g_strdup_printf (",\"%s\":%s", key, quoted));
}

C3AuditQuery *
c3_audit_query_new (const char *folder, const C3AuditFilter *filter, GError **error)
{
  g_autoptr (C3AuditQuery) self = g_new0 (C3AuditQuery, 1);
  self->folder = g_strdup (folder);
  self->filter = *filter;
  self->since = filter->since > 0 ? c3_audit_time_format (filter->since) : NULL;
  self->cursors = g_ptr_array_new_with_free_func ((GDestroyNotify) free_cursor);
  self->needles = g_ptr_array_new_with_free_func (g_free);
  require_member (self, "event", filter->event);
  require_member (self, "verdict", filter->verdict);
  require_member (self, "project", filter->project);
  require_member (self, "client", filter->client);
  require_member (self, "session", filter->session);
  if (filter->rule != NULL)
    {
      g_ptr_array_add (self->needles, g_strdup (",\"rule\":\""));
      self->builtin = c3_builtin_find (c3_tier1_builtins, filter->rule);
      self->builtin =
          self->builtin != NULL ? self->builtin : c3_builtin_find (c3_tier0_builtins, filter->rule);
    }

  if (!c3_audit_query_refresh (self, error) || (filter->limit > 0 && !seek_last (self, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
c3_audit_query_free (C3AuditQuery *self)
{
  if (self == NULL)
    return;
  g_free (self->folder);
  g_free (self->since);
  g_ptr_array_unref (self->needles);
  g_ptr_array_unref (self->cursors);
  g_clear_pointer (&self->segments, g_array_unref);
  g_free (self);
}

C3AuditEntry *
c3_audit_query_next (C3AuditQuery *self, GError **error)
{
  Cursor *next = find_next (self, FORWARD, error);
  return next != NULL ? g_steal_pointer (&next->peeked) : NULL;
}

gboolean
c3_audit_query_has_older (const C3AuditQuery *self)
{
  return self->has_older;
}

gboolean
c3_audit_query_met_damage (const C3AuditQuery *self)
{
  return self->met_damage;
}
