#include "sandbox/mount/runtime.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "sandbox/launch/packet.h"
#include "sandbox/mount/mount.h"
#include "sandbox/proxy/trust.h"

#include <grp.h>
#include <link.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_ACCOUNTS_SIZE C3_MIB

/* Where @path of the image is on this machine, or NULL if a symlink is on the way or it is missing. */
static char *
find_plain (const C3Plan *plan, const char *path)
{
  g_autofree char *whole = g_strconcat (plan->image->rootfs, path, NULL);
  g_autofree char *real = realpath (whole, NULL);
  return g_strcmp0 (real, whole) == 0 ? g_steal_pointer (&whole) : NULL;
}

const char *
c3_mount_find_roots_to_lend (const C3Plan *plan)
{
  g_autofree char *folder = find_plain (plan, "/etc/ssl/certs");
  g_autofree char *file = g_strconcat (plan->image->rootfs, C3_ROOTS_FILE, NULL);
  struct stat info;
  return folder != NULL && lstat (file, &info) != 0 && !c3_plan_reaches (plan, C3_ROOTS_FILE)
             ? c3_proxy_find_system_roots ()
             : NULL;
}

static gboolean
add_text (GPtrArray *options, GArray *fds, const char *path, const char *mode, const char *text,
          GError **error)
{
  const C3Fd fd = c3_memfd_new ("c3-file", text, strlen (text));
  g_array_append_val (fds, fd);
  g_autofree char *number = g_strdup_printf ("%d", fd);
  C3_ADD (options, "--perms", mode, "--ro-bind-data", number, path);
  return fd >= 0 || c3_fail_errno (error, _ ("Cannot start a process"));
}

/* A lookup takes the first line that matches, so the image's own may follow. */
static gboolean
add_account (GPtrArray *options, GArray *fds, const C3Plan *plan, const char *path, const char *line,
             GError **error)
{
  g_autofree char *file = find_plain (plan, path);
  g_autoptr (GString) others = file != NULL ? c3_file_read (file, MAX_ACCOUNTS_SIZE, NULL) : NULL;
  g_autofree char *text = g_strconcat (line, others != NULL ? others->str : "", NULL);
  return add_text (options, fds, path, "0644", text, error);
}

gboolean
c3_mount_add_system_files (GPtrArray *options, GArray *fds, const C3Plan *plan, GError **error)
{
  const char *roots = c3_mount_find_roots_to_lend (plan);
  if (roots != NULL)
    C3_ADD (options, "--ro-bind", roots, C3_ROOTS_FILE);

  const struct passwd *user = getpwuid (getuid ());
  g_autofree char *user_line = g_strdup_printf (
      "%s:x:%u:%u::%s:/bin/sh\n", user != NULL ? user->pw_name : "user", getuid (), getgid (), plan->home);
  const struct group *group = getgrgid (getgid ());
  g_autofree char *group_line =
      g_strdup_printf ("%s:x:%u:\n", group != NULL ? group->gr_name : "user", getgid ());
  return add_account (options, fds, plan, C3_USERS_FILE, user_line, error)
         && add_account (options, fds, plan, C3_GROUPS_FILE, group_line, error);
}

/* The loader has found each library under the name by which the program asks for it. */
static int
add_library (struct dl_phdr_info *library, size_t size G_GNUC_UNUSED, void *options)
{
  const char *name = strrchr (library->dlpi_name, '/');
  g_autofree char *inside = name != NULL ? g_strconcat (C3_RUNTIME_LIBRARIES, name, NULL) : NULL;
  if (inside != NULL)
    C3_ADD (options, "--ro-bind", library->dlpi_name,
            library->dlpi_addr == getauxval (AT_BASE) ? C3_RUNTIME_LOADER : inside);
  return 0;
}

gboolean
c3_mount_add_runtime (GPtrArray *options, GArray *fds, const char *program, GError **error)
{
  C3_ADD (options, "--tmpfs", C3_IMAGE_RUNTIME, "--ro-bind", program, C3_RUNTIME_PROGRAM);
  dl_iterate_phdr (add_library, options);
  C3_ADD (options, "--symlink", program, (C3_IMAGE_PROGRAMS "/c3"), "--remount-ro", C3_IMAGE_RUNTIME);
  g_autofree char *script =
      g_strjoin (" ", "#!/bin/sh\nexec", C3_RUNTIME_COMMAND ("\"$0\""), "\"$@\"\n", NULL);
  return add_text (options, fds, program, "0755", script, error);
}
