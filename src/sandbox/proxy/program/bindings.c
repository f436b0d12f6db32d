#include "sandbox/proxy/program/bindings.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "policy/config/binding.h"
#include "secrets/hosts.h"

#include <string.h>
#include <sys/stat.h>

/* Enough to tell that a file was saved. */
typedef struct
{
  gint64 inode;
  gint64 size;
  gint64 seconds;
  gint64 nanoseconds;
} Version;

typedef struct
{
  char *host;
  char *file; /* Empty for a variable. */
  C3MaskKind format;
  C3Binder binder;
  char *key;
  Version version;
} Source;

struct C3Bindings
{
  GArray *hosts;
  GStrv variables;
  GMutex mutex; /* For the rest. */
  GArray *sources;
  GArray *known; /* C3Secret: each value that was ever bound, as a server may still send it back. */
  C3Values *values;
};

static gboolean
read_variable (const C3Bindings *self, const Source *source, GArray *secrets, GError **error)
{
  const char *value = g_environ_getenv (self->variables, source->key);
  if (value == NULL)
    return c3_fail (error, C3_ERROR_NOT_FOUND, _ ("The variable %s cannot be bound, as it is not set."),
                    source->key);
  g_autofree char *stand_in = c3_stand_in_new (NULL, source->key, value);
  c3_secrets_add (secrets, &(C3Secret){ NULL, source->key, (char *) value, stand_in });
  return TRUE;
}

/* A login to another registry may put that one's token under the same key. */
static gboolean
names_host (const C3Document *document, const Source *source)
{
  g_autoptr (GArray) notes = c3_hosts_find (document, source->binder, NULL, NULL);
  for (guint i = 0; notes != NULL && i < notes->len; i++)
    {
      const C3KeyNote *note = &g_array_index (notes, C3KeyNote, i);
      if (strcmp (note->key, source->key) == 0 && strcmp (note->host, source->host) == 0)
        return TRUE;
    }
  return FALSE;
}

/* Without the file's template, which only decides whether the run is given a stand-in. */
static gboolean
read_file (const Source *source, GArray *secrets, GError **error)
{
  g_autoptr (GString) text = c3_file_read (source->file, C3_DOCUMENT_MAX_SIZE, error);
  if (text == NULL)
    return FALSE;
  const C3MaskKind format =
      source->format == C3_MASK_DOTENV ? c3_mask_guess_format (source->file, source->format) : source->format;
  g_autoptr (C3Document) document = c3_document_parse (text, format, source->file, NULL, error);
  if (document == NULL)
    {
      g_prefix_error (error, "%s: ", source->file);
      return FALSE;
    }
  if (source->binder != C3_BINDER_NONE && !names_host (document, source))
    return TRUE;
  for (guint i = 0; i < document->secrets->len; i++)
    if (strcmp (g_array_index (document->secrets, C3Secret, i).key, source->key) == 0)
      c3_secrets_add (secrets, &g_array_index (document->secrets, C3Secret, i));
  return secrets->len > 0 || c3_document_find (document, source->key) != NULL
         || c3_fail (error, C3_ERROR_NOT_FOUND, _ ("%s cannot be bound, as %s has no such key."), source->key,
                     source->file);
}

/* A binding that cannot be read has no value, and the first such one sets @error. */
static C3Values *
read_values (C3Bindings *self, GError **error)
{
  C3Values *values = g_atomic_rc_box_new (C3Values);
  *values = (C3Values){ self->hosts, g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref) };
  for (guint i = 0; i < self->sources->len; i++)
    {
      const Source *source = &g_array_index (self->sources, Source, i);
      GArray *secrets = c3_secrets_new ();
      g_ptr_array_add (values->secrets, secrets);
      if (!(source->file[0] != '\0' ? read_file (source, secrets, error)
                                    : read_variable (self, source, secrets, error)))
        error = NULL;
      for (guint j = 0; j < secrets->len; j++)
        if (!c3_secrets_have_value (self->known, g_array_index (secrets, C3Secret, j).value))
          c3_secrets_add (self->known, &g_array_index (secrets, C3Secret, j));
    }

  g_autoptr (GArray) known = c3_secrets_new ();
  for (guint i = 0; i < self->known->len; i++)
    {
      c3_secrets_add (known, &g_array_index (self->known, C3Secret, i));
      values->longest = MAX (values->longest, strlen (g_array_index (known, C3Secret, i).value));
    }
  values->redactor = c3_redactor_new (known);
  return values;
}

/* Returns whether any differs from what was noted before. */
static gboolean
note_versions (C3Bindings *self)
{
  gboolean has_changed = FALSE;
  for (guint i = 0; i < self->sources->len; i++)
    {
      Source *source = &g_array_index (self->sources, Source, i);
      struct stat info = { 0 };
      const Version now =
          stat (source->file, &info) == 0
              ? (Version){ (gint64) info.st_ino, info.st_size, info.st_ctim.tv_sec, info.st_ctim.tv_nsec }
              : (Version){ 0 };
      if (memcmp (&now, &source->version, sizeof now) == 0)
        continue;
      c3_clock_await_tick (&info);
      source->version = now;
      has_changed = TRUE;
    }
  return has_changed;
}

C3Bindings *
c3_bindings_new (GVariant *orders, GStrv variables, GError **error)
{
  C3Bindings *self = g_new (C3Bindings, 1);
  *self = (C3Bindings){ g_array_new (FALSE, FALSE, sizeof (C3Host)), variables,
                        .sources = g_array_new (FALSE, FALSE, sizeof (Source)), .known = c3_secrets_new () };
  for (gsize i = 0; i < g_variant_n_children (orders); i++)
    {
      Source source = { 0 };
      C3Host host;
      gboolean takes_any_port = FALSE;
      g_variant_get_child (orders, i, "(^ayb^ayuu^ay)", &source.host, &takes_any_port, &source.file,
                           &source.format, &source.binder, &source.key);
      if (!c3_bound_host_parse (source.host, &host, error))
        return NULL;
      host.port = host.port != 0 || takes_any_port ? host.port : C3_HTTPS_PORT;
      g_array_append_val (self->hosts, host);
      g_array_append_val (self->sources, source);
    }
  note_versions (self);
  self->values = read_values (self, error);
  return *error == NULL ? self : NULL;
}

const GArray *
c3_bindings_get_hosts (const C3Bindings *self)
{
  return self->hosts;
}

gboolean
c3_binding_covers (const C3Host *bound, const C3Host *host, gboolean has_tls)
{
  return c3_host_covers (bound, host)
         && (has_tls || (c3_host_is_loopback (bound) && bound->port != 0 && bound->port != C3_HTTPS_PORT));
}

gboolean
c3_bindings_cover (const C3Bindings *self, const C3Host *host, gboolean has_tls)
{
  for (guint i = 0; self != NULL && i < self->hosts->len; i++)
    if (c3_binding_covers (&g_array_index (self->hosts, C3Host, i), host, has_tls))
      return TRUE;
  return FALSE;
}

C3Values *
c3_bindings_get_values (C3Bindings *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (note_versions (self))
    {
      c3_values_unref (self->values);
      self->values = read_values (self, NULL);
    }
  return g_atomic_rc_box_acquire (self->values);
}

static void
clear_values (gpointer data)
{
  C3Values *self = data;
  g_ptr_array_unref (self->secrets);
  c3_redactor_free (self->redactor);
}

void
c3_values_unref (C3Values *self)
{
  g_atomic_rc_box_release_full (self, clear_values);
}
