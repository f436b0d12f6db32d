#include "policy/paths/view.h"

#include "base/error.h"
#include "base/path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_REMEMBERED_FOLDERS 65536

typedef enum
{
  FOLDER_UNKNOWN,
  FOLDER_PRESENT,
  FOLDER_MISSING,
} FolderState;

struct C3View
{
  C3Names *cwd;
  C3Names *home;
  GHashTable *folders; /* Real path to FolderState. */
  GHashTable *assumed; /* Entry to its link's target, or to NULL. */
};

/* One path's way through the tree, a component at a time. */
typedef struct
{
  C3View *view;
  const char *folder;
  C3Names *names;
  GString *done;    /* Resolved so far. Empty at the top. */
  const char *rest; /* Still to resolve. */
  char *rest_buffer;
  gsize missing_from; /* The length of @done from which nothing exists, or 0. */
  guint n_hops;
  const char *fault; /* Once it is set, the rest is traced as it is spelled, and is not to be relied on. */
} Trace;

void
c3_names_free (C3Names *self)
{
  if (self == NULL)
    return;
  c3_names_free (self->other);
  g_clear_pointer (&self->via, g_ptr_array_unref);
  g_free (self->typed);
  g_free (self->absolute);
  g_free (self->entry);
  g_free (self->real);
  g_free (self);
}

static FolderState
folder_state (const C3View *self, const char *folder)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->folders, folder));
}

static void
remember_folder (C3View *self, const char *folder, FolderState state)
{
  if (g_hash_table_size (self->folders) >= MAX_REMEMBERED_FOLDERS)
    g_hash_table_remove_all (self->folders);
  g_hash_table_insert (self->folders, g_strdup (folder), GUINT_TO_POINTER (state));
}

static gboolean
has_dot_dot (const char *path)
{
  for (const char *at = path; (at = strstr (at, "..")) != NULL; at++)
    if ((at == path || at[-1] == '/') && (at[2] == '/' || at[2] == '\0'))
      return TRUE;
  return FALSE;
}

/* The process being judged is not this one, so its own entry in /proc is answered from the view. */
static gboolean
inspect_own_process (const Trace *self, C3FileType *type, char **target)
{
  const char *inside = c3_path_below ("/proc/self", self->done->str);
  if (inside == NULL)
    inside = c3_path_below ("/proc/thread-self", self->done->str);
  if (inside == NULL)
    return FALSE;
  *target = g_strdup (strcmp (inside, "cwd") == 0 ? self->folder : strcmp (inside, "root") == 0 ? "/" : NULL);
  *type = *target != NULL ? C3_FILE_LINK : C3_FILE_SPECIAL;
  return TRUE;
}

/* For a look at @path that has just failed. */
static void
note_failure (Trace *self, const char *path)
{
  if (c3_lookup_is_fault (errno))
    {
      self->fault = "the file system gave an error while c3 resolved the path";
      self->names->way_out = "Try again, and tell the user if this keeps happening.";
    }
  else if (errno == EACCES && c3_is_closed_by_owner (path))
    {
      self->fault = "the permissions of a folder on the path keep c3 from looking inside";
      self->names->way_out = "Make that folder accessible with chmod, in a separate command, and try again.";
    }
}

/* What stands at the end of the resolved part. Sets *@target for a link. */
static C3FileType
inspect (Trace *self, gboolean is_last, char **target)
{
  const char *path = self->done->str;
  gpointer assumed = NULL;
  if (g_hash_table_size (self->view->assumed) > 0
      && g_hash_table_lookup_extended (self->view->assumed, path, NULL, &assumed))
    {
      *target = g_strdup (assumed);
      return assumed != NULL ? C3_FILE_LINK : C3_FILE_MISSING;
    }
  C3FileType type = C3_FILE_MISSING;
  if (path[1] == 'p' && inspect_own_process (self, &type, target))
    return type;

  const FolderState known = is_last ? FOLDER_UNKNOWN : folder_state (self->view, path);
  if (known != FOLDER_UNKNOWN)
    return known == FOLDER_PRESENT ? C3_FILE_FOLDER : C3_FILE_MISSING;

  struct stat info;
  if (self->missing_from == 0 && lstat (path, &info) == 0)
    {
      type = c3_file_type_from_mode (info.st_mode);
      self->names->device = info.st_dev;
      self->names->inode = info.st_ino;
      self->names->n_links = info.st_nlink;
    }
  else if (self->missing_from == 0)
    note_failure (self, path);
  if (type == C3_FILE_LINK && (*target = g_file_read_link (path, NULL)) == NULL)
    {
      note_failure (self, path);
      type = C3_FILE_SPECIAL;
    }
  if (self->fault != NULL)
    {
      g_clear_pointer (target, g_free);
      return C3_FILE_SPECIAL;
    }
  if (!is_last && (type == C3_FILE_FOLDER || type == C3_FILE_MISSING))
    remember_folder (self->view, path, type == C3_FILE_FOLDER ? FOLDER_PRESENT : FOLDER_MISSING);
  return type;
}

static void
follow_link (Trace *self, gsize parent_length, const char *target)
{
  C3Names *names = self->names;
  if (++self->n_hops > C3_MAX_LINK_HOPS)
    {
      names->problem = "its links form a loop";
      return;
    }
  if (!has_dot_dot (self->rest))
    {
      if (names->via == NULL)
        names->via = g_ptr_array_new_with_free_func (g_free);
      g_ptr_array_add (names->via,
                       c3_path_normalize (self->done->str, self->rest + strspn (self->rest, "/")));
    }

  char *rest = g_strconcat (target, self->rest, NULL);
  g_free (self->rest_buffer);
  self->rest = self->rest_buffer = rest;
  g_string_truncate (self->done, target[0] == '/' ? 0 : parent_length);
  self->missing_from = self->done->len >= self->missing_from ? self->missing_from : 0;
  names->type = C3_FILE_FOLDER;
}

static void
step_up (Trace *self)
{
  const char *slash = strrchr (self->done->str, '/');
  g_string_truncate (self->done, slash != NULL ? slash - self->done->str : 0);
  self->missing_from = self->done->len >= self->missing_from ? self->missing_from : 0;
  self->names->type = self->missing_from == 0 ? C3_FILE_FOLDER : C3_FILE_MISSING;
}

static void
step_down (Trace *self, const char *name, gsize length)
{
  C3Names *names = self->names;
  const gsize parent_length = self->done->len;
  g_string_append_len (g_string_append_c (self->done, '/'), name, (gssize) length);
  if (self->done->len > C3_PATH_MAX_LENGTH)
    {
      /* lstat() could not look at it, so a link in it would pass unseen. */
      names->problem = "it resolves to a path longer than the limit of 4,095 bytes";
      return;
    }

  g_autofree char *target = NULL;
  const gboolean is_last = *self->rest == '\0';
  names->type = inspect (self, is_last, &target);
  if (is_last && names->entry == NULL)
    {
      names->entry = g_strdup (self->done->str);
      names->entry_type = names->type;
      names->n_via_entry = names->via != NULL ? names->via->len : 0;
    }
  if (names->type == C3_FILE_MISSING && self->missing_from == 0)
    self->missing_from = self->done->len;
  if (target != NULL)
    follow_link (self, parent_length, target);
}

/* Only real paths are remembered, so a remembered parent has no link in it. */
static void
skip_known_parent (Trace *self)
{
  const char *slash = strrchr (self->rest, '/');
  g_string_append_len (self->done, self->rest, slash - self->rest);
  const FolderState state = folder_state (self->view, self->done->str);
  if (state == FOLDER_UNKNOWN || slash[1] == '\0' || strcmp (slash, "/.") == 0 || strcmp (slash, "/..") == 0)
    g_string_truncate (self->done, 0);
  else
    {
      self->rest = slash;
      self->missing_from = state == FOLDER_MISSING ? self->done->len : 0;
    }
}

static C3Names *
trace (C3View *view, const char *folder, const char *path)
{
  C3Names *names = g_new0 (C3Names, 1);
  names->absolute = c3_path_normalize (folder, path);
  names->type = C3_FILE_FOLDER;

  char *joined = c3_path_join (folder, path);
  Trace self = { view, folder, names, g_string_sized_new (127), joined, joined, 0, 0, NULL };
  if (*path == '\0')
    names->problem = "the path is empty";
  else if (strlen (path) > C3_PATH_MAX_LENGTH)
    names->problem = "the path is longer than the limit of 4,095 bytes";
  else
    skip_known_parent (&self);

  while (names->problem == NULL && *self.rest != '\0')
    {
      const char *name = self.rest + strspn (self.rest, "/");
      const gsize length = strcspn (name, "/");
      self.rest = name + length;
      if (length == 2 && name[0] == '.' && name[1] == '.')
        step_up (&self);
      else if (length > 1 || (length == 1 && name[0] != '.'))
        step_down (&self, name, length);
    }
  g_free (self.rest_buffer);
  if (self.fault != NULL)
    names->problem = self.fault;

  names->real = g_string_free (self.done->len > 0 ? self.done : g_string_assign (self.done, "/"), FALSE);
  if (names->entry == NULL)
    {
      names->entry = g_strdup (names->real);
      names->entry_type = names->problem == NULL ? names->type : C3_FILE_MISSING;
      names->n_via_entry = names->via != NULL ? names->via->len : 0;
    }
  return names;
}

static void
add_reading (C3Names *names, C3Names *other)
{
  while (names->other != NULL)
    names = names->other;
  names->other = other;
}

C3Names *
c3_view_resolve (C3View *self, const char *folder, const char *path)
{
  if (folder == NULL)
    folder = self->cwd->absolute;

  const gboolean from_home = path[0] == '~' && (path[1] == '/' || path[1] == '\0');
  g_autofree char *expanded = from_home ? g_strconcat (self->home->absolute, path + 1, NULL) : NULL;
  C3Names *names = trace (self, folder, from_home ? expanded : path);
  names->typed = g_strdup (path);

  /* Clients differ: some leave "~" alone, some drop ".." before they open, some take "\" for "/". */
  if (from_home)
    add_reading (names, trace (self, folder, path));
  if (names->problem == NULL && has_dot_dot (path) && strcmp (names->absolute, names->entry) != 0)
    add_reading (names, trace (self, folder, names->absolute));
  if (strchr (path, '\\') != NULL)
    {
      g_autofree char *slashed = g_strdelimit (g_strdup (path), "\\", '/');
      add_reading (names, c3_view_resolve (self, folder, slashed));
    }
  return names;
}

C3View *
c3_view_new (const char *cwd, const char *home)
{
  C3View *self = g_new0 (C3View, 1);
  self->folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->assumed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  g_autofree char *own = cwd != NULL && cwd[0] == '/' ? g_strdup (cwd) : g_get_current_dir ();
  g_autofree char *folder = g_strconcat (cwd != NULL && cwd[0] != '\0' ? cwd : ".", "/", NULL);
  self->cwd = trace (self, own, folder);
  if (has_dot_dot (folder))
    {
      g_free (self->cwd->absolute);
      self->cwd->absolute = g_strdup (self->cwd->real);
    }
  /* GLib answers "/" for a directory that is gone, which would drop its project's rules. */
  char top[2];
  if (folder[0] != '/' && strcmp (own, "/") == 0 && getcwd (top, sizeof top) == NULL)
    self->cwd->problem = "it has been deleted";

  g_autofree char *home_folder = g_strconcat (home != NULL ? home : g_get_home_dir (), "/", NULL);
  self->home = trace (self, own, home_folder);
  return self;
}

void
c3_view_free (C3View *self)
{
  if (self == NULL)
    return;
  c3_names_free (self->cwd);
  c3_names_free (self->home);
  g_hash_table_unref (self->folders);
  g_hash_table_unref (self->assumed);
  g_free (self);
}

const C3Names *
c3_view_get_cwd (const C3View *self)
{
  return self->cwd;
}

const C3Names *
c3_view_get_home (const C3View *self)
{
  return self->home;
}

void
c3_view_assume_link (C3View *self, const char *entry, const char *target)
{
  g_hash_table_remove_all (self->folders);
  g_hash_table_insert (self->assumed, g_strdup (entry), g_strdup (target));
}

gboolean
c3_view_knows_missing (const C3View *self, const char *folder)
{
  return folder_state (self, folder) == FOLDER_MISSING;
}

char *
c3_view_abbreviate (const C3View *self, const char *path)
{
  const gboolean as_typed = c3_path_below (self->cwd->absolute, path) != NULL;
  return c3_path_abbreviate (path, as_typed ? self->cwd->absolute : self->cwd->real, self->home->absolute);
}
