#include "sandbox/plan/narrowest.h"

#include "base/expand.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>

/* A process id, a name that says so, or six letters and digits that are neither words nor a version. */
#define RANDOM_NAME                                                                                          \
  "[0-9]{5}|^[._]?tmp[-_.]?[[:alnum:]_]{6}|^\\.#|(?<![[:alnum:]])(?=[[:alnum:]]{6})"                         \
  "(?!(?:[a-z]{3,}+|[A-Z]{6,}+)?(?:[A-Z][a-z]{2,}+)*+[0-9]{0,4}(?![[:alnum:]]))"
#define DRAFT_NAME "[.-](lock|lck|tmp|temp|new|sw[a-p]|journal)$|~$"

static gboolean
is_named_like (const char *pattern, const char *path)
{
  return g_regex_match_simple (pattern, strrchr (path, '/') + 1, G_REGEX_RAW, 0);
}

gboolean
c3_name_is_random (const char *path)
{
  return is_named_like (RANDOM_NAME, path);
}

/* Resolved, if it exists. NULL when it takes a variable that is not set. */
static char *
locate (const C3Plan *plan, const char *spelling)
{
  g_autofree char *path = c3_path_expand (spelling, plan->home);
  char *real = path != NULL ? realpath (path, NULL) : NULL;
  return real != NULL ? real : g_steal_pointer (&path);
}

gboolean
c3_plan_is_shared_folder (const C3Plan *plan, const char *folder)
{
  static const char *const shared[] = { "~/.ssh", "$XDG_CONFIG_HOME|~/.config", "$XDG_CACHE_HOME|~/.cache",
                                        "$XDG_DATA_HOME|~/.local/share", "$XDG_STATE_HOME|~/.local/state" };
  gboolean is_shared = c3_path_below (folder, plan->home) != NULL;
  for (gsize i = 0; !is_shared && i < G_N_ELEMENTS (shared); i++)
    {
      g_autofree char *place = locate (plan, shared[i]);
      is_shared = c3_path_below (folder, place) != NULL;
    }
  return is_shared;
}

static gboolean
holds (const char *folder, const char *name)
{
  g_autofree char *path = c3_path_join (folder, name);
  return g_file_test (path, G_FILE_TEST_EXISTS);
}

/* Git writes in many places of a repository, most of them under names that it makes up. A ".git" cannot be
 * granted without its checkout. */
static char *
find_repository (const char *path)
{
  g_autofree char *folder = g_strdup (path);
  for (char *slash = NULL; (slash = strrchr (folder, '/')) > folder;)
    {
      *slash = '\0';
      if (holds (folder, "HEAD") && holds (folder, "objects") && holds (folder, "refs"))
        return g_str_has_suffix (folder, "/.git") ? g_path_get_dirname (folder) : g_steal_pointer (&folder);
    }
  return NULL;
}

C3Remedy
c3_remedy_for_place (const C3Plan *plan, C3Op op, const char *path, C3FileType type)
{
  /* Most programs save a file through a draft beside it, and rules stand against many folders there. */
  if (c3_plan_is_client_code (plan, path))
    return (C3Remedy){ C3_REMEDY_GRANT_WRITE, g_strdup (c3_places_find (plan->writable, path)->path) };
  g_autofree char *own_state = c3_path_join (plan->home, C3_STATE_FOLDER);
  if (c3_path_below (own_state, path) != NULL || c3_path_below (path, plan->home) != NULL)
    return (C3Remedy){ C3_REMEDY_NONE };

  g_autofree char *repository = find_repository (path);
  g_autofree char *folder = repository != NULL ? g_strdup (repository) : g_path_get_dirname (path);
  const gboolean is_shared = c3_plan_is_shared_folder (plan, folder);
  const gboolean is_lasting =
      repository == NULL
      && (op != C3_OP_CREATE || !(c3_name_is_random (path) || is_named_like (DRAFT_NAME, path)));
  const gboolean is_enough =
      op == C3_OP_WRITE ? is_shared || type != C3_FILE_REGULAR : op == C3_OP_CREATE && type == C3_FILE_FOLDER;
  if (is_lasting && is_enough)
    return (C3Remedy){ C3_REMEDY_GRANT_WRITE, g_strdup (path) };
  if (!is_shared)
    return (C3Remedy){ C3_REMEDY_GRANT_WRITE, g_steal_pointer (&folder) };
  return is_lasting && op == C3_OP_CREATE && type == C3_FILE_MISSING
             ? (C3Remedy){ C3_REMEDY_GRANT_NEW_FILE, g_strdup (path) }
             : (C3Remedy){ C3_REMEDY_NONE };
}

C3Remedy
c3_remedy_for_private_folder (const C3Plan *plan, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  return c3_remedy_for_place (plan, C3_OP_CREATE, path,
                              c3_plan_is_shared_folder (plan, folder) ? C3_FILE_FOLDER : C3_FILE_SPECIAL);
}

C3Decision *
c3_decision_new_unanswerable (const C3Plan *plan, const C3Decision *question)
{
  C3Decision *refusal =
      c3_decision_new_outside (question->op, question->file,
                               c3_remedy_for_place (plan, question->op, question->file, C3_FILE_REGULAR));
  refusal->rule = g_strdup (question->rule);
  refusal->kind = question->kind;
  refusal->scope = question->scope;
  return refusal;
}

/* Each of @places is the start of a path. */
static gboolean
is_in_any (const C3Plan *plan, const char *const *places, const char *path)
{
  for (; *places != NULL; places++)
    {
      g_autofree char *place = locate (plan, *places);
      if (place != NULL && g_str_has_prefix (path, place))
        return TRUE;
    }
  return FALSE;
}

static gboolean
has_socket (const C3Plan *plan, const C3Kit *kit, const char *socket)
{
  const char *named = c3_kit_get_named_socket (kit);
  return is_in_any (plan, named != NULL ? (const char *const[]){ named, NULL } : kit->sockets, socket)
         || is_in_any (plan, kit->places, socket);
}

static gboolean
mends (const C3Plan *plan, const C3Kit *kit, const C3Decision *decision)
{
  if (decision->remedy.kind == C3_REMEDY_GRANT_SOCKET)
    return has_socket (plan, kit, decision->remedy.argument);
  const C3Builtin *builtin = decision->match.builtin;
  if (decision->file == NULL || (builtin == NULL && decision->cause != C3_CAUSE_SANDBOX))
    return FALSE;
  if (decision->op != C3_OP_READ)
    return is_in_any (plan, kit->places, decision->file) || is_in_any (plan, kit->caches, decision->file);
  return builtin != NULL
         && (g_strv_contains (kit->opens, builtin->glob) || g_strv_contains (kit->binds, builtin->glob)
             || g_strv_contains (kit->replaces, builtin->glob));
}

const C3Kit *
c3_remedy_find_kit (const C3Plan *plan, const C3Decision *decision)
{
  for (const C3Kit *kit = c3_kits; kit->name != NULL; kit++)
    if (mends (plan, kit, decision))
      return kit;
  return NULL;
}
