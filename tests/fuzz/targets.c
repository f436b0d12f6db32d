#include "fuzz/targets.h"

#include "base/path.h"
#include "fuzz/subjects.h"

const C3FuzzTarget c3_fuzz_targets[] = {
  { "json", c3_fuzz_json },
  { "settings", c3_fuzz_settings },
  { "toml", c3_fuzz_toml },
  { "glob", c3_fuzz_glob },
  { "config", c3_fuzz_config },
  { "import", c3_fuzz_import },
  { "payload", c3_fuzz_payload },
  { "patch", c3_fuzz_patch },
  { "shell", c3_fuzz_shell },
  { "supervisor", c3_fuzz_supervisor },
  { "index", c3_fuzz_index },
  { "gitconfig", c3_fuzz_git_config },
  { "repository", c3_fuzz_repository },
  { "document", c3_fuzz_document },
  { "preset", c3_fuzz_preset },
  { "redactor", c3_fuzz_redactor },
  { "leases", c3_fuzz_leases },
  { "records", c3_fuzz_records },
  { "image", c3_fuzz_image },
  { "proxy", c3_fuzz_proxy },
  { "exchange", c3_fuzz_exchange },
  { "decoder", c3_fuzz_decoder },
  { NULL },
};

guint
c3_fuzz_pick (const char *text, guint count)
{
  return (guchar) (text[0] - '0') % count;
}

GString *
c3_fuzz_rest (const char *text, size_t length)
{
  return g_string_new_len (text + (length > 0), (gssize) (length - (length > 0)));
}

char *
c3_fuzz_write (const char *folder, const char *name, const char *text, size_t length)
{
  char *file = c3_path_join (folder, name);
  g_autofree char *parent = g_path_get_dirname (file);
  g_assert_no_errno (g_mkdir_with_parents (parent, 0700));
  /* GLib 2.74 would leave the end of a longer file. */
  unlink (file);
  g_assert_true (
      g_file_set_contents_full (file, text, (gssize) length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return file;
}

C3Policy *
c3_fuzz_open_policy (const char *home)
{
  g_autofree char *project = c3_path_join (home, "app");
  return c3_policy_new (&(C3PolicyOptions){ project, home });
}

char *
c3_fuzz_read_seed (const char *line)
{
  return g_strcompress (line);
}

void
c3_fuzz_make_warnings_fatal (void)
{
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
}
