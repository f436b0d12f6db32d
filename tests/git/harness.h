/* What c3 reads from git's files, spelled as git prints it, or "unknown". Each text is freed with free(). */
#pragma once

#ifdef __cplusplus
extern "C"
{
#endif

  /* As `git config --list -z`, with "|" for each NUL. @checkout is NULL outside a repository. */
  char *c3_harness_config (const char *home, const char *checkout);
  /* As `git config --type=bool --default=false --get`. */
  char *c3_harness_boolean (const char *home, const char *checkout, const char *key);
  /* A line for each file, and then "unknown" if there may be more. */
  char *c3_harness_config_files (const char *home, const char *checkout);

  /* As `git ls-files --sparse --format='%(objectmode) %(objectname) %(path)'`. */
  char *c3_harness_index (const char *checkout);
  /* Gives "yes", "no" or "unknown". */
  char *c3_harness_tracks (const char *checkout, const char *name);

  /* Those lines of @names that are ignored, and after a "?" those that may be. */
  char *c3_harness_ignored (const char *home, const char *checkout, const char *names);

  /* A line for each of the blobs @ids, all read through one child: its text, or the kind of failure. */
  char *c3_harness_blobs (const char *git_folder, const char *ids);

#ifdef __cplusplus
}
#endif
