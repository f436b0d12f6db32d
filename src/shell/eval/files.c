#include "shell/eval/files.h"

#include "base/error.h"
#include "base/path.h"
#include "shell/eval/fresh.h"
#include "shell/eval/made.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An unknown part of a path is judged as one more plain character, and shown as this. */
#define SHOWN_UNKNOWN "\xe2\x80\xa6"
#define CANNOT_LIST "a folder's permissions or an error keep c3 from listing that folder"
#define MAX_REMEMBERED_ACCESSES 4096

static gboolean
is_device (const char *path)
{
  return g_str_has_prefix (path, "/dev/") && strstr (path, "..") == NULL
         && (c3_is_one_of (path + 5, "null zero random urandom stdin stdout stderr tty")
             || (g_str_has_prefix (path, "/dev/fd/") && strchr (path + 8, '/') == NULL));
}

static char *
cross_mounts (const C3ShellPlace *self, const char *path)
{
  g_autofree char *inside = c3_path_normalize (self->folder, path);
  for (const C3Mount *mount = self->mounts; mount != NULL; mount = mount->next)
    {
      const char *rest = c3_path_below (mount->inside, inside);
      if (rest != NULL)
        return c3_path_normalize (mount->outside, rest);
    }
  return NULL;
}

gboolean
c3_place_is_real (const C3ShellPlace *self, const char *path)
{
  const char *last = strrchr (path, *C3_UNKNOWN);
  if (last == NULL || self->shell->spells_unknown)
    return TRUE;
  g_autofree char *start = g_strndup (path, last - path + strcspn (last, "/"));
  g_autofree char *absolute = c3_path_join (self->folder, start);
  struct stat info;
  return lstat (absolute, &info) == 0;
}

gboolean
c3_place_starts_unknown (const C3ShellPlace *self, const char *path)
{
  g_autofree char *first = *path == *C3_UNKNOWN ? g_strndup (path, strcspn (path, "/")) : NULL;
  return first != NULL && !c3_place_is_real (self, first);
}

/* For a look at @path that has just failed. An error may pass, and its owner may open a closed folder. */
static gboolean
may_succeed_later (const char *path)
{
  return errno == EACCES ? c3_is_closed_by_owner (path) : c3_lookup_is_fault (errno);
}

/* Most names with a problem fail for the command too. But the kernel follows links to any depth. */
static gboolean
may_be_reached (const char *folder, const C3Names *names)
{
  struct stat info;
  const int fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const gboolean may_be =
      (fd >= 0 && fstatat (fd, names->typed, &info, 0) == 0) || may_succeed_later (names->real);
  if (fd >= 0)
    close (fd);
  return may_be;
}

C3Names *
c3_place_resolve (const C3ShellPlace *self, const char *path)
{
  C3Shell *shell = self->shell;
  g_autofree char *outside = self->is_remote ? cross_mounts (self, path) : NULL;
  if (is_device (path) || (self->is_remote && self->mounts == NULL))
    return NULL;
  c3_shell_rely_on (shell, path);
  if (*path != '/')
    c3_shell_rely_on (shell, self->folder);
  const gboolean is_anywhere = outside == NULL && c3_place_starts_unknown (self, path);
  if (*path == '\0' || (is_anywhere && path[strspn (path, C3_UNKNOWN)] == '\0')
      || (self->is_remote && outside == NULL))
    return NULL;

  g_autofree char *from_top = is_anywhere ? g_strconcat ("/", path, NULL) : NULL;
  path = outside != NULL ? outside : from_top != NULL ? from_top : path;
  C3Names *names = c3_view_resolve (shell->view, self->folder, path);
  if (names->problem != NULL && may_be_reached (self->folder, names))
    c3_shell_ask (shell, "a path is longer than the limit of 4,095 bytes, leads into an inaccessible folder, "
                         "or gives an error");
  return names;
}

/* A program may shorten a path that is too long before it opens it. */
static C3Names *
resolve_shortened (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  return names != NULL && names->problem != NULL && !self->is_remote
             ? c3_place_resolve (self, names->absolute)
             : g_steal_pointer (&names);
}

C3ShellPlace
c3_place_enter (const C3ShellPlace *self, const char *path)
{
  C3ShellPlace inside = *self;
  g_autofree char *folder =
      c3_path_normalize (c3_place_starts_unknown (self, path) ? "/" : self->folder, path);
  /* Past the longest path nothing can be resolved, and a chain of cd must not grow without end. */
  const gboolean is_too_long = strlen (folder) > C3_PATH_MAX_LENGTH;
  if (is_too_long)
    c3_shell_give_up (self->shell, "a folder's path is longer than the limit of 4,095 bytes");
  inside.folder = is_too_long ? "/" C3_UNKNOWN : c3_arena_dup (self->shell->arena, folder);
  return inside;
}

C3FileType
c3_place_get_type (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  return names != NULL ? c3_shell_get_type (self->shell, names) : C3_FILE_MISSING;
}

C3Fields
c3_place_list (const C3ShellPlace *self, const char *folder)
{
  C3Shell *shell = self->shell;
  C3Fields children = { 0 };
  g_autoptr (C3Names) names = c3_place_resolve (self, folder);
  if (names == NULL || names->problem != NULL)
    return children;

  g_autoptr (C3Listing) listing = names->type == C3_FILE_FOLDER ? c3_listing_new (names->real) : NULL;
  if (names->type == C3_FILE_FOLDER && listing == NULL && may_succeed_later (names->real))
    c3_shell_ask (shell, CANNOT_LIST);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const char *name = g_array_index (listing->children, C3Child, i).name;
      c3_fields_add (shell, &children, c3_arena_dup (shell->arena, name), NULL);
    }
  c3_fields_add_all (shell, &children, c3_place_list_made (self, folder));
  return children;
}

const char *
c3_place_join (const C3ShellPlace *self, const char *folder, const char *name)
{
  const gboolean needs_slash = *folder != '\0' && *name != '\0' && !g_str_has_suffix (folder, "/");
  return c3_arena_concat (self->shell->arena, folder, needs_slash ? "/" : "", name);
}

static void
show_unknown (C3Decision *decision)
{
  char **const texts[] = { &decision->path,          &decision->file,         &decision->tree,
                           &decision->match.subject, &decision->match.within, &decision->match.name };
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (*texts[i] != NULL)
      {
        GString *shown = g_string_new (*texts[i]);
        g_string_replace (shown, C3_UNKNOWN, SHOWN_UNKNOWN, 0);
        g_free (*texts[i]);
        *texts[i] = g_string_free (shown, FALSE);
      }
}

void
c3_place_record (const C3ShellPlace *self, C3Decision *decision)
{
  if (decision->file == NULL || c3_place_is_real (self, decision->file))
    c3_shell_record (self->shell, decision);
  else if (!c3_decision_is_open (decision))
    {
      show_unknown (decision);
      decision->alternative = C3_ALTERNATIVE_NONE;
      c3_shell_record (self->shell, decision);
    }
  else
    {
      if (self->shell->has_unnamed_folders && decision->op != C3_OP_READ && !c3_is_known (self->folder))
        c3_shell_ask (self->shell, "it writes into a folder that does not exist yet, and there are more such "
                                   "folders than the limit of 32");
      c3_decision_free (decision);
    }
}

static gboolean
is_first_time (C3Shell *shell, const C3Names *names, C3Op op)
{
  if (shell->judged == NULL)
    shell->judged = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_size (shell->judged) >= MAX_REMEMBERED_ACCESSES)
    g_hash_table_remove_all (shell->judged);
  return g_hash_table_add (shell->judged, g_strconcat (shell->is_destroying ? "destroy" : c3_op_name (op),
                                                       names->absolute, "//", names->real, NULL));
}

void
c3_place_touch_names (const C3ShellPlace *self, const C3Names *names, C3Op op)
{
  if (op == C3_OP_WRITE)
    c3_shell_prepare_write (self->shell, names);
  if (op == C3_OP_WRITE && names->type == C3_FILE_MISSING)
    op = C3_OP_CREATE;
  if ((op != C3_OP_READ || names->type != C3_FILE_FOLDER || names->problem != NULL)
      && c3_shell_step (self->shell) && is_first_time (self->shell, names, op))
    c3_place_record (self, c3_policy_decide_alone (self->shell->policy, names, op));
}

void
c3_place_touch (const C3ShellPlace *self, const char *path, C3Op op)
{
  /* The outputs of branches that exclude each other arrive as the lines of one value. */
  const C3Fields lines =
      strchr (path, '\n') != NULL ? c3_fields_split (self->shell, path, "\n") : (C3Fields){ 0 };
  for (guint i = 0; i < lines.n; i++)
    if (c3_place_get_type (self, lines.items[i].text) == C3_FILE_REGULAR)
      c3_place_touch (self, lines.items[i].text, op);

  g_autoptr (C3Names) names = self->shell->is_stopped ? NULL : c3_place_resolve (self, path);
  if (names != NULL)
    c3_place_touch_names (self, names, op);
}

void
c3_place_read_if_file (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_shell_step (self->shell) ? resolve_shortened (self, path) : NULL;
  if (names != NULL && c3_shell_get_type (self->shell, names) == C3_FILE_REGULAR)
    c3_place_touch_names (self, names, C3_OP_READ);
}

void
c3_place_write_if_refused (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = resolve_shortened (self, path);
  if (names == NULL || names->problem != NULL)
    return;
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->shell->policy, names, C3_OP_WRITE);
  if (decision->verdict != C3_VERDICT_ALLOW)
    c3_place_touch_names (self, names, C3_OP_WRITE);
}

C3Decision *
c3_place_decide_tree (const C3ShellPlace *self, const C3Names *top, C3Op op, const C3TreeOptions *options)
{
  const C3Shell *shell = self->shell;
  C3TreeOptions timed = options != NULL ? *options : (C3TreeOptions){ 0 };
  timed.deadline = shell->walk_deadline;
  C3Decision *decision = c3_policy_decide_tree (shell->policy, top, op, &timed);
  if (!timed.follow_links || shell->made == NULL)
    return decision;

  GHashTableIter iter;
  g_hash_table_iter_init (&iter, shell->made);
  for (gpointer path; g_hash_table_iter_next (&iter, &path, NULL);)
    if (c3_shell_has_made_link (shell, path) && c3_path_below (top->real, path) != NULL)
      {
        g_autoptr (C3Names) link = c3_view_resolve (shell->view, "/", path);
        const C3TreeOptions all = { .follow_links = TRUE, .deadline = timed.deadline };
        c3_decision_keep_stricter (&decision, c3_policy_decide_tree (shell->policy, link, op, &all));
      }
  return decision;
}

void
c3_place_touch_tree (const C3ShellPlace *self, const char *path, C3Op op, const C3TreeOptions *options)
{
  g_autoptr (C3Names) names = c3_shell_step (self->shell) ? c3_place_resolve (self, path) : NULL;
  if (names == NULL)
    return;
  if ((op == C3_OP_DELETE ? names->entry_type : names->type) != C3_FILE_FOLDER)
    {
      c3_place_touch (self, path, op);
      return;
    }
  c3_place_record (self, c3_place_decide_tree (self, names, op, options));
}

void
c3_place_fill (const C3ShellPlace *self, const char *folder)
{
  c3_place_touch (self, c3_place_join (self, folder, C3_UNKNOWN), C3_OP_CREATE);
  c3_place_mark (self, folder, C3_MARK_FILLED);
}

void
c3_place_remove_folder (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  if (names == NULL || (names->entry_type != C3_FILE_FOLDER && names->entry_type != C3_FILE_MISSING))
    return;
  /* A rule on a folder holds for its files too, so the command cannot have emptied a protected one. */
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->shell->policy, names, C3_OP_DELETE);
  g_autoptr (C3Listing) listing = decision->cause == C3_CAUSE_RULE ? c3_listing_new (names->entry) : NULL;
  if (listing == NULL || listing->children->len == 0)
    c3_place_touch_names (self, names, C3_OP_DELETE);
}

typedef struct
{
  C3Shell *shell;
  C3Walk own;
} Walker;

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  const Walker *self = data;
  return self->own.visit (entry, self->own.data);
}

static void
enter (const char *folder, const C3Listing *listing, gpointer data)
{
  const Walker *self = data;
  if (self->own.enter != NULL)
    self->own.enter (folder, listing, self->own.data);
}

static void
meet_closed (const char *folder G_GNUC_UNUSED, gpointer data)
{
  c3_shell_ask (((const Walker *) data)->shell, CANNOT_LIST);
}

gboolean
c3_place_walk (const C3ShellPlace *self, const char *top, C3Walk walk)
{
  g_autoptr (GError) error = NULL;
  Walker walker = { self->shell, walk };
  walk = (C3Walk){ .visit = visit,
                   .enter = enter,
                   .meet_closed = meet_closed,
                   .data = &walker,
                   .follow_links = walk.follow_links };
  walk.deadline = self->shell->walk_deadline;
  if (c3_walk (&walk, top, &error))
    return TRUE;
  C3Decision *question =
      c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                               "The user must approve this command: c3 spends at most 2 seconds on a folder "
                               "tree, and %s. Name a smaller folder if you can.",
                               error->message);
  question->path = g_strdup (top);
  question->file = g_strdup (top);
  c3_shell_record (self->shell, question);
  return FALSE;
}
