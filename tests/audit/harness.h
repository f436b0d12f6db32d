#pragma once

#ifdef __cplusplus
extern "C"
{
#endif

  typedef struct
  {
    const char *folder;
    unsigned long max_bytes;
    const char *journal_socket;
  } C3HarnessLog;

  /* Appends one access. Returns "", or the first failure's message. Free with free(). */
  char *c3_harness_append (C3HarnessLog log, const char *verdict, const char *path, const char *rule,
                           const char *client, const char *session);

#ifdef __cplusplus
}
#endif
