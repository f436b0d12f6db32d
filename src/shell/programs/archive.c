/* Archives, compression and comparison. */
#include "shell/programs/handlers.h"

#include "shell/programs/filter.h"

#include <string.h>

static void
pack (const C3ProgramCall *call, const C3ShellPlace *place, C3Filter *filter, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (place, path);
  if (names == NULL || !c3_filter_takes_path (filter, path, names->type == C3_FILE_FOLDER))
    return;
  const C3TreeOptions options = c3_filter_begin (filter, path);
  if (names->type == C3_FILE_FOLDER && !c3_call_is (call, C3_FLAG_RECURSIVE))
    return;
  if (names->entry_type != C3_FILE_LINK || options.follow_links)
    c3_place_touch_tree (place, path, C3_OP_READ, &options);
  if (c3_call_is (call, C3_FLAG_MOVES))
    c3_place_touch_tree (place, path, C3_OP_DELETE, &options);
}

static void
pack_listed (const C3ProgramCall *call, const C3ShellPlace *place, C3Filter *filter, C3Stream *list)
{
  const C3Fields paths = c3_fields_split (call->shell, c3_stream_peek (list), "\n");
  for (guint i = 0; i < paths.n && c3_shell_step (call->shell); i++)
    pack (call, place, filter, paths.items[i].text);
}

/* tar takes its options in order: -C and --exclude hold only for the names after them. */
void
c3_follow_tar (C3ProgramCall *call)
{
  const gboolean packs = c3_call_has (call, "-c");
  const gboolean unpacks = c3_call_has (call, "-x") && !c3_call_has (call, "-O");
  const char *archive = c3_call_get (call, "-f");
  if (archive != NULL && strcmp (archive, "-") != 0)
    c3_place_touch (&call->place, archive, packs ? C3_OP_WRITE : C3_OP_READ);

  C3ShellPlace place = call->place;
  C3Filter *filter = c3_filter_new_bare (&place, C3_DIALECT_TAR, call->flags);
  C3_EACH_ARGUMENT (argument, call)
    {
      c3_filter_add (filter, argument->role, argument->value);
      if (g_strcmp0 (argument->option, "--exclude-vcs") == 0)
        c3_filter_add (filter, C3_ROLE_EXCLUDE, ".git");
      else if (g_strcmp0 (argument->option, "-C") == 0)
        place = c3_place_enter (&place, argument->value);
      else if (argument->role == C3_ROLE_NAMES_FROM && packs)
        pack_listed (call, &place, filter, c3_call_open (call, argument->value));
      else if (argument->role == C3_ROLE_PATH && packs)
        pack (call, &place, filter, argument->value);
      else if (argument->role == C3_ROLE_PATH && c3_call_has (call, "-x"))
        c3_place_touch (&place, argument->value, unpacks ? C3_OP_WRITE : C3_OP_READ);
    }
  if (unpacks)
    c3_place_fill (&place, ".");
}

void
c3_follow_cpio (C3ProgramCall *call)
{
  if (c3_call_has (call, "-o"))
    pack_listed (call, &call->place, c3_filter_new (call), call->io.input);
}

/* The patterns of -x and -i run up to the next option. */
void
c3_follow_zip (C3ProgramCall *call)
{
  C3Filter *filter = c3_filter_new_bare (&call->place, C3_DIALECT_ZIP, call->flags);
  C3Fields paths = { 0 };
  const C3Argument *list = NULL;
  guint next_index = 0;
  C3_EACH_ARGUMENT (argument, call)
    {
      list = argument->option != NULL ? argument : argument->index == next_index ? list : NULL;
      next_index = argument->index + 1;
      if (list != NULL && (list->role == C3_ROLE_EXCLUDE || list->role == C3_ROLE_INCLUDE))
        c3_filter_add (filter, list->role, argument->value);
      else if (argument->option == NULL)
        c3_fields_add (call->shell, &paths, argument->value, NULL);
    }
  if (paths.n > 0 && strcmp (paths.items[0].text, "-") != 0)
    c3_place_touch (&call->place, paths.items[0].text, C3_OP_WRITE);
  if (c3_call_has (call, "-d"))
    return;
  for (guint i = 1; i < paths.n && c3_shell_step (call->shell); i++)
    pack (call, &call->place, filter, paths.items[i].text);
  if (c3_call_has (call, "-@"))
    pack_listed (call, &call->place, filter, call->io.input);
}

void
c3_follow_unzip (C3ProgramCall *call)
{
  const gboolean prints = c3_call_has (call, "-p");
  const C3ShellPlace place = c3_place_enter (&call->place, c3_call_get_or (call, "-d", "."));
  if (c3_call_is (call, C3_FLAG_LISTS))
    return;
  if (!prints)
    c3_place_fill (&place, ".");
  C3_EACH_ARGUMENT (argument, call)
    if (argument->role == C3_ROLE_PATH && !c3_call_has (call, "-x"))
      c3_place_touch (&place, argument->value, prints ? C3_OP_READ : C3_OP_WRITE);
}

/* It writes the result beside each file, and removes the file. */
void
c3_follow_compress (C3ProgramCall *call)
{
  C3_EACH_ARGUMENT (argument, call)
    if (argument->role == C3_ROLE_INPUT && !c3_call_has (call, "-c") && strcmp (argument->value, "-") != 0)
      {
        const char *path = argument->value;
        const char *dot = strrchr (c3_last_name (path), '.');
        const gboolean unpacks = dot != NULL && c3_is_one_of (dot, ".gz .bz2 .xz .zst .lz4 .Z");
        if (!c3_call_has (call, "-o"))
          c3_place_write_if_refused (&call->place,
                                     unpacks ? c3_arena_copy (call->shell->arena, path, dot - path)
                                             : c3_arena_concat (call->shell->arena, path, ".gz", ""));
        if (c3_call_is (call, C3_FLAG_MOVES))
          c3_place_touch_tree (&call->place, path, C3_OP_DELETE, NULL);
      }
}

typedef struct
{
  const C3ProgramCall *call;
  const char *other;
} Comparison;

/* diff only names a file that one side lacks, unless -N is given. */
static gboolean
has_counterpart (const C3Entry *entry, gpointer data)
{
  const Comparison *self = data;
  g_autofree char *path = g_build_filename (self->other, entry->relative, NULL);
  return c3_call_has (self->call, "-N") || c3_place_get_type (&self->call->place, path) != C3_FILE_MISSING;
}

void
c3_follow_compare (C3ProgramCall *call)
{
  const C3ShellPlace *place = &call->place;
  const C3Fields paths = c3_call_list (call, C3_ROLE_PATH);
  for (guint i = 0; i < paths.n && c3_shell_step (call->shell); i++)
    {
      const char *path = paths.items[i].text;
      const char *other = paths.items[paths.n - 1 - i].text;
      if (c3_place_get_type (place, path) == C3_FILE_FOLDER
          && c3_place_get_type (place, other) == C3_FILE_REGULAR)
        path = c3_place_join (place, path, c3_last_name (other));
      C3Filter *filter = c3_filter_new (call);
      filter->max_depth = c3_call_is (call, C3_FLAG_RECURSIVE) ? G_MAXUINT : 1;
      filter->admits = has_counterpart;
      filter->data = &(Comparison){ call, other };
      const C3TreeOptions options = c3_filter_begin (filter, path);
      if (strcmp (path, "-") != 0)
        c3_place_touch_tree (place, path, C3_OP_READ, &options);
    }
}
