#include "sandbox/plan/narrowest.h"

#include "base/expand.h"
#include "base/path.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

gboolean
c3_plan_is_shared_folder (const C3Plan *plan, const char *folder)
{
  static const char *const shared[] = { "~/.ssh", "$XDG_CONFIG_HOME|~/.config", "$XDG_CACHE_HOME|~/.cache",
                                        "$XDG_DATA_HOME|~/.local/share", "$XDG_STATE_HOME|~/.local/state" };
  gboolean is_shared = c3_path_below (folder, plan->home) != NULL;
  for (gsize i = 0; !is_shared && i < G_N_ELEMENTS (shared); i++)
    {
      g_autofree char *place = c3_path_expand_real (shared[i], plan->home);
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

/* The name alone would also fit a folder that is named after a ticket, or after a user's id. */
static gboolean
is_random_folder (const char *folder)
{
  g_autofree char *parent = g_path_get_dirname (folder);
  struct stat info;
  return c3_name_is_random (folder) && stat (folder, &info) == 0 && S_ISDIR (info.st_mode)
         && (info.st_mode & ACCESSPERMS) == S_IRWXU && access (parent, W_OK) == 0;
}

char *
c3_plan_find_random_folder (const C3Plan *plan, const char *path)
{
  for (const char *end = path; *end != '\0';)
    {
      end = strchrnul (end + 1, '/');
      g_autofree char *folder = g_strndup (path, end - path);
      if (is_random_folder (folder) && c3_path_below (folder, plan->project) == NULL
          && !c3_plan_is_shared_folder (plan, folder))
        return g_steal_pointer (&folder);
    }
  return NULL;
}

/* NULL where it holds too much to be granted, as does a sticky one such as /tmp. */
static char *
find_folder_around_random (const C3Plan *plan, const char *path)
{
  g_autofree char *random_folder = c3_plan_find_random_folder (plan, path);
  g_autofree char *folder = random_folder != NULL ? g_path_get_dirname (random_folder) : NULL;
  struct stat info;
  if (folder == NULL || c3_plan_is_shared_folder (plan, folder) || stat (folder, &info) != 0)
    return NULL;
  return (info.st_mode & S_ISVTX) == 0 ? g_steal_pointer (&folder) : NULL;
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
  char *around = find_folder_around_random (plan, path);
  if (around != NULL)
    return (C3Remedy){ C3_REMEDY_GRANT_WRITE, around };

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

static gboolean
is_in_any (const C3Plan *plan, const char *const *places, const char *path)
{
  for (; *places != NULL; places++)
    {
      g_autofree char *place = c3_path_expand_real (*places, plan->home);
      if (place != NULL && c3_path_below (place, path) != NULL)
        return TRUE;
    }
  return FALSE;
}

/* A kit makes the tool's own folder along with the cache in it. */
static gboolean
leads_to_cache (const C3Plan *plan, const C3Kit *kit, const C3Decision *decision)
{
  for (const char *const *cache = kit->caches; decision->op == C3_OP_CREATE && *cache != NULL; cache++)
    {
      g_autofree char *place = c3_path_expand_real (*cache, plan->home);
      if (c3_path_below (decision->file, place) != NULL)
        return !c3_plan_is_shared_folder (plan, decision->file);
    }
  return FALSE;
}

/* A rule of the person's own is matched before the builtins, and does not say what it guards. */
gboolean
c3_decision_is_of_private_key (const C3Decision *decision, const C3Plan *plan)
{
  static const char *const folders[] = { "~/.ssh",        "~/.gnupg",           "$GNUPGHOME",
                                         "~/.config/age", "~/.config/sops/age", NULL };
  const C3Builtin *builtin = decision->match.builtin;
  if (builtin != NULL)
    return builtin->group != NULL && strcmp (builtin->group->glob, "keys") == 0;
  return decision->cause == C3_CAUSE_RULE && decision->file != NULL
         && is_in_any (plan, folders, decision->file);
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
    return is_in_any (plan, kit->places, decision->file) || is_in_any (plan, kit->caches, decision->file)
           || leads_to_cache (plan, kit, decision);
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
