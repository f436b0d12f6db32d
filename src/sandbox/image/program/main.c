/* c3-unpack ROOT LAYER...: makes an image's root file system. It is a program of its own, so that a hook does
 * not load libarchive, and so that what reads the layers can write nothing else. */
#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/image/program/layer.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/launch/confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXIT_USAGE 2

typedef enum
{
  NEEDS_FOLDER,
  NEEDS_FILE, /* In place of a symlink too. */
  NEEDS_NOTHING,
} Need;

static const struct
{
  const char *folder;
  const char *name;
  Need need;
} adjustments[] = {
  /* c3's own loader would obey it, before the run is confined. */
  { "etc", "ld.so.preload", NEEDS_NOTHING },
  /* A run starts sooner where it finds something to mount on. */
  { ".", &C3_IMAGE_RUNTIME[1], NEEDS_FOLDER },
  { ".", "etc", NEEDS_FOLDER },
  { "etc", "c3", NEEDS_FOLDER },
  { "etc", "ssl", NEEDS_FOLDER },
  { "etc/ssl", "certs", NEEDS_FOLDER },
  { "etc", "passwd", NEEDS_FILE },
  { "etc", "group", NEEDS_FILE },
  { "etc", "hosts", NEEDS_FILE },
  { "etc", "resolv.conf", NEEDS_FILE },
  { "usr/bin", "c3", NEEDS_FILE },
};

static gboolean
adjust (int root, const char *path, const char *name, Need need, GError **error)
{
  g_auto (C3Fd) folder = c3_layer_open_plain_folder (root, path);
  struct stat info;
  const gboolean exists = folder >= 0 && fstatat (folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0;
  const gboolean must_go =
      exists && (need == NEEDS_NOTHING || (need == NEEDS_FILE && S_ISLNK (info.st_mode)));
  if (must_go ? unlinkat (folder, name, 0) != 0 : !exists && !c3_layer_means_absent (errno))
    return c3_fail_errno (error, _ ("The image's entry %.200s cannot be removed"), name);
  if (need != NEEDS_NOTHING)
    (void) (need == NEEDS_FOLDER ? mkdirat (folder, name, 0755) : mknodat (folder, name, S_IFREG | 0644, 0));
  return TRUE;
}

/* Before Linux 5.19, Landlock would refuse a hard link from another folder. */
static gboolean
confine (const char *root, GError **error)
{
  if (c3_landlock_abi () < C3_ABI_RENAME)
    return TRUE;
  g_auto (C3Fd) ruleset = c3_ruleset_new_for_writing (root);
  return (ruleset >= 0 && c3_apply_ruleset (ruleset))
         || c3_fail_errno (error, _ ("Landlock cannot be set up"));
}

static gboolean
unpack (const char *path, char *const *layers, GError **error)
{
  g_auto (C3Fd) root = open (path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (root < 0)
    return c3_fail_errno (error, _ ("Cannot read %s"), path);
  if (!confine (path, error))
    return FALSE;
  for (char *const *layer = layers; *layer != NULL; layer++)
    {
      g_auto (C3Fd) fd = open (*layer, O_RDONLY | O_CLOEXEC);
      if (fd < 0)
        return c3_fail_errno (error, _ ("Cannot read %s"), *layer);
      if (!c3_layer_apply (root, fd, layer == layers, error))
        {
          g_prefix_error (error, _ ("Layer %u: "), (guint) (layer - layers) + 1);
          return FALSE;
        }
    }
  for (gsize i = 0; i < G_N_ELEMENTS (adjustments); i++)
    if (!adjust (root, adjustments[i].folder, adjustments[i].name, adjustments[i].need, error))
      return FALSE;
  return TRUE;
}

int
main (int argc, char **argv)
{
  if (argc < 2 || argv[1][0] != '/')
    {
      fputs ("c3-unpack is a part of c3. See `c3 run --help`.\n", stderr);
      return EXIT_USAGE;
    }
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  signal (SIGXFSZ, SIG_IGN);
  umask (0);
  /* In any other LC_CTYPE, libarchive would change the bytes of a name. */
  setlocale (LC_MESSAGES, "");
  bindtextdomain (GETTEXT_PACKAGE, C3_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");

  g_autoptr (GError) error = NULL;
  if (unpack (argv[1], argv + 2, &error))
    return 0;
  /* c3 makes it safe to show. */
  fputs (error->message, stderr);
  return 1;
}
