#include "secrets/load.h"

#include "base/os/process.h"
#include "base/path.h"
#include "git/index.h"
#include "policy/template.h"

#include <fcntl.h>
#include <sys/stat.h>

GString *
c3_secret_file_read (const char *file, gsize limit, GError **error)
{
  c3_process_forbid_dumps ();
  return c3_file_read (file, limit, error);
}

static gboolean
is_tracked (C3Policy *policy, const char *file)
{
  g_autofree char *folder = g_path_get_dirname (file);
  const C3Root *checkout = c3_policy_find_checkout (policy, folder);
  if (checkout == NULL)
    return FALSE;
  g_auto (C3GitFolders) folders = c3_git_find_real_folders (checkout->path);
  g_autoptr (C3GitIndex) index = c3_git_index_load (&(C3GitSource){ 0 }, &folders);
  C3TrackedFile tracked;
  return c3_git_index_find (index, c3_path_below (checkout->path, file), &tracked) == C3_GIT_YES;
}

/* What equals the template is shown, so the template must not be a secret file under another name. */
C3Document *
c3_template_load (C3Policy *policy, const char *file, gboolean must_be_tracked)
{
  g_autofree char *path = c3_template_find (file);
  g_auto (C3Fd) fd = path != NULL ? open (path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
  struct stat info;
  if (fd < 0 || fstat (fd, &info) != 0 || !S_ISREG (info.st_mode) || info.st_nlink != 1)
    return NULL;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), "/", path);
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (policy, names, C3_OP_READ);
  if (decision->verdict != C3_VERDICT_ALLOW || names->device != info.st_dev || names->inode != info.st_ino
      || (must_be_tracked && !is_tracked (policy, names->real)))
    return NULL;
  g_autoptr (GString) text = c3_fd_read (fd, path, C3_DOCUMENT_MAX_SIZE, NULL);
  return text != NULL ? c3_document_parse (text, C3_MASK_DOTENV, path, NULL, NULL) : NULL;
}

static C3Document *
parse (C3Policy *policy, GHashTable *variables, const GString *text, const char *file, C3MaskKind format,
       GError **error)
{
  if (format == C3_MASK_DOTENV)
    format = c3_mask_guess_format (file, format);
  g_autoptr (C3Document) template = format == C3_MASK_DOTENV ? c3_template_load (policy, file, TRUE) : NULL;
  C3Document *document = c3_document_parse_after (variables, text, format, file, template, error);
  g_autofree char *name = document == NULL ? c3_view_abbreviate (c3_policy_get_view (policy), file) : NULL;
  if (name != NULL)
    g_prefix_error (error, "%s: ", name);
  return document;
}

C3Document *
c3_document_from_text (C3Policy *policy, const GString *text, const char *file, C3MaskKind format,
                       GError **error)
{
  return parse (policy, NULL, text, file, format, error);
}

C3Document *
c3_document_load_after (C3Policy *policy, GHashTable *variables, const char *file, C3MaskKind format,
                        GError **error)
{
  g_autoptr (GString) text = c3_secret_file_read (file, C3_DOCUMENT_MAX_SIZE, error);
  return text != NULL ? parse (policy, variables, text, file, format, error) : NULL;
}

C3Document *
c3_document_load (C3Policy *policy, const char *file, C3MaskKind format, GError **error)
{
  return c3_document_load_after (policy, NULL, file, format, error);
}
