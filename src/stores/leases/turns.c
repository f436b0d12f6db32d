#include "stores/leases/turns.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "base/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TURNS_FOLDER ".c3/run/turns"
#define LONGEST_TURN_S ((gint64) 7 * 86400)

static char *
note_path (const char *home, const C3Holder *holder)
{
  g_autofree char *name =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, c3_holder_get_session (holder), -1);
  return g_build_filename (home, TURNS_FOLDER, name, NULL);
}

gboolean
c3_turn_note (const char *home, const C3Holder *holder, const char *root, GError **error)
{
  g_autofree char *path = note_path (home, holder);
  g_autofree char *folder = g_path_get_dirname (path);
  const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  g_auto (C3Fd) fd = open (path, flags, 0600);
  if (fd < 0 && errno == ENOENT && c3_folder_make (folder, 0700, NULL))
    fd = open (path, flags, 0600);
  return (fd >= 0 && c3_fd_write (fd, root, strlen (root) + 1))
         || c3_fail_errno (
             error,
             _ ("The lease might not be released when the agent's turn ends, because %s cannot be written"),
             folder);
}

GPtrArray *
c3_turn_list (const char *home, const C3Holder *holder)
{
  g_autofree char *path = note_path (home, holder);
  g_autoptr (GString) text = c3_file_read (path, 16 * C3_MIB, NULL);
  GPtrArray *roots = g_ptr_array_new_with_free_func (g_free);
  for (gsize at = 0; text != NULL && at < text->len; at += strlen (text->str + at) + 1)
    if (text->str[at] == '/' && !c3_texts_contain (roots, text->str + at))
      g_ptr_array_add (roots, g_strdup (text->str + at));
  return roots;
}

void
c3_turn_forget (const char *home, const C3Holder *holder)
{
  g_autofree char *own = note_path (home, holder);
  if (unlink (own) != 0)
    return;
  g_autofree char *folder = g_path_get_dirname (own);
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      g_autofree char *path = c3_path_join (folder, g_array_index (listing->children, C3Child, i).name);
      struct stat info;
      if (lstat (path, &info) == 0 && c3_clock_now () - info.st_mtime > LONGEST_TURN_S)
        unlink (path);
    }
}
