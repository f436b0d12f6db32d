#include "git/index.h"

#include "base/file.h"
#include "base/path.h"
#include "git/config.h"
#include "git/objects.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INDEX_SIZE (256 * C3_MIB)
#define HEADER_SIZE 12
#define MTIME_OFFSET 8
#define MODE_OFFSET 24
#define SIZE_OFFSET 36
#define HASH_OFFSET 40
#define FLAG_EXTENDED 0x4000
#define FLAG_SKIPS_WORK_TREE 0x40 /* In the first byte of the extended flags. */
#define STAGE_MASK 0x3000
#define LENGTH_MASK 0x0fff

typedef struct
{
  const char *name;
  const guint8 *fields;
} Entry;

/* One file: the index, or the shared index that a split one amends. */
typedef struct
{
  GMappedFile *file;
  Entry *entries;
  guint n_entries;
  const guint8 *checksum;
  const guint8 *link; /* The extension that makes it a split index, or NULL. */
  const guint8 *link_end;
  const guint8 *trees; /* The extension that has the ids of folders, or NULL. */
  const guint8 *trees_end;
  struct timespec written;
} Part;

struct C3GitIndex
{
  Part own; /* In the end, its entries are those of both parts. */
  Part shared;
  GStringChunk *names; /* Those that version 4 abbreviates. */
  GChecksumType hash_type;
  gsize hash_size;
  gboolean is_sparse;
};

static guint32
read_32 (const guint8 *at)
{
  return (guint32) at[0] << 24 | (guint32) at[1] << 16 | (guint32) at[2] << 8 | at[3];
}

static guint
read_flags (const C3GitIndex *self, const Entry *entry)
{
  const guint8 *at = entry->fields + HASH_OFFSET + self->hash_size;
  return (guint) at[0] << 8 | at[1];
}

/* Version 4 starts a name with how much to cut off the one before. Returns where it ends, or NULL. */
static const guint8 *
expand_name (const guint8 *at, const guint8 *end, GString *name)
{
  gsize cut = *at & 0x7f;
  while ((*at++ & 0x80) != 0 && cut < PATH_MAX && at < end)
    cut = (cut + 1) << 7 | (*at & 0x7f);
  const guint8 *name_end = memchr (at, '\0', end - at);
  if (name_end == NULL || cut > name->len)
    return NULL;
  g_string_append_len (g_string_truncate (name, name->len - cut), (const char *) at, name_end - at);
  return name_end;
}

/* Returns where they end, or NULL. */
static const guint8 *
read_entries (C3GitIndex *self, Part *part, const guint8 *at, gboolean abbreviates)
{
  const guint8 *end = part->checksum;
  const gsize fixed_size = HASH_OFFSET + self->hash_size + 2;
  g_autoptr (GString) previous = g_string_new (NULL);
  gsize name_bytes = 0;
  for (Entry *entry = part->entries; entry < part->entries + part->n_entries; entry++)
    {
      if (end - at < (gssize) fixed_size + 2)
        return NULL;
      entry->fields = at;
      const guint flags = read_flags (self, entry);
      const guint8 *name = at + fixed_size + ((flags & FLAG_EXTENDED) != 0 ? 2 : 0);
      const guint8 *name_end = name == end   ? NULL
                               : abbreviates ? expand_name (name, end, previous)
                                             : memchr (name, '\0', end - name);
      if (name_end == NULL)
        return NULL;
      const gsize length = abbreviates ? previous->len : (gsize) (name_end - name);
      const gsize size = abbreviates ? (gsize) (name_end + 1 - at) : (gsize) (name_end + 8 - at) / 8 * 8;
      if (MIN (length, LENGTH_MASK) != (flags & LENGTH_MASK) || length > PATH_MAX
          || (name_bytes += length) > MAX_INDEX_SIZE || size > (gsize) (end - at))
        return NULL;
      entry->name = abbreviates ? g_string_chunk_insert_len (self->names, previous->str, (gssize) length)
                                : (const char *) name;
      at += size;
    }
  return at;
}

/* One whose name starts with a capital is optional. */
static gboolean
read_extensions (Part *part, const guint8 *at)
{
  while (part->checksum - at >= 8 && read_32 (at + 4) <= (gsize) (part->checksum - at - 8))
    {
      const guint8 *next = at + 8 + read_32 (at + 4);
      if (memcmp (at, "link", 4) == 0)
        {
          part->link = at + 8;
          part->link_end = next;
        }
      else if (memcmp (at, "TREE", 4) == 0)
        {
          part->trees = at + 8;
          part->trees_end = next;
        }
      else if (!g_ascii_isupper (*at) && memcmp (at, "sdir", 4) != 0)
        return FALSE;
      at = next;
    }
  return at == part->checksum;
}

/* Like git, it checks the structure and not the checksum. */
static gboolean
read_part (C3GitIndex *self, Part *part, const C3GitFile *file)
{
  /* Mapped, as it takes megabytes in a large project. Git replaces it, and never cuts it short. */
  g_auto (C3Fd) fd = file->text == NULL ? open (file->real, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  struct stat info = { 0 };
  part->file = fd >= 0 && fstat (fd, &info) == 0 ? g_mapped_file_new_from_fd (fd, FALSE, NULL) : NULL;
  part->written = info.st_mtim;
  const gsize size = part->file != NULL ? g_mapped_file_get_length (part->file) : 0;
  if (size < HEADER_SIZE + self->hash_size || size > MAX_INDEX_SIZE)
    return FALSE;
  const guint8 *start = (const guint8 *) g_mapped_file_get_contents (part->file);
  const guint32 version = read_32 (start + 4);
  part->n_entries = read_32 (start + 8);
  if (memcmp (start, "DIRC", 4) != 0 || version < 2 || version > 4 || part->n_entries > size / HASH_OFFSET)
    return FALSE;

  part->entries = g_new0 (Entry, part->n_entries + 1);
  part->checksum = start + size - self->hash_size;
  const guint8 *rest = read_entries (self, part, start + HEADER_SIZE, version == 4);
  return rest != NULL && read_extensions (part, rest);
}

/* Sets the byte in @marks for each bit of an EWAH bitmap: runs of equal 64-bit words, each followed by some
 * literal ones. Returns where it ends, or NULL. */
static const guint8 *
read_bitmap (const guint8 *at, const guint8 *end, guint8 *marks, guint n_marks)
{
  if (at == NULL || end - at < 12 || read_32 (at + 4) > (gsize) (end - at - 12) / 8)
    return NULL;
  end = at + 8 + (gsize) read_32 (at + 4) * 8;
  guint64 position = 0;
  guint64 n_literals = 0;
  for (at += 8; at < end; at += 8)
    {
      const guint64 word = (guint64) read_32 (at) << 32 | read_32 (at + 4);
      const gboolean is_literal = n_literals > 0;
      const guint64 n_bits = is_literal ? 64 : (word >> 1 & G_MAXUINT32) * 64;
      n_literals = is_literal ? n_literals - 1 : word >> 33;
      for (guint64 bit = 0; bit < n_bits && (is_literal || (word & 1) != 0); bit++)
        if (!is_literal || (word >> bit & 1) != 0)
          {
            if (position + bit >= n_marks)
              return NULL;
            marks[position + bit] = TRUE;
          }
      position = MIN (position + n_bits, n_marks);
    }
  return n_literals == 0 ? end + 4 : NULL;
}

static int
compare_entries (const C3GitIndex *self, const Entry *a, const Entry *b)
{
  const int order = strcmp (a->name, b->name);
  return order != 0 ? order
                    : (int) (read_flags (self, a) & STAGE_MASK) - (int) (read_flags (self, b) & STAGE_MASK);
}

/* The first entries of a split index have no names, and replace shared ones. The rest are added. */
static gboolean
merge_parts (C3GitIndex *self, const guint8 *is_deleted, const guint8 *is_replaced)
{
  const Entry *own = self->own.entries;
  const Entry *own_end = own + self->own.n_entries;
  Entry *shared = self->shared.entries;
  for (guint i = 0; i < self->shared.n_entries; i++)
    if (is_replaced[i])
      {
        if (own >= own_end || *own->name != '\0' || is_deleted[i])
          return FALSE;
        shared[i].fields = own++->fields;
      }

  Entry *merged = g_new (Entry, self->own.n_entries + self->shared.n_entries + 1);
  guint n_merged = 0;
  for (guint i = 0; i < self->shared.n_entries; i++)
    {
      int order = 1;
      while (own < own_end && order > 0 && (order = compare_entries (self, &shared[i], own)) >= 0)
        merged[n_merged++] = *own++;
      if (order != 0 && !is_deleted[i])
        merged[n_merged++] = shared[i];
    }
  while (own < own_end)
    merged[n_merged++] = *own++;
  g_free (self->own.entries);
  self->own.entries = merged;
  self->own.n_entries = n_merged;
  return TRUE;
}

static gboolean
add_shared_part (C3GitIndex *self, const C3GitSource *source, const char *folder)
{
  static const guint8 no_hash[32];
  const guint8 *hash = self->own.link;
  const guint8 *end = self->own.link_end;
  if ((gsize) (end - hash) < self->hash_size)
    return FALSE;
  if (memcmp (hash, no_hash, self->hash_size) == 0)
    return TRUE;

  char id[C3_GIT_ID_SIZE];
  c3_git_format_id (hash, self->hash_size, id);
  g_autofree char *path = g_strconcat (folder, "/sharedindex.", id, NULL);
  g_auto (C3GitFile) file = { 0 };
  if (c3_git_locate (source, path, &file) != C3_GIT_YES || !read_part (self, &self->shared, &file)
      || self->shared.link != NULL || memcmp (self->shared.checksum, hash, self->hash_size) != 0)
    return FALSE;

  const guint n = self->shared.n_entries;
  g_autofree guint8 *is_deleted = g_malloc0 (n + 1);
  g_autofree guint8 *is_replaced = g_malloc0 (n + 1);
  const guint8 *at = hash + self->hash_size;
  return (at == end || read_bitmap (read_bitmap (at, end, is_deleted, n), end, is_replaced, n) == end)
         && merge_parts (self, is_deleted, is_replaced);
}

static gboolean
is_sparse_folder (const Entry *entry)
{
  return S_ISDIR (read_32 (entry->fields + MODE_OFFSET));
}

/* A search among entries that are out of order would miss some. */
static gboolean
survey_entries (C3GitIndex *self)
{
  const Entry *first = self->own.entries;
  for (const Entry *entry = first; entry < first + self->own.n_entries; entry++)
    {
      if (*entry->name == '\0' || (entry > first && compare_entries (self, entry - 1, entry) >= 0))
        return FALSE;
      self->is_sparse |= is_sparse_folder (entry);
    }
  return TRUE;
}

C3GitIndex *
c3_git_index_load (const C3GitSource *source, const C3GitFolders *folders)
{
  if (folders->own == NULL)
    return NULL;
  g_autofree char *path =
      c3_path_join (folders->own, source->index_file != NULL ? source->index_file : "index");
  g_auto (C3GitFile) file = { 0 };
  const C3GitAnswer exists = c3_git_locate (source, path, &file);
  g_autoptr (C3GitIndex) self = g_new0 (C3GitIndex, 1);
  self->names = g_string_chunk_new (64 * C3_KIB);
  if (exists != C3_GIT_YES)
    return exists == C3_GIT_NO ? g_steal_pointer (&self) : NULL;

  /* Where the config is unknown, an index with another hash than SHA-1 fails the checks of its structure. */
  g_autoptr (C3GitConfig) format = c3_git_config_load_file (source, folders->common, "config");
  const char *hash = "sha1";
  c3_git_config_get (format, "extensions.objectformat", &hash);
  if (g_strcmp0 (hash, "sha1") != 0 && g_strcmp0 (hash, "sha256") != 0)
    return NULL;
  self->hash_type = strcmp (hash, "sha1") == 0 ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256;
  self->hash_size = g_checksum_type_get_length (self->hash_type);

  const gboolean is_sound = read_part (self, &self->own, &file)
                            && (self->own.link == NULL || add_shared_part (self, source, folders->own))
                            && survey_entries (self);
  return is_sound ? g_steal_pointer (&self) : NULL;
}

static void
clear_part (Part *self)
{
  g_clear_pointer (&self->file, g_mapped_file_unref);
  g_free (self->entries);
}

void
c3_git_index_free (C3GitIndex *self)
{
  if (self == NULL)
    return;
  clear_part (&self->own);
  clear_part (&self->shared);
  g_string_chunk_free (self->names);
  g_free (self);
}

static C3TrackedFile
describe (const C3GitIndex *self, const Entry *entry)
{
  const guint8 *at = entry->fields;
  const guint flags = read_flags (self, entry);
  C3GitStamp stamp = { read_32 (at + MTIME_OFFSET), read_32 (at + MTIME_OFFSET + 4),
                       read_32 (at + SIZE_OFFSET), read_32 (at), read_32 (at + 4) };
  const struct timespec *written = &self->own.written;
  stamp.is_racy = stamp.seconds > (guint32) written->tv_sec
                  || (stamp.seconds == (guint32) written->tv_sec
                      && (stamp.nanoseconds == 0 || stamp.nanoseconds >= (guint32) written->tv_nsec));
  return (C3TrackedFile){
    .name = entry->name,
    .mode = read_32 (at + MODE_OFFSET),
    .stamp = stamp,
    .hash = at + HASH_OFFSET,
    .hash_type = self->hash_type,
    .is_unmerged = (flags & STAGE_MASK) != 0,
    .skips_work_tree =
        (flags & FLAG_EXTENDED) != 0 && (at[HASH_OFFSET + self->hash_size + 2] & FLAG_SKIPS_WORK_TREE) != 0,
  };
}

gboolean
c3_git_index_list (const C3GitIndex *self, C3TrackedFunc found, gpointer data)
{
  for (guint i = 0; self != NULL && i < self->own.n_entries; i++)
    {
      const C3TrackedFile file = describe (self, &self->own.entries[i]);
      found (&file, data);
    }
  return self != NULL && !self->is_sparse;
}

/* With C3_GIT_YES, @found is the first entry whose name starts with @prefix. */
static C3GitAnswer
find_prefix (const C3GitIndex *self, const char *prefix, const Entry **found)
{
  if (self == NULL)
    return C3_GIT_UNKNOWN;
  const Entry *entries = self->own.entries;
  guint low = 0;
  for (guint high = self->own.n_entries; low < high;)
    if (strcmp (entries[(low + high) / 2].name, prefix) < 0)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  if (low > 0 && is_sparse_folder (&entries[low - 1]) && g_str_has_prefix (prefix, entries[low - 1].name))
    return C3_GIT_UNKNOWN;
  if (low == self->own.n_entries || !g_str_has_prefix (entries[low].name, prefix))
    return C3_GIT_NO;
  *found = &entries[low];
  return C3_GIT_YES;
}

C3GitAnswer
c3_git_index_find (const C3GitIndex *self, const char *name, C3TrackedFile *file)
{
  const Entry *entry = NULL;
  const C3GitAnswer answer = find_prefix (self, name, &entry);
  if (entry == NULL || strcmp (entry->name, name) != 0)
    return entry == NULL ? answer : C3_GIT_NO;
  *file = describe (self, entry);
  return C3_GIT_YES;
}

C3GitAnswer
c3_git_index_has_below (const C3GitIndex *self, const char *folder)
{
  g_autofree char *prefix = g_strconcat (folder, *folder != '\0' ? "/" : "", NULL);
  const Entry *entry = NULL;
  return find_prefix (self, prefix, &entry);
}

/* An entry is a name, a NUL, the numbers of its files and its folders, a line end and a hash. Its folders
 * follow. Without a known hash the first number is negative. Returns where it ends, or NULL. */
static const guint8 *
read_tree (const C3GitIndex *self, const guint8 *at, GString *path, GHashTable *ids)
{
  const guint8 *end = self->own.trees_end;
  const guint8 *numbers = memchr (at, '\0', end - at);
  const guint8 *line_end = numbers != NULL ? memchr (numbers, '\n', end - numbers) : NULL;
  const guint8 *space = line_end != NULL ? memchr (numbers, ' ', line_end - numbers) : NULL;
  if (space == NULL || !g_ascii_isdigit (space[1]) || path->len > PATH_MAX
      || (*at == '\0') != (at == self->own.trees))
    return NULL;
  if (*at != '\0')
    g_string_append_c (g_string_append (path, (const char *) at), '/');
  at = line_end + 1;
  if (numbers[1] != '-')
    {
      if ((gsize) (end - at) < self->hash_size)
        return NULL;
      char id[C3_GIT_ID_SIZE];
      c3_git_format_id (at, self->hash_size, id);
      g_hash_table_insert (ids, g_strdup (path->str), g_strdup (id));
      at += self->hash_size;
    }
  const gsize length = path->len;
  for (gulong n = strtoul ((const char *) space + 1, NULL, 10); n > 0 && at != NULL; n--)
    at = read_tree (self, at, g_string_truncate (path, length), ids);
  return at;
}

GHashTable *
c3_git_index_list_trees (const C3GitIndex *self)
{
  GHashTable *ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GString) path = g_string_new (NULL);
  if (self != NULL && self->own.trees != NULL && read_tree (self, self->own.trees, path, ids) == NULL)
    g_hash_table_remove_all (ids);
  return ids;
}
