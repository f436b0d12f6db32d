/* Git's files. */
#include "base/path.h"
#include "fuzz/subjects.h"
#include "git/commit.h"
#include "git/config.h"
#include "git/ignore.h"
#include "git/index.h"
#include "git/keys.h"
#include "git/refs.h"
#include "git/snapshot.h"
#include "git/trees.h"

#define SHORTEST_INDEX_ENTRY 63

static void
check_tracked (const C3TrackedFile *file, gpointer count)
{
  g_assert_cmpuint (strlen (file->name), <=, PATH_MAX);
  ++*(guint *) count;
}

#define INDEX_HASH "SSSSSSSSSSSSSSSSSSSS"
#define SHARED_INDEX "sharedindex.5353535353535353535353535353535353535353"
#define INDEX_FIELDS "0000000000000000000000000000000000000000" INDEX_HASH

/* A seed cannot hold a NUL, so in a text without one a tilde stands for it. */
static char *
write_index (const char *home, const char *name, const char *text, size_t length)
{
  g_autoptr (GString) bytes = g_string_new_len ("DIRC\0\0\0\0\0\0\0\0", 12);
  bytes->str[7] = (char) (text[0] - '0');
  bytes->str[11] = (char) (text[1] - '0');
  g_string_append_len (bytes, text + 2, (gssize) length - 2);
  if (strlen (text) == length)
    g_strdelimit (bytes->str + 12, "~", '\0');
  g_string_append (bytes, INDEX_HASH);
  return c3_fuzz_write (home, name, bytes->str, bytes->len);
}

static void
check_findable (const C3TrackedFile *file, gpointer index)
{
  C3TrackedFile found;
  g_assert_cmpint (c3_git_index_find (index, file->name, &found), !=, C3_GIT_NO);
}

/* A digit for the version of git's index and one for the number of entries, then those and the extensions. */
int
c3_fuzz_index (const char *text, size_t length, const char *home)
{
  static const char shared[] = "22" INDEX_FIELDS "~\001a~" INDEX_FIELDS "~\001c~";
  if (length < 2)
    return FALSE;
  g_autofree char *file = write_index (home, "index", text, length);
  g_autofree char *shared_file = write_index (home, SHARED_INDEX, shared, strlen (shared));

  g_autoptr (C3GitIndex) index =
      c3_git_index_load (&(C3GitSource){ 0 }, &(C3GitFolders){ (char *) home, NULL });
  guint count = 0;
  c3_git_index_list (index, check_tracked, &count);
  c3_git_index_list (index, check_findable, index);
  c3_git_index_has_below (index, "src");
  g_hash_table_unref (c3_git_index_list_trees (index));
  unlink (file);
  unlink (shared_file);
  /* The file is mapped, so the sanitizer would not see entries read past its end. */
  const gboolean may_be_split = memmem (text, length, "link", 4) != NULL;
  g_assert_cmpuint ((gsize) count * SHORTEST_INDEX_ENTRY, <=, length + (may_be_split ? strlen (shared) : 0));
  return count > 0;
}

static void
append_quoted (GString *out, const char *text, gsize length)
{
  g_string_append_c (out, '"');
  for (gsize i = 0; i < length; i++)
    if (text[i] == '\n')
      g_string_append (out, "\\n");
    else
      g_string_append_c (g_string_append (out, text[i] == '"' || text[i] == '\\' ? "\\" : ""), text[i]);
  g_string_append_c (out, '"');
}

/* Spells the whole key as a subsection, which can hold any. */
static gboolean
write_setting (const char *key, const char *value, gpointer out)
{
  append_quoted (g_string_append (out, "[s "), key, strlen (key));
  g_string_append (out, value != NULL ? "]k=" : "]k");
  if (value != NULL)
    append_quoted (out, value, strlen (value));
  g_string_append_c (out, '\n');
  return TRUE;
}

static gboolean
rewrite_setting (const char *key, const char *value, gpointer out)
{
  g_autofree char *inner = g_strndup (key + strlen ("s."), strlen (key) - strlen ("s..k"));
  return write_setting (inner, value, out);
}

/* Whatever an include names, it holds the text itself, so that no real file is opened. */
static C3GitAnswer
locate_text (const char *path G_GNUC_UNUSED, C3GitFile *file, gpointer text)
{
  file->text = text;
  return C3_GIT_YES;
}

/* What was read must read the same when it is written out, and includes must come to an end. */
int
c3_fuzz_git_config (const char *text, size_t length, const char *home)
{
  /* A text that starts with a quote is what `git -c` hands on instead. */
  g_autoptr (GHashTable) variables = g_hash_table_new (g_str_hash, g_str_equal);
  g_hash_table_insert (variables, (gpointer) "GIT_CONFIG_PARAMETERS", *text == '\'' ? (gpointer) text : NULL);
  const C3GitSource source = { home, locate_text, *text == '\'' ? (gpointer) "" : (gpointer) text,
                               .variables = variables };
  const C3GitFolders folders = { (char *) home, (char *) home };
  g_autoptr (C3GitConfig) config = c3_git_config_load (&source, &folders);
  c3_git_config_get_boolean (config, "core.ignorecase");
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  c3_git_config_list_files (&source, &folders, C3_GIT_ALL_FILES, files, NULL);
  for (guint i = 0; i < files->len; i++)
    g_assert_true (g_path_is_absolute (files->pdata[i]));

  g_autoptr (GString) original = g_string_new_len (text, (gssize) length);
  g_autoptr (GString) written = g_string_new (NULL);
  g_autoptr (GString) rewritten = g_string_new (NULL);
  const gboolean is_sound = c3_git_config_parse (original, write_setting, written);
  g_assert_cmpint (c3_git_config_runs_same_code (original, original, FALSE), ==, is_sound);
  c3_git_config_keeps_identity (original, written);
  g_assert_true (!is_sound || c3_git_config_parse (written, rewrite_setting, rewritten));
  g_assert_true (!is_sound || g_string_equal (written, rewritten));
  return is_sound;
}

/* Each id that is listed stands in the text. */
static gboolean
read_refs (const GString *text, const char *home)
{
  g_autofree char *folder = c3_path_join (home, "refs.git");
  g_autofree char *lower = g_ascii_strdown (text->str, -1);
  g_free (c3_fuzz_write (folder, "packed-refs", text->str, text->len));
  g_free (c3_fuzz_write (folder, "refs/heads/main", text->str, strcspn (text->str, "\n")));
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_assert_true (c3_git_list_tips (folder, C3_GIT_TIPS_ALL, ids));
  g_autoptr (GList) listed = g_hash_table_get_keys (ids);
  for (const GList *id = listed; id != NULL; id = id->next)
    g_assert_true (c3_git_is_id (id->data) && strstr (lower, id->data) != NULL);
  g_assert_true (!c3_git_is_all_pushed (folder) || strstr (text->str, " refs/remotes/") != NULL);
  g_autofree char *target = NULL;
  c3_git_read_symbolic_ref (&(C3GitSource){ 0 }, folder, "refs/heads/main", C3_GIT_BRANCHES, &target);
  return listed != NULL || target != NULL;
}

/* A pointer that is plain leads where git's own reading of it does, but for the spaces at its ends. */
static gboolean
read_pointer (const GString *text, const char *home)
{
  g_auto (C3GitFolders) folders =
      c3_git_find_folders (&(C3GitSource){ home, locate_text, text->str }, "/a/b", NULL);
  g_free (c3_git_get_main_checkout (&folders));
  g_autofree char *plain = c3_git_parse_plain_pointer ("/a/b", text);
  if (plain == NULL)
    return FALSE;
  c3_git_name_parse (plain);
  g_assert_true (folders.own == NULL || strpbrk (text->str + strlen ("gitdir: "), " \t\f\v") != NULL
                 || strcmp (plain, folders.own) == 0);
  return TRUE;
}

static C3GitAnswer
locate_rules (const char *path, C3GitFile *file, gpointer text)
{
  return file->is_for_rules ? locate_text (path, file, text) : C3_GIT_NO;
}

/* The first line is a path, and the rest is each ignore file on the way to it. */
static gboolean
read_ignore_rules (const GString *text, const char *home)
{
  g_autofree char *name = g_strndup (text->str, strcspn (text->str, "\n"));
  g_autofree char *inside = c3_path_normalize ("/", name);
  g_autofree char *path = g_strconcat ("/a", inside, NULL);
  const C3GitSource source = { home, locate_rules, text->str + strlen (name) };
  const C3IgnoreOptions options = { text->len % 2 == 0 ? C3_IGNORE_AS_GIT : C3_IGNORE_AS_RIPGREP,
                                    .top = "/a" };
  g_autoptr (C3Ignores) ignores = c3_ignores_new (&source, &options);
  const C3IgnoreMatch match = c3_ignores_match (ignores, path, text->len % 3 == 0, NULL);
  g_assert_true (match != C3_IGNORE_INCLUDED || strchr (source.data, '!') != NULL);
  return match == C3_IGNORE_EXCLUDED;
}

/* Starting git for each input would take all the time, so the linker puts the two functions below in the
 * place of those of git/objects.c. They answer for this store, and pass on any other. */
#define FIRST_ID "0000000000000000000000000000000000000000"
#define MAX_READS 64
static struct
{
  GString *objects[2]; /* That of FIRST_ID, and that of any other id. */
  guint n_reads;       /* No real tree can hold itself. */
} store;

__typeof__ (c3_git_objects_read) real_read __asm__("__real_c3_git_objects_read"), read_object
    __asm__("__wrap_c3_git_objects_read");
__typeof__ (c3_git_objects_resolve) real_resolve __asm__("__real_c3_git_objects_resolve"), resolve_name
    __asm__("__wrap_c3_git_objects_resolve");

GString *
read_object (C3GitObjects *self, const char *id, C3GitObjectType type, gsize limit, GError **error)
{
  if (self != (gpointer) &store)
    return real_read (self, id, type, limit, error);
  const GString *object = store.objects[strcmp (id, FIRST_ID) != 0];
  return store.n_reads++ < MAX_READS ? g_string_new_len (object->str, (gssize) object->len) : NULL;
}

char *
resolve_name (C3GitObjects *self, const char *name)
{
  return self != (gpointer) &store ? real_resolve (self, name) : g_strdup (FIRST_ID);
}

/* The two readers of trees agree on each file that both find. */
static void
compare_file (const C3TrackedFile *file, gpointer trees)
{
  const char *entry = c3_git_trees_find (trees, FIRST_ID, file->name);
  char id[C3_GIT_ID_SIZE];
  c3_git_format_id (file->hash, strlen (FIRST_ID) / 2, id);
  g_assert_true (entry == NULL || *entry == '\0' || g_str_has_suffix (entry, id)
                 || memchr (store.objects[0]->str, '/', store.objects[0]->len) != NULL
                 || memchr (store.objects[1]->str, '/', store.objects[1]->len) != NULL);
}

/* Two objects with a bar between them. A tilde stands for a NUL. */
static gboolean
read_objects (const GString *text, const char *home)
{
  const gsize bar = strcspn (text->str, "|");
  g_autoptr (GString) first = g_string_new_len (text->str, (gssize) bar);
  g_autoptr (GString) other = c3_fuzz_rest (text->str + bar, text->len - bar);
  store = (__typeof__ (store)){ { first, other } };
  g_strdelimit (first->str, "~", '\0');
  g_strdelimit (other->str, "~", '\0');

  C3GitObjects *objects = (gpointer) &store;
  g_autoptr (C3GitCommit) commit = c3_git_commit_read (objects, FIRST_ID);
  g_autofree char *tagged = c3_git_tag_read_target (objects, FIRST_ID);
  g_autoptr (C3GitTrees) trees = c3_git_trees_new (objects);
  c3_git_trees_find (trees, FIRST_ID, "a/b");
  g_autoptr (C3GitIndex) index =
      c3_git_index_load (&(C3GitSource){ 0 }, &(C3GitFolders){ (char *) home, NULL });
  C3GitSnapshot *snapshot = c3_git_snapshot_load (objects, "HEAD", index, G_MAXINT64);
  if (snapshot != NULL)
    c3_git_snapshot_list_unindexed (snapshot, compare_file, trees);
  c3_git_snapshot_free (snapshot);
  return commit != NULL || tagged != NULL || snapshot != NULL;
}

/* A digit for the kind of file, then the file. */
int
c3_fuzz_repository (const char *text, size_t length, const char *home)
{
  static gboolean (*const readers[]) (const GString *, const char *) = { read_refs, read_pointer,
                                                                         read_ignore_rules, read_objects };
  g_autoptr (GString) rest = c3_fuzz_rest (text, length);
  return readers[c3_fuzz_pick (text, G_N_ELEMENTS (readers))](rest, home);
}
