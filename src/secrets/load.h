/* Reading secret files from the disk. A process that does so leaves no core dump from then on. */
#pragma once

#include "policy/policy.h"
#include "secrets/document.h"

/* Never blocks on a pipe. Errors name the file. */
GString *c3_secret_file_read (const char *file, gsize limit, GError **error);

/* The open template beside the dotenv file @file, such as ".env.example", or NULL. */
C3Document *c3_template_load (C3Policy *policy, const char *file, gboolean must_be_tracked);

/* @text is the content of the resolved path @file, and @format no preset. Errors name the file. */
C3Document *c3_document_from_text (C3Policy *policy, const GString *text, const char *file, C3MaskKind format,
                                   GError **error);
/* The same, from the disk. It does not ask whether the policy allows that. */
C3Document *c3_document_load (C3Policy *policy, const char *file, C3MaskKind format, GError **error);
/* See c3_document_parse_after(). */
C3Document *c3_document_load_after (C3Policy *policy, GHashTable *variables, const char *file,
                                    C3MaskKind format, GError **error);
