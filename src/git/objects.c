#include "git/objects.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHA1_DIGITS 40
#define SHA256_DIGITS 64
/* A pipe in the place of one of its files would stop git for good. A hook must outlast the first wait. */
#define PATIENCE_S 4
#define PACK_PATIENCE_S 300
#define MAX_NAME_LENGTH 1024

static const char *const type_names[] = {
  [C3_GIT_BLOB] = "blob", [C3_GIT_TREE] = "tree", [C3_GIT_COMMIT] = "commit", [C3_GIT_TAG] = "tag"
};

/* A partial clone fetches a missing object by starting more programs. Older versions of git know no switch
 * for that, so they are left with no program to find and no protocol to use. */
static const char *const environment[] = { "GIT_CONFIG_NOSYSTEM=1",
                                           "GIT_NO_REPLACE_OBJECTS=1",
                                           "GIT_NO_LAZY_FETCH=1",
                                           "GIT_ALLOW_PROTOCOL=none",
                                           "PATH=/dev/null",
                                           "GIT_EXEC_PATH=/dev/null",
                                           NULL };

/* For a name such as ":FILE" git reads the index, and then starts the program that this setting names. */
#define GIT(folder) find_git (), "-c", "core.fsmonitor=", "--git-dir", (folder)

struct C3GitObjects
{
  char *git_folder;
  GPid child;
  FILE *line;         /* A socket to the child, or NULL. Requests go past its buffer. */
  gint64 rests_until; /* After a child that hung, so that many requests do not each wait for another. */
};

C3GitObjects *
c3_git_objects_new (const char *git_folder)
{
  C3GitObjects *self = g_new0 (C3GitObjects, 1);
  self->git_folder = g_strdup (git_folder);
  return self;
}

static void
stop (C3GitObjects *self)
{
  if (self->line == NULL)
    return;
  if (ferror (self->line) && errno == EAGAIN)
    self->rests_until = g_get_monotonic_time () + (gint64) PATIENCE_S * G_USEC_PER_SEC;
  fclose (g_steal_pointer (&self->line));
  kill (self->child, SIGKILL);
  TEMP_FAILURE_RETRY (waitpid (self->child, NULL, 0));
}

void
c3_git_objects_free (C3GitObjects *self)
{
  if (self == NULL)
    return;
  stop (self);
  g_free (self->git_folder);
  g_free (self);
}

/* PATH may lead to folders that an agent can write. */
static const char *
find_git (void)
{
  static const char *const places[] = { "/usr/bin/git", "/bin/git", "/usr/local/bin/git",
                                        "/run/current-system/sw/bin/git" };
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    if (access (places[i], X_OK) == 0)
      return places[i];
  return places[0];
}

static gboolean
start (C3GitObjects *self, GError **error)
{
  const char *const argv[] = { GIT (self->git_folder), "cat-file", "--batch", NULL };
  if (g_get_monotonic_time () < self->rests_until)
    return c3_fail (error, C3_ERROR_FAILED, _ ("git does not answer for the repository %s"),
                    self->git_folder);
  int ends[2];
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return c3_fail_errno (error, _ ("Cannot make a socket"));
  g_auto (C3Fd) ours = ends[0];
  g_auto (C3Fd) theirs = ends[1];
  setsockopt (ours, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ PATIENCE_S }, sizeof (struct timeval));
  if (!g_spawn_async_with_fds ("/", (char **) argv, (char **) environment,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                               &self->child, theirs, theirs, -1, error))
    return FALSE;
  self->line = fdopen (g_steal_fd (&ours), "r");
  return self->line != NULL || c3_fail_errno (error, _ ("Cannot make a socket"));
}

/* Sends @name, and splits the first line of the answer, which is "ID TYPE SIZE" or else "NAME missing". */
static GStrv
ask (C3GitObjects *self, const char *name)
{
  g_autofree char *request = g_strconcat (name, "\n", NULL);
  char header[2 * MAX_NAME_LENGTH];
  if (send (fileno (self->line), request, strlen (request), MSG_NOSIGNAL) == (ssize_t) strlen (request)
      && fgets (header, sizeof header, self->line) != NULL)
    return g_strsplit (g_strchomp (header), " ", 3);
  stop (self);
  return NULL;
}

/* What is left of an answer would be taken for the next, so the child goes. */
static GString *
give_up (C3GitObjects *self, C3Error code, const char *id, GError **error)
{
  stop (self);
  c3_fail (error, code,
           code == C3_ERROR_LIMIT ? _ ("The object %s in %s is too large")
                                  : _ ("git cannot read the object %s in %s"),
           id, self->git_folder);
  return NULL;
}

GString *
c3_git_objects_read (C3GitObjects *self, const char *id, C3GitObjectType type, gsize limit, GError **error)
{
  if (!c3_git_is_id (id))
    return give_up (self, C3_ERROR_INVALID, "?", error);
  if (self->line == NULL && !start (self, error))
    return NULL;

  g_auto (GStrv) words = ask (self, id);
  if (words == NULL)
    return give_up (self, C3_ERROR_FAILED, id, error);

  g_autoptr (GString) content = NULL;
  if (g_strv_length (words) == 3)
    {
      guint64 size = 0;
      if (!g_ascii_string_to_unsigned (words[2], 10, 0, limit, &size, NULL))
        return give_up (self, C3_ERROR_LIMIT, id, error);
      content = g_string_set_size (g_string_sized_new (size), size);
      if (fread (content->str, 1, size, self->line) != size || fgetc (self->line) != '\n')
        return give_up (self, C3_ERROR_FAILED, id, error);
    }
  if (content == NULL || strcmp (words[1], type_names[type]) != 0)
    c3_fail (error, C3_ERROR_NOT_FOUND, _ ("%s does not hold the object %s"), self->git_folder, id);
  else if (!c3_git_has_id (content, type, id))
    c3_fail (error, C3_ERROR_INVALID, _ ("The object %s in %s is damaged"), id, self->git_folder);
  else
    return g_steal_pointer (&content);
  return NULL;
}

char *
c3_git_objects_resolve (C3GitObjects *self, const char *name)
{
  if (strchr (name, '\n') != NULL || strlen (name) > MAX_NAME_LENGTH
      || (self->line == NULL && !start (self, NULL)))
    return NULL;
  g_auto (GStrv) words = ask (self, name);
  guint64 size = 0;
  if (words == NULL || g_strv_length (words) != 3 || !c3_git_is_id (words[0])
      || !g_ascii_string_to_unsigned (words[2], 10, 0, G_MAXINT64, &size, NULL))
    return NULL;
  /* The content follows, and a line end. */
  for (guint64 i = 0; i <= size && self->line != NULL; i++)
    if (size > C3_MIB || fgetc (self->line) == EOF)
      stop (self);
  return g_strdup (words[0]);
}

static void
limit_time (G_GNUC_UNUSED gpointer data)
{
  alarm (PACK_PATIENCE_S);
}

gboolean
c3_git_objects_pack (const C3GitObjects *self, int input, const char *stem)
{
  const char *const argv[] = { GIT (self->git_folder), "pack-objects", "--revs", "--non-empty",
                               "--missing=allow-any",  stem,           NULL };
  GPid child = 0;
  int status = -1;
  return g_spawn_async_with_fds ("/", (char **) argv, (char **) environment,
                                 G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL
                                     | G_SPAWN_STDERR_TO_DEV_NULL,
                                 limit_time, NULL, &child, input, -1, -1, NULL)
         && TEMP_FAILURE_RETRY (waitpid (child, &status, 0)) == child && status == 0;
}

gboolean
c3_git_is_id (const char *text)
{
  const gsize length = strspn (text, "0123456789abcdef");
  return text[length] == '\0' && (length == SHA1_DIGITS || length == SHA256_DIGITS);
}

void
c3_git_format_id (const guint8 *hash, gsize size, char id[C3_GIT_ID_SIZE])
{
  for (gsize i = 0; i < 2 * size; i++)
    id[i] = "0123456789abcdef"[i % 2 == 0 ? hash[i / 2] >> 4 : hash[i / 2] & 0xf];
  id[2 * size] = '\0';
}

GChecksumType
c3_git_hash_of (const char *id)
{
  return strlen (id) == SHA1_DIGITS ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256;
}

char *
c3_git_compute_id (const GString *content, C3GitObjectType type, GChecksumType hash)
{
  g_autofree char *header = g_strdup_printf ("%s %" G_GSIZE_FORMAT, type_names[type], content->len);
  g_autoptr (GChecksum) checksum = g_checksum_new (hash);
  g_checksum_update (checksum, (const guchar *) header, (gssize) strlen (header) + 1);
  g_checksum_update (checksum, (const guchar *) content->str, (gssize) content->len);
  return g_strdup (g_checksum_get_string (checksum));
}

gboolean
c3_git_has_id (const GString *content, C3GitObjectType type, const char *id)
{
  g_autofree char *computed = c3_git_compute_id (content, type, c3_git_hash_of (id));
  return strcmp (computed, id) == 0;
}
