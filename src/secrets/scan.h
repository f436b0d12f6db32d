/* Finds known secrets in the files where they do not belong. */
#pragma once

#include "policy/policy.h"
#include "secrets/redactor.h"

typedef struct
{
  const C3Secret *secret; /* One of the redactor's. */
  char *file;             /* Absolute and resolved. */
  guint64 line;           /* The first that holds it. */
} C3Leak;

/* Searches the files and folders of @paths, which ends in NULL. Returns C3Leak, one for each secret and file,
 * sorted by file and line. It passes over protected files, git's objects, and links and pipes in a folder.
 * Whatever else it cannot search gets a sentence in @problems. */
GArray *c3_secrets_scan (C3Policy *policy, const C3Redactor *redactor, const char *const *paths,
                         GPtrArray *problems);
