/* An OCI layout, and the layers of an image. */
#include "sandbox/image/image.h"

#include "base/path.h"
#include "fuzz/subjects.h"
#include "sandbox/image/blob.h"
#include "sandbox/image/program/layer.h"
#include "sandbox/plan/temporary.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/mman.h>

#define MAX_PARTS 8

/* The end of a reference, index.json and then the blobs, one on each line. In each, "^" stands for the digest
 * and size of the next. An image that opens has its place in the cache, and opens as the same once it is
 * pinned. */
static gboolean
read_layout (const char *text, const char *folder)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", MAX_PARTS);
  g_autoptr (GString) next = g_string_new (NULL);
  for (guint i = g_strv_length (lines); i-- > 1;)
    {
      g_autoptr (GString) blob = g_string_new (lines[i]);
      g_string_replace (blob, "^", next->str, 0);
      g_autofree char *digits = g_compute_checksum_for_string (G_CHECKSUM_SHA256, blob->str, -1);
      g_autofree char *name = i > 1 ? g_strconcat ("blobs/sha256/", digits, NULL) : g_strdup ("index.json");
      g_free (c3_fuzz_write (folder, name, blob->str, blob->len));
      g_string_printf (next, "\"digest\":\"" C3_DIGEST_PREFIX "%s\",\"size\":%zu", digits, blob->len);
    }
  g_autoptr (C3View) view = c3_view_new (folder, folder);
  g_autofree char *reference = g_strconcat ("oci:.", lines[0], NULL);
  g_autoptr (C3Image) image = c3_image_open (reference, view, NULL);
  if (image == NULL)
    return FALSE;
  g_autofree char *cached = g_strconcat ("/images/", image->plan.digest + strlen (C3_DIGEST_PREFIX), NULL);
  g_assert_true (c3_is_digest (image->plan.digest) && g_str_has_suffix (image->plan.rootfs, cached));
  g_autoptr (C3Image) pinned = c3_image_open (image->plan.pinned, view, NULL);
  g_assert_true (pinned != NULL && strcmp (pinned->plan.digest, image->plan.digest) == 0);
  c3_image_check (image, NULL);
  return TRUE;
}

/* @line is a letter for the type, the name, and after a space the target of a link. */
static void
add_entry (struct archive *archive, char *line)
{
  char *target = line;
  const char *name = strsep (&target, " ") + (*line != '\0');
  struct archive_entry *entry = archive_entry_new ();
  archive_entry_set_pathname (entry, name);
  archive_entry_set_mode (entry, 07777
                                     | (*line == 'd'   ? AE_IFDIR
                                        : *line == 's' ? AE_IFLNK
                                        : *line == 'p' ? AE_IFIFO
                                                       : AE_IFREG));
  if (*line == 's' || *line == 'h')
    (*line == 's' ? archive_entry_set_symlink : archive_entry_set_hardlink) (entry, target);
  archive_entry_set_size (entry, *line == 'f');
  if (archive_write_header (archive, entry) >= ARCHIVE_WARN)
    archive_write_data (archive, "x", 1);
  archive_entry_free (entry);
}

/* No mutation would get a header's checksum right, so a layer is made from a list. A number at its start says
 * where the tar file is cut off. */
static C3Fd
make_layer (char *list)
{
  const C3Fd fd = memfd_create ("layer", MFD_CLOEXEC);
  const guint64 cut = g_ascii_strtoull (list, &list, 10);
  struct archive *archive = archive_write_new ();
  archive_write_set_format_gnutar (archive);
  archive_write_open_fd (archive, fd);
  while (list != NULL)
    add_entry (archive, strsep (&list, "\n"));
  archive_write_free (archive);
  g_assert_no_errno (cut > 0 && cut < C3_MIB ? ftruncate (fd, (off_t) cut) : 0);
  return fd;
}

/* Layers with a bar between them. Whatever they hold, the file beside the root stays as it is, and alone. */
static gboolean
apply_layers (const char *text, const char *folder)
{
  g_autofree char *beside = c3_fuzz_write (folder, "beside", "kept", strlen ("kept"));
  g_autofree char *path = c3_path_join (folder, "root");
  g_assert_no_errno (mkdir (path, S_IRWXU));
  g_auto (C3Fd) root = open (path, O_PATH | O_CLOEXEC);
  g_auto (C3Fd) cwd = open (".", O_PATH | O_CLOEXEC);
  g_auto (GStrv) lists = g_strsplit (text, "|", MAX_PARTS);
  gboolean is_applied = TRUE;
  for (char **list = lists; *list != NULL && is_applied; list++)
    {
      g_auto (C3Fd) layer = make_layer (*list);
      is_applied = c3_layer_apply (root, layer, list == lists, NULL);
    }
  g_assert_no_errno (fchdir (cwd));

  struct stat info;
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  g_assert_true (lstat (beside, &info) == 0 && info.st_nlink == 1 && info.st_size == strlen ("kept"));
  g_assert_cmpuint (listing->children->len, ==, 2);
  return is_applied;
}

/* A digit that picks one of those two, then its text. */
int
c3_fuzz_image (const char *text, size_t length, const char *home)
{
  g_autofree char *folder = c3_path_join (home, "image");
  g_autoptr (GString) rest = c3_fuzz_rest (text, length);
  const gboolean is_taken = (c3_fuzz_pick (text, 2) == 0 ? read_layout : apply_layers) (rest->str, folder);
  c3_temporary_remove (folder);
  g_assert_false (g_file_test (folder, G_FILE_TEST_EXISTS));
  return is_taken;
}
