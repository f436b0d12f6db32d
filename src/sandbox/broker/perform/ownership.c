#include "sandbox/broker/perform/ownership.h"

#include "base/path.h"
#include "sandbox/launch/ledger.h"
#include "sandbox/plan/temporary.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct C3Ownership
{
  const C3Plan *plan;
  const C3Place *memory; /* NULL where the plan has none. */
  C3Ledger *ledger;
};

C3Ownership *
c3_ownership_new (const C3Plan *plan, C3Ledger *ledger)
{
  /* On some systems it leads to /run/shm. */
  g_autofree char *folder = realpath ("/dev/shm", NULL);
  const C3Place *place = folder != NULL ? c3_places_find (plan->writable, folder) : NULL;
  const C3Ownership self = { plan, place != NULL && place->kind == C3_PLACE_DEVICE ? place : NULL, ledger };
  /* A test runner collects output in such a file, which the run may open again as /dev/stdout. */
  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
    if ((fcntl (fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
      c3_ledger_note_nameless (ledger, fd);
  return g_memdup2 (&self, sizeof self);
}

void
c3_ownership_free (C3Ownership *self)
{
  g_free (self);
}

/* The shared folder that is @path or holds it. NULL if there is none, or a granted place lies between. */
static const C3Place *
find_shared (const C3Ownership *self, const char *path)
{
  const C3Place *place = c3_places_find (self->plan->writable, path);
  if (place == NULL)
    return c3_places_find (self->plan->shared, path);
  return place == self->memory || place->kind == C3_PLACE_SESSIONS ? place : NULL;
}

void
c3_ownership_follow (C3Ownership *self, const C3Target *target, C3Op op)
{
  if (find_shared (self, target->names.real) == NULL)
    return;
  c3_ledger_note (self->ledger, target->names.real, op == C3_OP_DELETE);
  c3_ownership_follow_nameless (self, target, target->object);
}

void
c3_ownership_follow_nameless (C3Ownership *self, const C3Target *place, int fd)
{
  struct stat info;
  if (fd >= 0 && find_shared (self, place->names.real) != NULL && fstat (fd, &info) == 0
      && info.st_nlink == 0)
    c3_ledger_note_nameless (self->ledger, fd);
}

static C3WalkStep
adopt (const C3Entry *entry, gpointer ledger)
{
  c3_ledger_note (ledger, entry->path, FALSE);
  return C3_WALK_CONTINUE;
}

void
c3_ownership_follow_tree (C3Ownership *self, const char *from, const char *to)
{
  if (find_shared (self, from) == NULL && find_shared (self, to) != NULL)
    c3_walk (&(C3Walk){ adopt, .data = self->ledger, .deadline = G_MAXINT64 }, to, NULL);
}

typedef struct
{
  C3Ledger *ledger;
  gboolean is_own;
} Survey;

static C3WalkStep
check_entry (const C3Entry *entry, gpointer data)
{
  Survey *survey = data;
  survey->is_own = survey->is_own && c3_ledger_has (survey->ledger, entry->path, -1);
  return survey->is_own ? C3_WALK_CONTINUE : C3_WALK_STOP;
}

static void
distrust (const char *folder G_GNUC_UNUSED, gpointer survey)
{
  ((Survey *) survey)->is_own = FALSE;
}

/* Another program may have put a file into a folder that the run has made. */
static gboolean
owns_all_in (const C3Ownership *self, const char *folder)
{
  Survey survey = { self->ledger, TRUE };
  const C3Walk walk = { check_entry, .data = &survey, .deadline = G_MAXINT64, .meet_closed = distrust };
  return c3_walk (&walk, folder, NULL) && survey.is_own;
}

static C3Fixture
find_fixture (const C3Place *place, const char *path)
{
  const char *rest = c3_path_below (place->path, path);
  return place->kind == C3_PLACE_TEMPORARY && strchr (rest, '/') == NULL ? c3_temporary_find_fixture (rest)
                                                                         : C3_FIXTURE_NONE;
}

static gboolean
is_allowed (const C3Ownership *self, const C3Place *place, const C3Query *query, const char *folder)
{
  const C3Target *target = query->target;
  const char *path = target->names.real;
  const gboolean is_at_top = strcmp (folder, place->path) == 0;
  /* A folder is no one's memory, and can be read like any other. */
  if (query->op == C3_OP_READ && (!is_at_top || c3_places_find (self->plan->opened, path) != NULL))
    return TRUE;
  if (target->object < 0)
    return is_at_top ? find_fixture (place, path) != C3_FIXTURE_RESERVED
                     : find_fixture (place, folder) == C3_FIXTURE_COMMON
                           || c3_ledger_has (self->ledger, folder, -1);
  /* Programs go on using a file whose name they have removed, and the run may have opened it before. */
  if (target->info.st_nlink == 0)
    return query->op == C3_OP_READ || c3_ledger_has_nameless (self->ledger, target->object);
  return c3_ledger_has (self->ledger, path, target->object)
         && (query->span != C3_SPAN_TREE || query->op != C3_OP_DELETE || owns_all_in (self, path));
}

C3Owner
c3_ownership_check (C3Ownership *self, const C3Query *query)
{
  const char *path = query->target->names.real;
  const C3Place *place = find_shared (self, path);
  if (query->op == C3_OP_READ && (place == NULL || place->kind == C3_PLACE_TEMPORARY))
    return C3_OWNER_RUN;

  /* A name belongs to its folder, so a project in /tmp cannot be moved away or replaced. */
  g_autofree char *folder = g_path_get_dirname (path);
  if (place == NULL && query->op != C3_OP_WRITE)
    place = find_shared (self, folder);
  if (place == NULL || strcmp (place->path, path) == 0 || is_allowed (self, place, query, folder))
    return C3_OWNER_RUN;
  return place->kind == C3_PLACE_TEMPORARY ? C3_OWNER_READ_ONLY : C3_OWNER_PRIVATE;
}
