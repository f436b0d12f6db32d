#include "sandbox/provenance/provenance.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "git/refs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER ".c3/provenance-1"
#define MAX_SIZE (256 * C3_MIB)
#define IDLE_MODE (S_IRUSR | S_IWUSR)
/* The file has this mode while a run may have written refs that it does not list. That takes no room, so it
 * works on a full disk too. */
#define RUNNING_MODE S_IRWXU
#define LOCK_ATTEMPTS 5000
#define LOCK_PAUSE_US 1000

/* The first character of a line, which goes on with an id. A line that is not understood is passed over. */
typedef enum
{
  LINE_OUTSIDE = 'o',
  LINE_RUN = 'r',
  LINE_FACT = 'f',
} Line;

/* The bytes of the file that are locked. */
typedef enum
{
  BYTE_WRITER,
  BYTE_RUNS,
} Byte;

struct C3Provenance
{
  char *folder;
  C3Fd fd;
  GMutex mutex;
  gboolean is_running;

  /* What the file holds, up to @offset. */
  off_t offset;
  GArray *tips;
  GHashTable *known; /* Ids, and the digests of facts. */
};

C3Provenance *
c3_provenance_open (const char *home, const char *folder, GError **error)
{
  /* It goes by the checkout, which is there before a run makes its ".git". And not by its path, so that a
   * project that is moved keeps its past. */
  g_autofree char *owner =
      g_str_has_suffix (folder, "/.git") ? g_path_get_dirname (folder) : g_strdup (folder);
  struct statx info;
  g_autofree char *store = g_build_filename (home, FOLDER, NULL);
  if (statx (AT_FDCWD, owner, 0, STATX_INO | STATX_BTIME, &info) != 0)
    {
      c3_fail_errno (error, _ ("Cannot read %s"), owner);
      return NULL;
    }
  if (!c3_folder_make (store, S_IRWXU, error))
    return NULL;
  g_autofree char *path = g_strdup_printf ("%s/%llx-%llx", store, info.stx_ino,
                                           (info.stx_mask & STATX_BTIME) != 0 ? info.stx_btime.tv_sec : 0);
  const C3Fd fd = open (path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, IDLE_MODE);
  if (fd < 0)
    {
      c3_fail_errno (error, _ ("Cannot write %s"), path);
      return NULL;
    }
  C3Provenance *self = g_new (C3Provenance, 1);
  *self = (C3Provenance){ g_strdup (folder), fd, .tips = g_array_new (FALSE, FALSE, sizeof (C3Tip)),
                          .known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  return self;
}

static void
read_line (C3Provenance *self, char *line)
{
  if (*line == '\0')
    return;
  C3Tip tip = { .is_from_run = *line != LINE_OUTSIDE };
  g_strlcpy (tip.id, line + 1, sizeof tip.id);
  if (c3_git_is_id (line + 1) && g_hash_table_add (self->known, g_strdup (tip.id)) && *line != LINE_FACT)
    g_array_append_val (self->tips, tip);
}

/* Reads what has been added, but for a line that is still being written. */
static gboolean
catch_up (C3Provenance *self)
{
  g_autoptr (GString) text =
      lseek (self->fd, self->offset, SEEK_SET) >= 0 ? c3_fd_read (self->fd, "", MAX_SIZE, NULL) : NULL;
  if (text == NULL)
    return FALSE;
  for (char *line = text->str, *end; (end = memchr (line, '\n', text->str + text->len - line)) != NULL;
       line = end + 1)
    {
      *end = '\0';
      self->offset += end + 1 - line;
      read_line (self, line);
    }
  return TRUE;
}

static gboolean
append (C3Provenance *self, Line kind, GHashTable *ids)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GList) list = g_hash_table_get_keys (ids);
  /* The first newline ends what a full disk has cut short. */
  for (const GList *id = list; id != NULL; id = id->next)
    if (!g_hash_table_contains (self->known, id->data))
      g_string_append_printf (lines, "%s%c%s\n", lines->len == 0 ? "\n" : "", kind, (const char *) id->data);
  return c3_fd_write (self->fd, lines->str, lines->len) && catch_up (self);
}

static gboolean
lock (const C3Provenance *self, Byte byte, short type)
{
  for (guint i = 0; fcntl (self->fd, F_OFD_SETLK, &(struct flock){ type, SEEK_SET, byte, 1 }) != 0; i++)
    if (i < LOCK_ATTEMPTS)
      g_usleep (LOCK_PAUSE_US);
    else
      return FALSE;
  return TRUE;
}

static GHashTable *
new_set (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* Returns whether it has noted them all. */
static gboolean
note_refs (C3Provenance *self, Line kind)
{
  g_autoptr (GHashTable) ids = new_set ();
  const gboolean is_whole = c3_git_list_tips (self->folder, C3_GIT_TIPS_ALL, ids);
  return catch_up (self) && append (self, kind, ids) && is_whole;
}

void
c3_provenance_begin_run (C3Provenance *self)
{
  if (self == NULL)
    return;
  struct stat info;
  if (lock (self, BYTE_WRITER, F_WRLCK) && fstat (self->fd, &info) == 0)
    note_refs (self, (info.st_mode & ALLPERMS) == RUNNING_MODE ? LINE_RUN : LINE_OUTSIDE);
  self->is_running = lock (self, BYTE_RUNS, F_RDLCK);
  fchmod (self->fd, RUNNING_MODE);
  lock (self, BYTE_WRITER, F_UNLCK);
}

void
c3_provenance_note_refs (C3Provenance *self)
{
  if (self == NULL)
    return;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  note_refs (self, LINE_RUN);
}

static void
end_run (C3Provenance *self)
{
  struct flock other = { F_WRLCK, SEEK_SET, BYTE_RUNS, 1 };
  if (lock (self, BYTE_WRITER, F_WRLCK) && note_refs (self, LINE_RUN)
      && fcntl (self->fd, F_OFD_GETLK, &other) == 0 && other.l_type == F_UNLCK)
    fchmod (self->fd, IDLE_MODE);
  lock (self, BYTE_RUNS, F_UNLCK);
  lock (self, BYTE_WRITER, F_UNLCK);
}

void
c3_provenance_close (C3Provenance *self)
{
  if (self == NULL)
    return;
  if (self->is_running)
    end_run (self);
  c3_fd_clear (&self->fd);
  g_hash_table_unref (self->known);
  g_array_unref (self->tips);
  g_free (self->folder);
  g_free (self);
}

GArray *
c3_provenance_list_tips (C3Provenance *self)
{
  if (self == NULL)
    return g_array_new (FALSE, FALSE, sizeof (C3Tip));
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  return g_array_copy (self->tips);
}

/* The prefix keeps it from being the id of an object. */
static char *
digest (const char *fact)
{
  g_autofree char *text = g_strconcat ("fact ", fact, NULL);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

void
c3_provenance_add_fact (C3Provenance *self, const char *fact)
{
  if (self == NULL)
    return;
  g_autoptr (GHashTable) digests = new_set ();
  g_hash_table_add (digests, digest (fact));
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  append (self, LINE_FACT, digests);
}

gboolean
c3_provenance_has_fact (C3Provenance *self, const char *fact)
{
  if (self == NULL)
    return FALSE;
  g_autofree char *key = digest (fact);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  return catch_up (self) && g_hash_table_contains (self->known, key);
}
