#include "sandbox/launch/ledger.h"

#include "base/file.h"
#include "sandbox/plan/temporary.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define JOURNAL_SUFFIX ".made"
#define MAX_JOURNAL_SIZE (1024 * C3_MIB)
/* The journal is written anew once it has this many records more than twice the entries. */
#define MAX_STALE_RECORDS 4096
/* Nothing tells when such a file is closed, so the oldest are forgotten. */
#define MAX_NAMELESS 4096
/* The first letter of an identity. What is older than the run was moved there, and may be the only copy. */
#define MADE 'm'
#define OLDER 'o'

struct C3Ledger
{
  struct timespec started;
  char *journal_path;
  GMutex mutex;
  GHashTable *entries; /* Key to identity. */
  C3Fd journal;        /* A key and an identity for each record, each with its NUL. */
  guint n_records;
  GQueue nameless; /* Identities, the newest first. */
};

static C3Ledger *
new_empty (const char *hook_socket)
{
  C3Ledger *self = g_new0 (C3Ledger, 1);
  self->journal_path = hook_socket != NULL ? g_strconcat (hook_socket, JOURNAL_SUFFIX, NULL) : NULL;
  self->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->journal = -1;
  return self;
}

C3Ledger *
c3_ledger_new (const char *hook_socket)
{
  C3Ledger *self = new_empty (hook_socket);
  /* The clock that a file's times come from. */
  clock_gettime (CLOCK_REALTIME_COARSE, &self->started);
  if (self->journal_path != NULL)
    self->journal = open (self->journal_path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
  return self;
}

/* It stays the same when the folder moves. */
static char *
make_key (const struct stat *folder, const char *name)
{
  return g_strdup_printf ("%jx:%jx/%s", (uintmax_t) folder->st_dev, (uintmax_t) folder->st_ino, name);
}

static char *
find_key (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  struct stat info;
  return lstat (folder, &info) == 0 ? make_key (&info, strrchr (path, '/') + 1) : NULL;
}

/* The next file often gets the inode of one that has just gone, but not its handle or its time of birth. A
 * file system may lack either. Returns NULL when nothing has the name. */
static char *
identify (const C3Ledger *self, int at, const char *path)
{
  struct statx info = { 0 };
  if (statx (at, path, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &info) != 0)
    return NULL;
  union
  {
    struct file_handle handle;
    guchar bytes[sizeof (struct file_handle) + MAX_HANDLE_SZ];
  } room = { .handle.handle_bytes = MAX_HANDLE_SZ };
  const gboolean has_handle = name_to_handle_at (at, path, &room.handle, &(int){ 0 }, AT_EMPTY_PATH) == 0;
  g_autofree char *handle = g_base64_encode (room.handle.f_handle, has_handle ? room.handle.handle_bytes : 0);

  const struct statx_timestamp born = info.stx_btime;
  const gboolean is_older = born.tv_sec != self->started.tv_sec ? born.tv_sec < self->started.tv_sec
                                                                : born.tv_nsec < self->started.tv_nsec;
  return g_strdup_printf ("%c%llx:%llx.%x:%s", born.tv_sec != 0 && is_older ? OLDER : MADE, info.stx_ino,
                          born.tv_sec, born.tv_nsec, handle);
}

/* Under the mutex. If it fails, only the tidying up after a kill is lost. */
static void
write_record (gpointer key, gpointer identity, gpointer data)
{
  C3Ledger *self = data;
  g_autoptr (GString) record = g_string_new_len (key, (gssize) strlen (key) + 1);
  g_string_append (record, identity);
  c3_fd_write (self->journal, record->str, record->len + 1);
  self->n_records++;
}

void
c3_ledger_note (C3Ledger *self, const char *path, gboolean is_removal)
{
  g_autofree char *key = find_key (path);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autofree char *identity = key != NULL ? identify (self, AT_FDCWD, path) : NULL;
  if (key != NULL && identity == NULL)
    g_hash_table_remove (self->entries, key);
  /* After a removal, another of the run's threads may have taken the name and noted that. */
  if (identity == NULL || is_removal)
    return;

  if (self->n_records > 2 * g_hash_table_size (self->entries) + MAX_STALE_RECORDS
      && ftruncate (self->journal, 0) == 0)
    {
      self->n_records = 0;
      g_hash_table_foreach (self->entries, write_record, self);
    }
  write_record (key, identity, self);
  g_hash_table_insert (self->entries, g_steal_pointer (&key), g_steal_pointer (&identity));
}

/* Returns MADE, OLDER or 0. */
static char
look_up (C3Ledger *self, const char *key, int at, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const char *noted = key != NULL ? g_hash_table_lookup (self->entries, key) : NULL;
  g_autofree char *identity = noted != NULL ? identify (self, at, path) : NULL;
  if (identity == NULL || noted[0] == '\0' || strcmp (noted + 1, identity + 1) != 0)
    return '\0';
  return noted[0];
}

gboolean
c3_ledger_has (C3Ledger *self, const char *path, int fd)
{
  g_autofree char *key = find_key (path);
  return look_up (self, key, fd >= 0 ? fd : AT_FDCWD, fd >= 0 ? "" : path) != '\0';
}

gboolean
c3_ledger_has_made (C3Ledger *self, const char *path)
{
  g_autofree char *key = find_key (path);
  return look_up (self, key, AT_FDCWD, path) == MADE;
}

void
c3_ledger_note_nameless (C3Ledger *self, int fd)
{
  char *identity = identify (self, fd, "");
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_queue_push_head (&self->nameless, identity);
  if (self->nameless.length > MAX_NAMELESS)
    g_free (g_queue_pop_tail (&self->nameless));
}

gboolean
c3_ledger_has_nameless (C3Ledger *self, int fd)
{
  g_autofree char *identity = identify (self, fd, "");
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  return identity != NULL
         && g_queue_find_custom (&self->nameless, identity, (GCompareFunc) g_strcmp0) != NULL;
}

static gboolean
was_made (int folder, const char *name, gpointer self)
{
  struct stat info;
  g_autofree char *key = fstat (folder, &info) == 0 ? make_key (&info, name) : NULL;
  const char age = look_up (self, key, folder, name);
  /* A second name of an older file can go. */
  return age == MADE
         || (age == OLDER && fstatat (folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0
             && !S_ISDIR (info.st_mode) && info.st_nlink > 1);
}

void
c3_ledger_close (C3Ledger *self)
{
  if (g_hash_table_size (self->entries) > 0)
    c3_temporary_remove_shared (was_made, self);
  if (self->journal_path != NULL)
    unlink (self->journal_path);
  c3_fd_clear (&self->journal);
  g_hash_table_unref (self->entries);
  g_queue_clear_full (&self->nameless, g_free);
  g_free (self->journal_path);
  g_free (self);
}

void
c3_ledger_close_abandoned (const char *hook_socket)
{
  C3Ledger *self = new_empty (hook_socket);
  g_autoptr (GString) text = c3_file_read (self->journal_path, MAX_JOURNAL_SIZE, NULL);
  for (gsize at = 0; text != NULL && at < text->len;)
    {
      const char *key = text->str + at;
      if ((at += strlen (key) + 1) >= text->len)
        break;
      g_hash_table_insert (self->entries, g_strdup (key), g_strdup (text->str + at));
      at += strlen (text->str + at) + 1;
    }
  c3_ledger_close (self);
}
