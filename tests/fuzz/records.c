/* What c3 has written itself, for later or for another process, and reads back. */
#include "base/path.h"
#include "fuzz/subjects.h"
#include "sandbox/launch/ledger.h"
#include "sandbox/plan/temporary.h"
#include "sandbox/provenance/provenance.h"
#include "secrets/keys.h"
#include "secrets/order.h"
#include "stores/leases/table.h"
#include "stores/undo/session.h"

#include <fcntl.h>
#include <stdint.h>

int
c3_fuzz_leases (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  const C3Moment now = { .wall = 1767225600000, .uptime = 1000 };
  g_autoptr (C3LeaseTable) table =
      c3_lease_table_parse (g_string_new_len (text, (gssize) length), &now, NULL);
  if (table == NULL)
    return FALSE;
  c3_lease_table_tidy (table);
  g_autoptr (C3LeaseTable) saved = c3_lease_table_parse (c3_lease_table_format (table), &now, NULL);
  g_assert_nonnull (saved);
  return TRUE;
}

/* No mutation would get a line's check right, so each that ends in a tab is given it. See docs/undo.md. */
static GString *
add_checks (const GString *text)
{
  GString *journal = g_string_new (NULL);
  const guint32 basis = 2166136261U;
  guint32 hash = basis;
  for (const char *at = text->str; at < text->str + text->len; at++)
    {
      g_string_append_c (journal, *at);
      if (at[0] == '\t' && at[1] == '\n')
        g_string_append_printf (journal, "%08x", hash);
      hash = *at == '\n' ? basis : (hash ^ (guchar) *at) * 16777619U;
    }
  return journal;
}

/* No path of a journal leads upwards. */
static gboolean
read_journal (GString *text, const char *home)
{
  g_autoptr (GString) journal = add_checks (text);
  g_free (c3_fuzz_write (home, "session" C3_JOURNAL_SUFFIX, journal->str, journal->len));
  g_autofree char *name = c3_path_join (home, "session");
  g_autoptr (C3Session) session = c3_session_load (name);
  for (guint i = 0; i < session->changes->len; i++)
    {
      const C3Change *change = session->changes->pdata[i];
      g_autofree char *fenced = g_strconcat (change->path, "/", NULL);
      g_assert_true (*change->path == '/' && strstr (fenced, "/../") == NULL);
      g_assert_cmpuint (change->project_length, <=, strlen (change->path));
    }
  const char *const everything[] = { "/", NULL };
  g_autoptr (GPtrArray) real = c3_session_select (session, everything);
  g_ptr_array_unref (c3_changes_without_parents (real));
  c3_session_may_touch (session, (const char *const[]){ home, NULL });
  return session->damage == NULL && real->len > 0;
}

/* Only a line that says so makes an id one from outside, and what is added after any damage can be read. */
static gboolean
read_provenance (GString *text, const char *home)
{
  g_autofree char *own_home = c3_path_join (home, "provenance");
  C3Provenance *provenance = c3_provenance_open (own_home, home, NULL);
  g_autofree char *store = c3_path_join (own_home, ".c3/provenance-1");
  g_autoptr (GDir) listing = g_dir_open (store, 0, NULL);
  g_autofree char *file = c3_path_join (store, g_dir_read_name (listing));
  g_auto (C3Fd) fd = open (file, O_WRONLY | O_TRUNC | O_CLOEXEC);
  g_assert_true (c3_fd_write (fd, text->str, text->len));

  c3_provenance_add_fact (provenance, "fact");
  g_assert_true (c3_provenance_has_fact (provenance, "fact"));
  g_autoptr (GArray) tips = c3_provenance_list_tips (provenance);
  g_string_prepend_c (text, '\n');
  for (guint i = 0; i < tips->len; i++)
    {
      const C3Tip *tip = &g_array_index (tips, C3Tip, i);
      g_autofree char *line = g_strconcat ("\no", tip->id, NULL);
      g_assert_true (c3_git_is_id (tip->id)
                     && (tip->is_from_run || memmem (text->str, text->len, line, strlen (line)) != NULL));
    }
  c3_provenance_close (provenance);
  return tips->len > 0;
}

/* The linker puts this in the place of c3_temporary_remove_shared(), so that nothing is removed. It only asks
 * about "/.", for whose key an input has an equals sign. */
__typeof__ (c3_temporary_remove_shared) ask_about_root __asm__("__wrap_c3_temporary_remove_shared");

void
ask_about_root (C3EntryFilter takes, gpointer data)
{
  g_auto (C3Fd) root = open ("/", O_PATH | O_CLOEXEC);
  takes (root, ".", data);
}

static gboolean
read_ledger (GString *text, const char *home)
{
  struct stat root;
  g_assert_no_errno (stat ("/", &root));
  g_autofree char *key = g_strdup_printf ("%jx:%jx/.", (uintmax_t) root.st_dev, (uintmax_t) root.st_ino);
  const gboolean names_root = g_string_replace (text, "=", key, 0) > 0;
  g_autofree char *journal =
      c3_fuzz_write (home, "socket.made", g_strdelimit (text->str, "~", '\0'), text->len);
  g_autofree char *socket = c3_path_join (home, "socket");
  c3_ledger_close_abandoned (socket);
  g_assert_false (g_file_test (journal, G_FILE_TEST_EXISTS));
  return names_root;
}

/* An order that is taken is the same after another trip. A tilde stands for a NUL. */
static gboolean
read_order (GString *text, const char *home G_GNUC_UNUSED)
{
  g_autoptr (GBytes) bytes = g_bytes_new (g_strdelimit (text->str, "~", '\0'), text->len);
  g_auto (C3Order) order = { 0 };
  if (!c3_order_unpack (&order, bytes))
    return FALSE;
  g_autoptr (GBytes) packed = c3_order_pack (&order);
  g_auto (C3Order) again = { 0 };
  g_assert_true (c3_order_unpack (&again, packed) && again.kind == order.kind);
  g_assert_cmpstrv (again.paths, order.paths);
  g_assert_cmpstrv (again.words, order.words);
  return TRUE;
}

/* The notes that are read are those that the bytes start with. */
static gboolean
read_key_notes (GString *text, const char *home G_GNUC_UNUSED)
{
  g_strdelimit (text->str, "~", '\0');
  g_autoptr (GArray) notes = c3_key_notes_parse (text);
  g_autoptr (GString) written = c3_key_notes_format (notes);
  g_assert_true (written->len <= text->len + 1 && memcmp (written->str, text->str, written->len) == 0);
  return notes->len > 0;
}

static gboolean
read_mask (GString *text, const char *home G_GNUC_UNUSED)
{
  const C3Mask mask = c3_mask_parse (text->str);
  g_assert_cmpuint (mask.kind, <, C3_N_MASK_KINDS);
  g_free (mask.columns);
  return mask.kind != C3_MASK_NONE;
}

/* A digit for the kind of record, then the record. */
int
c3_fuzz_records (const char *text, size_t length, const char *home)
{
  static gboolean (*const readers[]) (GString *, const char *) = { read_journal, read_provenance, read_ledger,
                                                                   read_order,   read_key_notes,  read_mask };
  g_autoptr (GString) rest = c3_fuzz_rest (text, length);
  return readers[c3_fuzz_pick (text, G_N_ELEMENTS (readers))](rest, home);
}
