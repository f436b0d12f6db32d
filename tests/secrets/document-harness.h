/* Masked copies, for tests in C++. Free each text with take(). */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C"
{
#endif

  /* Gets one row at a time, whose first word is "copy", "field", "secret", "left out" or "error". */
  typedef void (*C3HarnessRow) (const char *const *words, void *data);

  /* The format follows from the name of @file. @template_text may be NULL. */
  void c3_harness_mask (const char *file, const char *text, size_t length, const char *template_text,
                        C3HarnessRow add, void *data);
  /* The new text, or "error: " and the message. */
  char *c3_harness_dotenv_set (const char *text, const char *key, const char *value);
  char *c3_harness_stand_in (const char *file, const char *key, const char *value);

#ifdef __cplusplus
}
#endif
