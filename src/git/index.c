#include "git/index.h"

#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_COMPARED_SIZE (4 * C3_MIB)
#define MAX_INDEX_SIZE (256 * C3_MIB)
#define HEADER_SIZE 12
#define MTIME_OFFSET 8
#define MODE_OFFSET 24
#define SIZE_OFFSET 36
#define HASH_OFFSET 40
#define FLAG_EXTENDED 0x4000

struct C3GitIndex
{
  GMappedFile *file;
  GChecksumType hash_type;
};

typedef struct
{
  const guint8 *at;
  const guint8 *end;
  guint32 version;
  gsize hash_size;
  GString *name;
} Reader;

static guint32
read_number (const guint8 *at, gsize size)
{
  guint32 number = 0;
  for (gsize i = 0; i < size; i++)
    number = number << 8 | at[i];
  return number;
}

/* Version 4 starts a name with how much to cut off the one before. */
static const guint8 *
cut_name (Reader *self, const guint8 *at)
{
  gsize cut = *at & 0x7f;
  while ((*at++ & 0x80) != 0 && cut <= self->name->len && at < self->end)
    cut = (cut + 1) << 7 | (*at & 0x7f);
  g_string_truncate (self->name, self->name->len - MIN (cut, self->name->len));
  return at;
}

/* Returns the entry's start, or NULL. */
static const guint8 *
read_entry (Reader *self)
{
  const guint8 *entry = self->at;
  const gsize flags_offset = HASH_OFFSET + self->hash_size;
  if (self->end - entry < (gssize) flags_offset + 6)
    return NULL;
  const gboolean is_extended = (read_number (entry + flags_offset, 2) & FLAG_EXTENDED) != 0;
  const guint8 *name = entry + flags_offset + (is_extended ? 4 : 2);
  if (self->version == 4)
    name = cut_name (self, name);
  else
    g_string_truncate (self->name, 0);
  const guint8 *name_end = memchr (name, '\0', self->end - name);
  if (name_end == NULL)
    return NULL;

  g_string_append_len (self->name, (const char *) name, name_end - name);
  const gsize size = name_end + 1 - entry;
  self->at = entry + MIN (self->version == 4 ? size : (size + 7) / 8 * 8, (gsize) (self->end - entry));
  return self->name->len <= PATH_MAX ? entry : NULL;
}

static GChecksumType
find_hash_type (const C3GitFolders *folders)
{
  if (folders->common == NULL)
    return G_CHECKSUM_SHA1;
  g_autofree char *path = c3_path_join (folders->common, "config");
  g_autoptr (GString) config = c3_file_read (path, MAX_COMPARED_SIZE, NULL);
  return config != NULL && strcasestr (config->str, "objectformat = sha256") != NULL ? G_CHECKSUM_SHA256
                                                                                     : G_CHECKSUM_SHA1;
}

C3GitIndex *
c3_git_index_load (const C3GitFolders *folders)
{
  /* Mapped, as it takes megabytes in a large project. Git replaces it, and never cuts it short. */
  g_autofree char *path = c3_path_join (folders->own, "index");
  g_auto (C3Fd) fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  g_autoptr (GMappedFile) file = fd >= 0 ? g_mapped_file_new_from_fd (fd, FALSE, NULL) : NULL;
  if (file == NULL || g_mapped_file_get_length (file) < HEADER_SIZE
      || g_mapped_file_get_length (file) > MAX_INDEX_SIZE
      || memcmp (g_mapped_file_get_contents (file), "DIRC", 4) != 0)
    return NULL;
  C3GitIndex *self = g_new (C3GitIndex, 1);
  *self = (C3GitIndex){ g_steal_pointer (&file), find_hash_type (folders) };
  return self;
}

void
c3_git_index_free (C3GitIndex *self)
{
  if (self != NULL)
    g_mapped_file_unref (self->file);
  g_free (self);
}

static void
list (const C3GitIndex *self, gboolean only_regular, C3TrackedFunc found, gpointer data)
{
  const guint8 *start = (const guint8 *) g_mapped_file_get_contents (self->file);
  g_autoptr (GString) name = g_string_new (NULL);
  Reader reader = { start + HEADER_SIZE, start + g_mapped_file_get_length (self->file),
                    read_number (start + 4, 4), g_checksum_type_get_length (self->hash_type), name };
  const guint8 *entry = NULL;
  for (guint32 left = read_number (start + 8, 4); left > 0 && (entry = read_entry (&reader)) != NULL; left--)
    {
      const C3TrackedFile file = { name->str,
                                   read_number (entry + MODE_OFFSET, 4),
                                   { read_number (entry + MTIME_OFFSET, 4),
                                     read_number (entry + MTIME_OFFSET + 4, 4),
                                     read_number (entry + SIZE_OFFSET, 4) },
                                   entry + HASH_OFFSET,
                                   self->hash_type };
      if (!only_regular || S_ISREG (file.mode))
        found (&file, data);
    }
}

void
c3_git_index_list_all (const C3GitIndex *self, C3TrackedFunc found, gpointer data)
{
  list (self, FALSE, found, data);
}

void
c3_git_index_list (const C3GitIndex *self, C3TrackedFunc found, gpointer data)
{
  list (self, TRUE, found, data);
}

static gboolean
has_hash (const GString *content, const C3TrackedFile *file)
{
  g_autofree char *header = g_strdup_printf ("blob %" G_GSIZE_FORMAT, content->len);
  g_autoptr (GChecksum) checksum = g_checksum_new (file->hash_type);
  g_checksum_update (checksum, (const guchar *) header, (gssize) strlen (header) + 1);
  g_checksum_update (checksum, (const guchar *) content->str, (gssize) content->len);

  guint8 hash[32];
  gsize size = sizeof hash;
  g_checksum_get_digest (checksum, hash, &size);
  return memcmp (hash, file->hash, size) == 0;
}

gboolean
c3_git_is_unchanged (const C3TrackedFile *file, const char *path)
{
  g_autoptr (GString) content = c3_file_read (path, MAX_COMPARED_SIZE, NULL);
  if (content == NULL || has_hash (content, file))
    return content != NULL;

  /* Git may have checked it out with other line ends. The text ends in a NUL. */
  gsize length = 0;
  for (gsize i = 0; i < content->len; i++)
    if (content->str[i] != '\r' || content->str[i + 1] != '\n')
      content->str[length++] = content->str[i];
  return has_hash (g_string_truncate (content, length), file);
}
