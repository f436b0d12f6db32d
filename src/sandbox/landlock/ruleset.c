#include "sandbox/landlock/ruleset.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "sandbox/plan/ports.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's interface is spelled out here, as the headers at build time may be older than the kernel. */
enum
{
  FS_EXECUTE = 1 << 0,
  FS_WRITE_FILE = 1 << 1,
  FS_READ_FILE = 1 << 2,
  FS_READ_DIR = 1 << 3,
  FS_REMOVE = 1 << 4 | 1 << 5,
  FS_MAKE_DEVICE = 1 << 6 | 1 << 11,
  FS_MAKE = 1 << 7 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 12,
  FS_REFER = 1 << 13,
  FS_TRUNCATE = 1 << 14,
  FS_IOCTL_DEV = 1 << 15,
  FS_RESOLVE_UNIX = 1 << 16,

  FS_READING = FS_EXECUTE | FS_READ_FILE | FS_READ_DIR,
  FS_WRITING = FS_WRITE_FILE | FS_REMOVE | FS_MAKE | FS_REFER | FS_TRUNCATE,
  FS_FOR_FILES = FS_EXECUTE | FS_WRITE_FILE | FS_READ_FILE | FS_TRUNCATE | FS_IOCTL_DEV | FS_RESOLVE_UNIX,

  NET_BIND_TCP = 1 << 0,
  NET_CONNECT_TCP = 1 << 1,
  SCOPE_ABSTRACT_SOCKETS = 1 << 0,
  SCOPE_SIGNALS = 1 << 1,

  ASK_VERSION = 1,
  RULE_PATH = 1,
  RULE_PORT = 2,
};

typedef struct
{
  guint64 fs;
  guint64 net;
  guint64 scopes;
} Handled;

typedef struct __attribute__ ((packed))
{
  guint64 rights;
  gint32 fd;
} PathRule;

typedef struct
{
  guint64 rights;
  guint64 port;
} PortRule;

static const struct
{
  C3RulesetParts part;
  int abi;
  Handled handled;
  const char *gap; /* Without it. */
} features[] = {
  { C3_CONFINE_WRITES, 1, { FS_WRITE_FILE | FS_REMOVE | FS_MAKE | FS_MAKE_DEVICE } },
  { C3_CONFINE_READS, 1, { FS_READING } },
  { C3_CONFINE_WRITES,
    C3_ABI_RENAME,
    { FS_REFER },
    N_ ("Moving a file to another folder fails, which breaks cargo and npm (fixed in Linux 5.19).") },
  { C3_CONFINE_WRITES,
    C3_ABI_TRUNCATE,
    { FS_TRUNCATE },
    N_ ("Files outside the writable folders can be emptied with truncate (fixed in Linux 6.2).") },
  { C3_CONFINE_TCP, C3_ABI_TCP, { .net = NET_BIND_TCP | NET_CONNECT_TCP } },
  { C3_CONFINE_WRITES, C3_ABI_DEVICE_CONTROL, { FS_IOCTL_DEV } },
  { C3_CONFINE_SIGNALS,
    C3_ABI_SCOPES,
    { .scopes = SCOPE_SIGNALS },
    N_ ("Programs can send signals to your other processes, including c3 (fixed in Linux 6.12).") },
  { C3_CONFINE_SOCKETS,
    C3_ABI_SCOPES,
    { .scopes = SCOPE_ABSTRACT_SOCKETS },
    N_ ("Programs can reach abstract sockets, such as X11's (fixed in Linux 6.12).") },
  /* Whatever handles a right on files also refuses moves, unless it handles those too. */
  { C3_CONFINE_SOCKETS,
    C3_ABI_SOCKET_PATHS,
    { FS_RESOLVE_UNIX | FS_REFER },
    N_ ("Programs can reach the session bus and other sockets, so they could forge the keyring's attestation "
        "that a builtin is off (fixed in Linux 7.1).") },
};

int
c3_landlock_abi (void)
{
  const long abi = syscall (SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
  return (int) MAX (abi, 0);
}

gboolean
c3_landlock_require (GError **error)
{
  return c3_landlock_abi () > 0
         || c3_fail (error, C3_ERROR_FAILED, "%s",
                     errno == EOPNOTSUPP
                         ? _ ("Landlock is switched off in this kernel. Add \"landlock\" to its lsm= boot "
                              "parameter, or use --backend mount.")
                         : _ ("This kernel or container offers no Landlock. Use Linux 5.13 or later, or "
                              "--backend mount."));
}

typedef struct
{
  const C3Plan *plan;
  int ruleset;
  Handled handled;
  GError **error;
} Builder;

/* What is gone, or closed to this user, needs no rule. */
static gboolean
grant (const Builder *self, const char *path, guint64 rights)
{
  g_auto (C3Fd) fd = open (path, O_PATH | O_CLOEXEC | O_NOFOLLOW);
  struct stat info;
  if (fd < 0 && (errno == ENOENT || errno == EACCES))
    return TRUE;
  if (fd < 0 || fstat (fd, &info) != 0)
    return c3_fail_errno (self->error, _ ("%s cannot be opened for the sandbox"), path);

  const PathRule rule = { rights & self->handled.fs & (S_ISDIR (info.st_mode) ? ~0 : FS_FOR_FILES), fd };
  return rule.rights == 0 || S_ISLNK (info.st_mode)
         || syscall (SYS_landlock_add_rule, self->ruleset, RULE_PATH, &rule, 0) == 0
         || c3_fail_errno (self->error, _ ("Landlock rejects the rule for %s"), path);
}

/* Opens all of @path but what is in @hidden, by granting the neighbours of each name on the way there.
 * The length of a path bounds the recursion. */
static gboolean
grant_around (const Builder *self, const char *path, GHashTable *hidden, GHashTable *on_the_way)
{
  if (g_hash_table_contains (hidden, path))
    return TRUE;
  if (!g_hash_table_contains (on_the_way, path))
    return grant (self, path, FS_READING);

  g_autoptr (C3Listing) listing = c3_listing_new (path);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      g_autofree char *child = c3_path_join (path, g_array_index (listing->children, C3Child, i).name);
      if (!grant_around (self, child, hidden, on_the_way))
        return FALSE;
    }
  /* The right would pass down to all of a hidden home. */
  return (self->plan->hides_home && c3_path_below (path, self->plan->home) != NULL)
         || grant (self, path, FS_READ_DIR);
}

static void
hide (char *path, GHashTable *hidden, GHashTable *on_the_way)
{
  g_hash_table_add (hidden, path);
  for (char *folder = g_path_get_dirname (path); g_hash_table_add (on_the_way, folder);)
    folder = g_path_get_dirname (folder);
}

static gboolean
grant_reads (const Builder *self)
{
  const C3Plan *plan = self->plan;
  g_autoptr (GHashTable) hidden = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) on_the_way = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < plan->hidden->len; i++)
    if (c3_places_find (plan->writable, C3_PLACE_AT (plan->hidden, i)->path) == NULL)
      hide (C3_PLACE_AT (plan->hidden, i)->path, hidden, on_the_way);
  if (plan->hides_home)
    hide (plan->home, hidden, on_the_way);

  for (guint i = 0; i < plan->readable->len; i++)
    if (!grant_around (self, C3_PLACE_AT (plan->readable, i)->path, hidden, on_the_way))
      return FALSE;
  for (guint i = 0; i < plan->shown->len; i++)
    if (c3_places_find (plan->hidden, C3_PLACE_AT (plan->shown, i)->path) == NULL
        && !grant_around (self, C3_PLACE_AT (plan->shown, i)->path, hidden, on_the_way))
      return FALSE;
  return TRUE;
}

static gboolean
grant_places (const Builder *self, const GArray *places, guint64 rights)
{
  for (guint i = 0; i < places->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (places, i);
      if (!grant (self, place->path, rights | (place->kind == C3_PLACE_DEVICE ? FS_IOCTL_DEV : 0)))
        return FALSE;
    }
  return TRUE;
}

static Handled
find_handled (int abi, C3RulesetParts parts, gboolean closes_network)
{
  Handled handled = { 0 };
  for (gsize i = 0; i < G_N_ELEMENTS (features); i++)
    if ((parts & features[i].part) != 0 && abi >= features[i].abi)
      {
        handled.fs |= features[i].handled.fs;
        handled.net |= closes_network ? features[i].handled.net : 0;
        handled.scopes |= features[i].handled.scopes;
      }
  return handled;
}

static gboolean
grant_port (int ruleset, guint16 port)
{
  return syscall (SYS_landlock_add_rule, ruleset, RULE_PORT, &(PortRule){ NET_CONNECT_TCP, port }, 0) == 0;
}

static gboolean
grant_ports (int ruleset, const C3Plan *plan, guint16 proxy_port)
{
  g_autoptr (GArray) ports = c3_plan_list_local_ports (plan);
  for (guint i = 0; !plan->judges_connections && i < ports->len; i++)
    if (!grant_port (ruleset, g_array_index (ports, C3Host, i).port))
      return FALSE;
  return grant_port (ruleset, proxy_port);
}

C3Fd
c3_ruleset_new (const C3Plan *plan, C3RulesetParts parts, guint16 proxy_port, GError **error)
{
  const Handled handled = find_handled (plan->landlock_abi, parts, plan->network != C3_NETWORK_OPEN);
  g_auto (C3Fd) ruleset = (int) syscall (SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (ruleset < 0
      || (handled.net != 0 && plan->network == C3_NETWORK_HOSTS && !grant_ports (ruleset, plan, proxy_port)))
    {
      c3_fail_errno (error, _ ("Landlock cannot be set up"));
      return -1;
    }

  const Builder builder = { plan, ruleset, handled, error };
  if (((parts & C3_CONFINE_READS) != 0 && !grant_reads (&builder))
      || !grant_places (&builder, plan->writable, FS_READING | FS_WRITING)
      || !grant_places (&builder, plan->opened, FS_READ_FILE)
      || !grant_places (&builder, plan->sockets, FS_RESOLVE_UNIX))
    return -1;
  return g_steal_fd (&ruleset);
}

static C3Fd
new_for_folder (const char *folder, C3RulesetParts parts, guint64 rights)
{
  const Handled handled = find_handled (c3_landlock_abi (), parts, FALSE);
  g_auto (C3Fd) ruleset = (int) syscall (SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  return ruleset >= 0 && grant (&(Builder){ NULL, ruleset, handled }, folder, rights) ? g_steal_fd (&ruleset)
                                                                                      : -1;
}

C3Fd
c3_ruleset_new_for_reading (const char *folder)
{
  return new_for_folder (folder, C3_CONFINE_READS | C3_CONFINE_WRITES, FS_READ_FILE);
}

C3Fd
c3_ruleset_new_for_writing (const char *folder)
{
  return new_for_folder (folder, C3_CONFINE_WRITES, FS_WRITING);
}

gboolean
c3_ruleset_add_folder (int ruleset, int abi, const char *folder, gboolean has_devices, GError **error)
{
  const Builder builder = { NULL, ruleset, find_handled (abi, C3_CONFINE_WRITES, FALSE), error };
  return grant (&builder, folder, FS_WRITING | (has_devices ? FS_IOCTL_DEV : 0));
}

void
c3_ruleset_add_gaps (C3Plan *plan, C3RulesetParts parts)
{
  for (gsize i = 0; i < G_N_ELEMENTS (features); i++)
    if ((parts & features[i].part) != 0 && plan->landlock_abi < features[i].abi && features[i].gap != NULL)
      c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s", _ (features[i].gap));
}
