/* Shell judgements in plain words. Each text is freed with free(). */
#pragma once

#ifdef __cplusplus
extern "C"
{
#endif

  /* Each judges in the project "app" of @home, and gives the verdict, then a line for each decision: its
   * verdict, op and file, or its reason if it has no file. A suggestion comes last, after "suggestion ". */
  char *c3_harness_command (const char *home, const char *cwd, const char *session, const char *command);
  char *c3_harness_patch (const char *home, const char *patch);
  /* As a tool that searches hidden files and honours ignore files. @glob and @type may be NULL. */
  char *c3_harness_search (const char *home, const char *path, const char *glob, const char *type,
                           int splits_glob);

  /* The commands, word ends, redirections and substitutions in each top-level command of a script, one line
   * for each: as c3 parses @script, and as shfmt's JSON for it says. */
  char *c3_harness_outline (const char *script);
  char *c3_harness_shfmt_outline (const char *json);

#ifdef __cplusplus
}
#endif
