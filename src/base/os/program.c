#include "base/os/program.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define OWN_PROGRAM "/proc/self/exe"
/* The kernel appends it to the name of a program that was removed or replaced. */
#define GONE " (deleted)"

/* As in an image. The kernel then takes the loader for the program. */
static gboolean
is_started_by_loader (void)
{
  return getauxval (AT_BASE) == 0;
}

const char *
c3_program_restart_path (void)
{
  return is_started_by_loader () ? g_get_prgname () : OWN_PROGRAM;
}

/* NULL where the system does not tell. */
static char *
find_program (gboolean *is_gone)
{
  char *path = g_file_read_link (OWN_PROGRAM, NULL);
  *is_gone = path != NULL && g_str_has_suffix (path, GONE);
  if (*is_gone)
    path[strlen (path) - strlen (GONE)] = '\0';
  if ((path != NULL && !is_started_by_loader ()) || g_get_prgname () == NULL)
    return path;

  g_free (path);
  g_autofree char *found = g_find_program_in_path (g_get_prgname ());
  return found != NULL ? realpath (found, NULL) : NULL;
}

char *
c3_program_path (GError **error)
{
  gboolean is_gone = FALSE;
  g_autofree char *path = find_program (&is_gone);
  if (path == NULL)
    c3_fail (error, C3_ERROR_NOT_FOUND, _ ("c3 cannot find the path of its own executable."));
  else if (is_gone)
    c3_fail (error, C3_ERROR_NOT_FOUND, _ ("%s was replaced while it was running. Start c3 again."), path);
  else
    return g_steal_pointer (&path);
  return NULL;
}

static char *
find_beside (const char *program, const char *name)
{
  g_autofree char *folder = g_path_get_dirname (program);
  return c3_path_join (folder, name);
}

char *
c3_helper_path (void)
{
  gboolean is_gone = FALSE;
  g_autofree char *program = find_program (&is_gone);
  return program != NULL ? find_beside (program, C3_HELPER_NAME) : NULL;
}

char *
c3_sibling_path (const char *name, GError **error)
{
  g_autofree char *program = c3_program_path (error);
  return program != NULL ? find_beside (program, name) : NULL;
}

static void
add_with_helpers (GStrvBuilder *names, const char *program)
{
  g_autofree char *helper = find_beside (program, C3_HELPER_NAME);
  g_autofree char *proxy = find_beside (program, C3_PROXY_NAME);
  g_autofree char *unpacker = find_beside (program, C3_UNPACKER_NAME);
  g_strv_builder_add_many (names, program, helper, proxy, unpacker, NULL);
}

GStrv
c3_programs_list (void)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  gboolean is_gone = FALSE;
  g_autofree char *program = find_program (&is_gone);
  if (program != NULL)
    add_with_helpers (names, program);

  /* The name that started it may be a link, and an upgrade may have put a new program behind that name. */
  const char *started = (const char *) getauxval (AT_EXECFN);
  if (started == NULL || started[0] != '/' || g_strcmp0 (started, program) == 0)
    return g_strv_builder_end (names);
  g_autofree char *name = c3_path_normalize ("/", started);
  g_autofree char *next = realpath (started, NULL);
  if (g_strcmp0 (name, program) != 0 && g_strcmp0 (name, next) != 0)
    g_strv_builder_add (names, name);
  if (next != NULL && g_strcmp0 (next, program) != 0)
    add_with_helpers (names, next);
  return g_strv_builder_end (names);
}
