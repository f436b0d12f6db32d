#include "sandbox/broker/judge/vendored.h"

#include "sandbox/broker/judge/clones.h"

#include <fcntl.h>
#include <string.h>

#define VENDOR "/vendor/"

gboolean
c3_is_vendored (const char *path)
{
  static const char *const manifests[] = { "go.mod", "go.work", "Cargo.toml", "composer.json", "Gemfile" };
  const char *vendor = strstr (path, VENDOR);
  if (vendor == NULL || strchr (vendor + strlen (VENDOR), '/') == NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (manifests); i++)
    {
      g_autofree char *manifest = g_strdup_printf ("%.*s/%s", (int) (vendor - path), path, manifests[i]);
      if (g_file_test (manifest, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    }
  return FALSE;
}

void
c3_vendored_add_own_file (C3Provenance *provenance, int fd)
{
  g_autofree char *identity = c3_identify_new_file (fd, "", AT_EMPTY_PATH);
  if (identity != NULL)
    c3_provenance_add_fact (provenance, identity);
}

gboolean
c3_vendored_is_own_file (C3Provenance *provenance, const char *path)
{
  g_autofree char *identity = c3_identify_new_file (AT_FDCWD, path, AT_SYMLINK_NOFOLLOW);
  return identity != NULL && c3_provenance_has_fact (provenance, identity);
}
