#include "shell/eval/made.h"

#include "base/file.h"
#include "base/path.h"
#include "shell/eval/fresh.h"
#include "shell/eval/scratch.h"

#include <string.h>

#define MAX_CONTENTS_LENGTH C3_MIB

typedef struct
{
  C3FileType type;
  C3Stream *contents;
  gboolean is_removed; /* It was a folder, and has not been made again. */
  C3Fields children;   /* The names that the command has made in this folder. */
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

C3FileType
c3_shell_get_type (const C3Shell *shell, const C3Names *names)
{
  const Made *made = names->type == C3_FILE_MISSING ? find_made (shell, names->real) : NULL;
  return names->problem != NULL ? C3_FILE_MISSING : made != NULL ? made->type : names->type;
}

gboolean
c3_shell_has_made_link (const C3Shell *shell, const char *path)
{
  const Made *made = find_made (shell, path);
  return made != NULL && made->type == C3_FILE_LINK;
}

C3Fields
c3_place_list_made (const C3ShellPlace *self, const char *folder)
{
  g_autoptr (C3Names) names = self->shell->made != NULL ? c3_place_resolve (self, folder) : NULL;
  const Made *made = names != NULL ? find_made (self->shell, names->real) : NULL;
  return made != NULL ? c3_fields_from (made->children, 0) : (C3Fields){ 0 };
}

static gboolean
is_open (C3Shell *shell, const C3Names *names)
{
  if (names->type != C3_FILE_REGULAR || c3_path_below ("/proc", names->real) != NULL)
    return FALSE;
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (shell->policy, names, C3_OP_READ);
  return c3_decision_is_open (decision);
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
  g_autoptr (C3Names) names = c3_view_resolve (file->shell->view, "/", file->path);
  const gboolean may_read = is_open (file->shell, names);
  g_autoptr (GString) text = may_read ? c3_file_read (names->real, MAX_CONTENTS_LENGTH, NULL) : NULL;
  if (text == NULL)
    {
      if (may_read)
        c3_shell_give_up (file->shell, "it takes names or code from a file that is unreadable, or larger "
                                       "than the limit of 1 MiB");
      g_string_append (out, C3_UNKNOWN "\n");
      return;
    }
  for (char *end = text->str; (end += strlen (end)) < text->str + text->len;)
    *end = '\n';
  c3_shell_note_text (file->shell, text->str);
  g_string_append (out, text->str);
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
    return c3_place_find_pipe (self, path);
  c3_place_touch_names (self, names, C3_OP_WRITE);
  if (names->problem != NULL || c3_shell_get_type (self->shell, names) == C3_FILE_FOLDER)
    return NULL;

  Made *made = names->type == C3_FILE_MISSING ? note_made (self->shell, names->real, C3_FILE_REGULAR)
                                              : ensure_made (self->shell, names->real);
  if (!appends)
    c3_shell_note_own_file (self->shell, names->real);
  if (made->contents != NULL && appends)
    return made->contents;
  made->contents = c3_stream_new (self->shell);
  if (appends && names->type == C3_FILE_REGULAR)
    add_stored (self->shell, made->contents, names->absolute);
  return made->contents;
}

static void
note_folders (C3Shell *shell, const char *path)
{
  g_autofree char *folder = g_strdup (path);
  for (const Made *made; *folder != '\0' && !g_file_test (folder, G_FILE_TEST_EXISTS)
                         && ((made = find_made (shell, folder)) == NULL || made->type != C3_FILE_FOLDER);
       *strrchr (folder, '/') = '\0')
    {
      note_made (shell, folder, C3_FILE_FOLDER);
      c3_shell_claim (shell, folder);
    }
}

void
c3_shell_prepare_write (C3Shell *self, const C3Names *names)
{
  if (names->problem != NULL || c3_shell_get_type (self, names) == C3_FILE_FOLDER)
    return;
  g_autofree char *folder = g_path_get_dirname (names->real);
  if (names->type == C3_FILE_MISSING && *c3_last_name (names->real) == '.'
      && c3_shell_is_scratch_top (self, folder))
    c3_shell_claim (self, names->real);
  if ((c3_shell_get_marks (self, names->real) & C3_MARK_FRESH) == 0)
    return;
  /* A copy of a fresh folder is judged by these. */
  note_folders (self, folder);
  note_made (self, names->real, C3_FILE_REGULAR);
  /* The write may keep what is there. */
  if (!self->has_run_tool)
    c3_shell_note_own_file (self, names->real);
}

void
c3_place_assume_folder (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  if (names == NULL || names->problem != NULL)
    return;
  note_folders (self->shell, names->real);
  g_autofree char *folder = g_strdup (names->real);
  for (Made *made; *folder == '/'; *strrchr (folder, '/') = '\0')
    if ((made = find_made (self->shell, folder)) != NULL)
      made->is_removed = FALSE;
}

void
c3_shell_assume_removed (C3Shell *self, const char *folder)
{
  ensure_made (self, folder)->is_removed = TRUE;
}

gboolean
c3_place_is_removed (const C3ShellPlace *self, const char *folder)
{
  g_autoptr (C3Names) names = self->shell->made != NULL ? c3_place_resolve (self, folder) : NULL;
  const Made *made = names != NULL ? find_made (self->shell, names->real) : NULL;
  return made != NULL && made->is_removed;
}

void
c3_place_make_folder (const C3ShellPlace *self, const char *path)
{
  const gboolean is_there = c3_place_get_type (self, path) == C3_FILE_FOLDER;
  /* First, as one of the folders above it may be fresh. */
  c3_place_assume_folder (self, path);
  g_autoptr (C3Names) names = !is_there && c3_shell_step (self->shell) ? c3_place_resolve (self, path) : NULL;
  if (names != NULL)
    c3_place_record (self, c3_policy_decide_folder (self->shell->policy, names, NULL));
}

/* A step that may not run must not hide what stands there now. */
void
c3_place_assume_link (const C3ShellPlace *self, const char *path, const char *target)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  if (names == NULL || (names->entry_type == C3_FILE_FOLDER && !c3_place_is_removed (self, path))
      || (names->entry_type == C3_FILE_LINK && self->shell->doubt > 0))
    return;
  c3_shell_rely_on (self->shell, target);
  g_autofree char *whole = g_strconcat (c3_place_starts_unknown (self, target) ? "/" : "", target, NULL);
  c3_view_assume_link (self->shell->view, names->entry, whole);
  note_made (self->shell, names->entry, C3_FILE_LINK);
}

void
c3_place_assume_rewritten (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  if (names == NULL)
    return;
  Made *made = ensure_made (self->shell, names->real);
  made->contents = c3_stream_new (self->shell);
  c3_stream_add_text (made->contents, C3_UNKNOWN "\n");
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
c3_place_find_pipe (const C3ShellPlace *self, const char *path)
{
  return g_str_has_prefix (path, "/dev/fd/") ? c3_place_find_written (self, path) : NULL;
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

GString *
c3_shell_read_file (C3Shell *self, const char *path, gsize limit)
{
  g_autoptr (C3Names) names = c3_view_resolve (self->view, "/", path);
  return is_open (self, names) ? c3_file_read (names->real, limit, NULL) : NULL;
}
