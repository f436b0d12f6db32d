/* src/base in plain words. Each text is freed with free(). */
#pragma once

#ifdef __cplusplus
extern "C"
{
#endif

  /* The document as json-glib understood it, or "error: " and the message. */
  char *c3_harness_parse_json (const char *text, unsigned long length);
  char *c3_harness_quote (const char *text);
  char *c3_harness_safe (const char *text);
  char *c3_harness_shell_word (const char *text);
  char *c3_harness_normalize (const char *folder, const char *path);
  char *c3_harness_diff (const char *before, const char *after);
  /* Parsed and formatted again, or "error". */
  char *c3_harness_duration (const char *text);

#ifdef __cplusplus
}
#endif
