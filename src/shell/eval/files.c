#include "shell/eval/files.h"

#include "base/path.h"

#include <string.h>

/* How an unknown part of a path is shown, and judged: as one more plain name. */
#define SHOWN_UNKNOWN "\xe2\x80\xa6"
#define MAX_REMEMBERED_ACCESSES 4096
#define MAX_CONTENTS_LENGTH C3_MIB

typedef struct
{
  C3FileType type;
  C3Stream *contents;
  C3Fields children; /* The names that the command has made in this folder. */
} Made;

static Made *
find_made (const C3Shell *shell, const char *path)
{
  return shell->made != NULL ? g_hash_table_lookup (shell->made, path) : NULL;
}

static Made *
ensure_made (C3Shell *shell, const char *path)
{
  Made *made = find_made (shell, path);
  if (made != NULL)
    return made;
  if (shell->made == NULL)
    shell->made = g_hash_table_new (g_str_hash, g_str_equal);
  made = C3_ARENA_NEW (shell->arena, Made);
  g_hash_table_insert (shell->made, c3_arena_dup (shell->arena, path), made);
  return made;
}

static Made *
note_made (C3Shell *shell, const char *path, C3FileType type)
{
  Made *made = ensure_made (shell, path);
  if (made->type == C3_FILE_MISSING)
    {
      g_autofree char *folder = g_path_get_dirname (path);
      c3_fields_add (shell, &ensure_made (shell, folder)->children,
                     c3_arena_dup (shell->arena, c3_last_name (path)), NULL);
    }
  made->type = type;
  return made;
}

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

static char *
show_unknown (const char *path)
{
  GString *shown = g_string_new (*path == *C3_UNKNOWN ? "/" : "");
  g_string_replace (g_string_append (shown, path), C3_UNKNOWN, SHOWN_UNKNOWN, 0);
  return g_string_free (shown, FALSE);
}

C3Names *
c3_place_resolve (const C3ShellPlace *self, const char *path)
{
  g_autofree char *outside = self->is_remote ? cross_mounts (self, path) : NULL;
  if (path[strspn (path, C3_UNKNOWN)] == '\0' || is_device (path) || (self->is_remote && outside == NULL))
    return NULL;
  path = outside != NULL ? outside : path;
  if (c3_is_known (path) && c3_is_known (self->folder))
    return c3_view_resolve (self->shell->view, self->folder, path);

  g_autofree char *folder = show_unknown (self->folder);
  g_autofree char *shown = show_unknown (path);
  return c3_view_resolve (self->shell->view, folder, shown);
}

C3ShellPlace
c3_place_enter (const C3ShellPlace *self, const char *path)
{
  C3ShellPlace inside = *self;
  const char *from = *path == *C3_UNKNOWN ? "/" : self->folder;
  char *folder = c3_path_normalize (from, path);
  /* Past the longest path nothing can be resolved, and a chain of cd must not grow without end. */
  inside.folder =
      strlen (folder) <= C3_PATH_MAX_LENGTH ? c3_arena_dup (self->shell->arena, folder) : "/" C3_UNKNOWN;
  g_free (folder);
  return inside;
}

static C3FileType
type_of (const C3Shell *shell, const C3Names *names)
{
  const Made *made = names->type == C3_FILE_MISSING ? find_made (shell, names->real) : NULL;
  return names->problem != NULL ? C3_FILE_MISSING : made != NULL ? made->type : names->type;
}

C3FileType
c3_place_get_type (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  return names != NULL ? type_of (self->shell, names) : C3_FILE_MISSING;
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
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const char *name = g_array_index (listing->children, C3Child, i).name;
      c3_fields_add (shell, &children, c3_arena_dup (shell->arena, name), NULL);
    }
  c3_fields_add_all (shell, &children, c3_place_list_made (self, folder));
  return children;
}

C3Fields
c3_place_list_made (const C3ShellPlace *self, const char *folder)
{
  g_autoptr (C3Names) names = self->shell->made != NULL ? c3_place_resolve (self, folder) : NULL;
  const Made *made = names != NULL ? find_made (self->shell, names->real) : NULL;
  return made != NULL ? c3_fields_from (made->children, 0) : (C3Fields){ 0 };
}

const char *
c3_place_join (const C3ShellPlace *self, const char *folder, const char *name)
{
  const gboolean needs_slash = *folder != '\0' && *name != '\0' && !g_str_has_suffix (folder, "/");
  return c3_arena_concat (self->shell->arena, folder, needs_slash ? "/" : "", name);
}

void
c3_place_record (const C3ShellPlace *self, C3Decision *decision)
{
  if (decision->verdict == C3_VERDICT_ALLOW && decision->lifted == NULL && decision->file != NULL
      && strstr (decision->file, SHOWN_UNKNOWN) != NULL)
    c3_decision_free (decision);
  else
    c3_shell_record (self->shell, decision);
}

static gboolean
is_first_time (C3Shell *shell, const C3Names *names, C3Op op)
{
  if (shell->judged == NULL)
    shell->judged = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_size (shell->judged) >= MAX_REMEMBERED_ACCESSES)
    g_hash_table_remove_all (shell->judged);
  return g_hash_table_add (shell->judged,
                           g_strconcat (c3_op_name (op), names->absolute, "//", names->real, NULL));
}

void
c3_place_touch_names (const C3ShellPlace *self, const C3Names *names, C3Op op)
{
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
  g_autoptr (C3Names) names = c3_shell_step (self->shell) ? c3_place_resolve (self, path) : NULL;
  if (names != NULL && type_of (self->shell, names) == C3_FILE_REGULAR)
    c3_place_touch_names (self, names, C3_OP_READ);
}

void
c3_place_write_if_refused (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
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
  for (gpointer path, made; g_hash_table_iter_next (&iter, &path, &made);)
    if (((const Made *) made)->type == C3_FILE_LINK && c3_path_below (top->real, path) != NULL)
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
}

gboolean
c3_place_walk (const C3ShellPlace *self, const char *top, C3Walk walk)
{
  g_autoptr (GError) error = NULL;
  walk.deadline = self->shell->walk_deadline;
  if (c3_walk (&walk, top, &error))
    return TRUE;
  C3Decision *question = c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                                                  "The user must approve this command: c3 gives a tree 2 "
                                                  "seconds, and %s. Name a smaller folder if you can.",
                                                  error->message);
  question->path = g_strdup (top);
  question->file = g_strdup (top);
  c3_shell_record (self->shell, question);
  return FALSE;
}

typedef struct
{
  C3Shell *shell;
  const char *path;
} StoredFile;

static void
produce_stored (gconstpointer data, GString *out)
{
  const StoredFile *file = data;
  g_autoptr (GString) text = c3_shell_read_file (file->shell, file->path, MAX_CONTENTS_LENGTH);
  g_string_append (out, text != NULL && strlen (text->str) == text->len ? text->str : C3_UNKNOWN "\n");
}

static void
add_stored (C3Shell *shell, C3Stream *stream, const char *path)
{
  StoredFile *file = C3_ARENA_NEW (shell->arena, StoredFile);
  *file = (StoredFile){ shell, c3_arena_dup (shell->arena, path) };
  c3_stream_add (stream, produce_stored, file);
}

C3Stream *
c3_place_write (const C3ShellPlace *self, const char *path, gboolean appends)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  if (names == NULL)
    return NULL;
  c3_place_touch_names (self, names, C3_OP_WRITE);
  if (names->problem != NULL || type_of (self->shell, names) == C3_FILE_FOLDER)
    return NULL;

  Made *made = names->type == C3_FILE_MISSING ? note_made (self->shell, names->real, C3_FILE_REGULAR)
                                              : ensure_made (self->shell, names->real);
  if (made->contents != NULL && appends)
    return made->contents;
  made->contents = c3_stream_new (self->shell);
  if (appends && names->type == C3_FILE_REGULAR)
    add_stored (self->shell, made->contents, names->absolute);
  return made->contents;
}

void
c3_place_assume_folder (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  if (names == NULL || names->problem != NULL)
    return;
  g_autofree char *folder = g_strdup (names->real);
  for (const Made *made;
       *folder != '\0' && !g_file_test (folder, G_FILE_TEST_EXISTS)
       && ((made = find_made (self->shell, folder)) == NULL || made->type != C3_FILE_FOLDER);
       *strrchr (folder, '/') = '\0')
    note_made (self->shell, folder, C3_FILE_FOLDER);
}

void
c3_place_make_folder (const C3ShellPlace *self, const char *path)
{
  if (c3_place_get_type (self, path) == C3_FILE_FOLDER)
    return;
  c3_place_touch (self, path, C3_OP_CREATE);
  c3_place_assume_folder (self, path);
}

/* A step that may not run must not hide what stands there now. */
void
c3_place_assume_link (const C3ShellPlace *self, const char *path, const char *target)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  if (names == NULL || names->entry_type == C3_FILE_FOLDER
      || (names->entry_type == C3_FILE_LINK && self->shell->doubt > 0))
    return;
  g_autofree char *shown = show_unknown (target);
  c3_view_assume_link (self->shell->view, names->entry, shown);
  note_made (self->shell, names->entry, C3_FILE_LINK);
}

void
c3_place_assume_gone (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = self->shell->doubt == 0 ? c3_place_resolve (self, path) : NULL;
  if (names != NULL && names->entry_type == C3_FILE_LINK)
    c3_view_assume_link (self->shell->view, names->entry, NULL);
  else if (names != NULL && names->entry_type == C3_FILE_REGULAR)
    {
      Made *made = ensure_made (self->shell, names->entry);
      made->contents = c3_stream_new (self->shell);
    }
}

const char *
c3_place_name_stream (const C3ShellPlace *self, C3Stream *contents)
{
  const char *name = c3_arena_take (self->shell->arena, g_strdup_printf ("/dev/fd/%u", self->shell->n_steps));
  ensure_made (self->shell, name)->contents = contents;
  return name;
}

C3Stream *
c3_place_find_written (const C3ShellPlace *self, const char *path)
{
  if (self->shell->made == NULL)
    return NULL;
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  const Made *made = find_made (self->shell, names != NULL ? names->real : path);
  return made != NULL ? made->contents : NULL;
}

C3Stream *
c3_place_open (const C3ShellPlace *self, const char *path)
{
  C3Stream *stream = c3_stream_new (self->shell);
  const C3Stream *written = c3_place_find_written (self, path);
  g_autoptr (C3Names) names = written == NULL ? c3_place_resolve (self, path) : NULL;
  if (names != NULL)
    add_stored (self->shell, stream, names->absolute);
  else
    c3_stream_add_stream (stream, written);
  return stream;
}

static gboolean
is_open (C3Shell *shell, const C3Names *names)
{
  if (names->type != C3_FILE_REGULAR || c3_path_below ("/proc", names->real) != NULL)
    return FALSE;
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (shell->policy, names, C3_OP_READ);
  return decision->verdict == C3_VERDICT_ALLOW && decision->lifted == NULL;
}

GString *
c3_shell_read_file (C3Shell *self, const char *path, gsize limit)
{
  g_autoptr (C3Names) names = c3_view_resolve (self->view, "/", path);
  return is_open (self, names) ? c3_file_read (names->real, limit, NULL) : NULL;
}
