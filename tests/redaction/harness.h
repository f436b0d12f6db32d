/* The redactor, the presets, the known values and the scan, in plain types. Each text is freed with free().
 */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C"
{
#endif

  typedef struct C3HarnessStream C3HarnessStream;
  typedef void (*C3HarnessWrite) (const char *bytes, size_t length, void *data);

  /* @values ends in NULL. Their stand-ins are "<0>", "<1>" and so on. */
  C3HarnessStream *c3_harness_stream_new (const char *const *values, C3HarnessWrite write, void *data);
  void c3_harness_stream_feed (C3HarnessStream *self, const char *bytes, size_t length);
  void c3_harness_stream_flush (C3HarnessStream *self);
  /* Frees it, and gives "STAND-IN@OFFSET " for each secret that was reported. */
  char *c3_harness_stream_finish (C3HarnessStream *self);

  /* @rule is an entry of a config's "mask" list. Gives the copy, or "refused: " and the cause. */
  char *c3_harness_preset (const char *rule, const char *text, size_t length, const char *file);

  /* A line "FILE KEY=VALUE" for each known value, and "problem: ..." for each problem. */
  char *c3_harness_gather (const char *cwd, const char *home);
  /* The same with a line "FILE:LINE KEY of FILE" for each leak. @paths ends in NULL. */
  char *c3_harness_scan (const char *cwd, const char *home, const char *const *paths);

#ifdef __cplusplus
}
#endif
