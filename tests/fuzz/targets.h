/* One fuzz target for each parser. Each aborts where the parser breaks a promise that no sanitizer sees. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C"
{
#endif

  typedef struct
  {
    const char *name;
    /* @text has a NUL after @length bytes. @home is a scratch home that holds the project "app".
     * Returns whether the parser took the input. */
    int (*run) (const char *text, size_t length, const char *home);
  } C3FuzzTarget;

  /* Ends with a NULL name. */
  extern const C3FuzzTarget c3_fuzz_targets[];

  /* Makes a warning of GLib's end the process, as scripts/fuzz does. */
  void c3_fuzz_make_warnings_fatal (void);

  /* Undoes the C escapes of a line of seeds/NAME.txt. Free with free(). */
  char *c3_fuzz_read_seed (const char *line);

#ifdef __cplusplus
}
#endif
