/* Reads versions 2 to 4 of the index, as gitformat-index(5) describes them. */
#include "sandbox/git.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_INDEX_SIZE (512 * C3_MIB)
#define MAX_COMPARED_SIZE (4 * C3_MIB)
#define HEADER_SIZE 12
#define MODE_OFFSET 24
#define HASH_OFFSET 40
#define FLAG_EXTENDED 0x4000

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

/* Version 4 starts a name with how much to cut off the one before. The text's last NUL ends the loop. */
static const guint8 *
cut_name (Reader *self, const guint8 *at)
{
  gsize cut = *at & 0x7f;
  while ((*at++ & 0x80) != 0 && cut <= self->name->len)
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
  if (name >= self->end)
    return NULL;

  g_string_append (self->name, (const char *) name);
  const gsize size = name - entry + strlen ((const char *) name) + 1;
  self->at = entry + MIN (self->version == 4 ? size : (size + 7) / 8 * 8, (gsize) (self->end - entry));
  return self->name->len <= PATH_MAX ? entry : NULL;
}

static GChecksumType
find_hash_type (const C3GitFolders *folders)
{
  g_autofree char *path = c3_path_join (folders->common, "config");
  g_autoptr (GString) config = c3_file_read (path, MAX_COMPARED_SIZE, NULL);
  return config != NULL && strcasestr (config->str, "objectformat = sha256") != NULL ? G_CHECKSUM_SHA256
                                                                                     : G_CHECKSUM_SHA1;
}

void
c3_git_list_tracked (const C3GitFolders *folders, void (*found) (const C3TrackedFile *file, gpointer data),
                     gpointer data)
{
  g_autofree char *path = c3_path_join (folders->own, "index");
  g_autoptr (GString) index = c3_file_read (path, MAX_INDEX_SIZE, NULL);
  if (index == NULL || index->len < HEADER_SIZE || memcmp (index->str, "DIRC", 4) != 0)
    return;

  const guint8 *start = (const guint8 *) index->str;
  const GChecksumType hash_type = find_hash_type (folders);
  g_autoptr (GString) name = g_string_new (NULL);
  Reader reader = { start + HEADER_SIZE, start + index->len, read_number (start + 4, 4),
                    g_checksum_type_get_length (hash_type), name };
  const guint8 *entry = NULL;
  for (guint32 left = read_number (start + 8, 4); left > 0 && (entry = read_entry (&reader)) != NULL; left--)
    if (S_ISREG (read_number (entry + MODE_OFFSET, 4)))
      found (&(C3TrackedFile){ name->str, entry + HASH_OFFSET, hash_type }, data);
}

gboolean
c3_git_is_unchanged (const C3TrackedFile *file, const char *path)
{
  g_autoptr (GString) content = c3_file_read (path, MAX_COMPARED_SIZE, NULL);
  if (content == NULL)
    return FALSE;
  g_autofree char *header = g_strdup_printf ("blob %" G_GSIZE_FORMAT, content->len);
  g_autoptr (GChecksum) checksum = g_checksum_new (file->hash_type);
  g_checksum_update (checksum, (const guchar *) header, (gssize) strlen (header) + 1);
  g_checksum_update (checksum, (const guchar *) content->str, (gssize) content->len);

  guint8 hash[32];
  gsize size = sizeof hash;
  g_checksum_get_digest (checksum, hash, &size);
  return memcmp (hash, file->hash, size) == 0;
}
