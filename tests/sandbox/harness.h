/* The sandbox's pure functions in plain words. Each text is freed with free(). */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C"
{
#endif

  /* The host's usual spelling, or "invalid". */
  char *c3_harness_host (const char *text);
  int c3_harness_is_public (const char *address);
  /* Whether a run with the hosts in @listed, between spaces, reaches @wanted when that resolves to @address.
   */
  int c3_harness_reaches (const char *listed, const char *wanted, const char *address);
  /* The host, a newline and the head that is sent on; or "invalid". */
  char *c3_harness_proxy_request (const char *head, size_t length);
  /* The names in the index of the git folder, each with a newline. */
  char *c3_harness_tracked (const char *git_folder);

#ifdef __cplusplus
}
#endif
