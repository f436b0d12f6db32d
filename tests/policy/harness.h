/* The policy engine in plain words. Each text is freed with free(). */
#pragma once

#ifdef __cplusplus
extern "C"
{
#endif

  /* "match", "miss" or "invalid", for a rule of the project /app and the home /home. */
  const char *c3_harness_glob (const char *glob, const char *path);

  /* The verdict, or "error" for a corrupt scope, then " by " and the deciding scope if there is one.
   * With @attested, the keyring vouches for every claim. The op "link" makes a symlink. */
  char *c3_harness_check (const char *cwd, const char *home, const char *system_config, int attested,
                          const char *op, const char *path);

  /* What deleting @folder is told when at most @max_entries are looked through, or for 0 when the deadline
   * has passed. */
  char *c3_harness_check_counted (const char *cwd, const char *home, const char *folder,
                                  unsigned max_entries);

#ifdef __cplusplus
}
#endif
