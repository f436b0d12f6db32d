/* The log's files: HOST-SEQ.jsonl, where SEQ is the number of the file's first record. */
#pragma once

#include <glib.h>

typedef struct
{
  char *path;
  char *host;
  guint64 first_seq;
} C3Segment;

char *c3_audit_folder (const char *home);
/* This machine's name, as it stands in file names. */
char *c3_audit_host (void);
char *c3_segment_path (const char *folder, const char *host, guint64 first_seq);

/* C3Segment, by host and then oldest first; only those of @host unless that is NULL.
 * A missing folder is an empty log. */
GArray *c3_segments_list (const char *folder, const char *host, GError **error);
