#include "git/harness.h"

#include "base/error.h"
#include "base/path.h"
#include "git/config.h"
#include "git/ignore.h"
#include "git/index.h"
#include "git/objects.h"

#include <string.h>

static C3GitConfig *
load_config (const char *home, const char *checkout)
{
  const C3GitSource source = { home };
  if (checkout == NULL)
    return c3_git_config_load (&source, NULL);
  g_auto (C3GitFolders) folders = c3_git_find_folders (&source, checkout, NULL);
  return c3_git_config_load (&source, &folders);
}

static gboolean
add_setting (const char *key, const char *value, gpointer out)
{
  g_string_append_printf (out, "%s%s%s|", key, value != NULL ? "\n" : "", value != NULL ? value : "");
  return TRUE;
}

char *
c3_harness_config (const char *home, const char *checkout)
{
  g_autoptr (C3GitConfig) config = load_config (home, checkout);
  g_autoptr (GString) out = g_string_new (NULL);
  return g_strdup (c3_git_config_foreach (config, add_setting, out) ? out->str : "unknown");
}

char *
c3_harness_boolean (const char *home, const char *checkout, const char *key)
{
  static const char *const words[] = {
    [C3_GIT_UNKNOWN] = "unknown", [C3_GIT_NO] = "false\n", [C3_GIT_YES] = "true\n"
  };
  g_autoptr (C3GitConfig) config = load_config (home, checkout);
  return g_strdup (words[c3_git_config_get_boolean (config, key)]);
}

char *
c3_harness_config_files (const char *home, const char *checkout)
{
  const C3GitSource source = { home };
  g_auto (C3GitFolders) folders = c3_git_find_folders (&source, checkout, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  const gboolean is_whole = c3_git_config_list_files (&source, &folders, C3_GIT_ALL_FILES, paths, NULL);
  GString *out = g_string_new (NULL);
  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *path = c3_path_abbreviate (paths->pdata[i], checkout, home);
      g_string_append_printf (out, "%s\n", path);
    }
  return g_string_free (g_string_append (out, is_whole ? "" : "unknown"), FALSE);
}

static C3GitIndex *
load_index (const char *checkout)
{
  const C3GitSource source = { 0 };
  g_auto (C3GitFolders) folders = c3_git_find_folders (&source, checkout, NULL);
  return c3_git_index_load (&source, &folders);
}

static void
add_entry (const C3TrackedFile *file, gpointer out)
{
  g_string_append_printf (out, "%06o ", file->mode);
  for (gssize i = 0; i < g_checksum_type_get_length (file->hash_type); i++)
    g_string_append_printf (out, "%02x", file->hash[i]);
  g_string_append_printf (out, " %s\n", file->name);
}

char *
c3_harness_index (const char *checkout)
{
  g_autoptr (C3GitIndex) index = load_index (checkout);
  GString *out = g_string_new (index == NULL ? "unknown" : "");
  c3_git_index_list (index, add_entry, out);
  return g_string_free (out, FALSE);
}

char *
c3_harness_tracks (const char *checkout, const char *name)
{
  static const char *const words[] = {
    [C3_GIT_UNKNOWN] = "unknown", [C3_GIT_NO] = "no", [C3_GIT_YES] = "yes"
  };
  g_autoptr (C3GitIndex) index = load_index (checkout);
  C3TrackedFile file;
  const C3GitAnswer is_file = c3_git_index_find (index, name, &file);
  return g_strdup (words[is_file != C3_GIT_NO ? is_file : c3_git_index_has_below (index, name)]);
}

char *
c3_harness_ignored (const char *home, const char *checkout, const char *names)
{
  g_autoptr (C3Ignores) ignores =
      c3_ignores_new (&(C3GitSource){ home }, &(C3IgnoreOptions){ C3_IGNORE_AS_GIT, .top = checkout });
  g_auto (GStrv) lines = g_strsplit (names, "\n", -1);
  GString *out = g_string_new (NULL);
  for (char **name = lines; *name != NULL && **name != '\0'; name++)
    {
      g_autofree char *path = c3_path_join (checkout, *name);
      const C3Entry entry = { .path = path,
                              .relative = path + strlen (checkout) + 1,
                              .type =
                                  g_file_test (path, G_FILE_TEST_IS_DIR) ? C3_FILE_FOLDER : C3_FILE_REGULAR };
      const C3GitAnswer answer = c3_ignores_cover (ignores, &entry);
      if (answer != C3_GIT_NO)
        g_string_append_printf (out, "%s%s\n", answer == C3_GIT_UNKNOWN ? "?" : "", *name);
    }
  return g_string_free (out, FALSE);
}

char *
c3_harness_blobs (const char *git_folder, const char *ids)
{
  static const char *const failures[] = { [C3_ERROR_FAILED] = "failed\n",
                                          [C3_ERROR_INVALID] = "invalid\n",
                                          [C3_ERROR_LIMIT] = "large\n",
                                          [C3_ERROR_NOT_FOUND] = "missing\n" };
  g_autoptr (C3GitObjects) objects = c3_git_objects_new (git_folder);
  g_auto (GStrv) lines = g_strsplit (ids, "\n", -1);
  GString *out = g_string_new (NULL);
  for (char **id = lines; **id != '\0'; id++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GString) blob = c3_git_objects_read (objects, *id, C3_GIT_BLOB, 1000, &error);
      g_string_append (out, blob != NULL ? blob->str : failures[error->code]);
    }
  return g_string_free (out, FALSE);
}
