/* The targets, by the file that has them, and what they share. Each is a C3FuzzTarget's function. */
#pragma once

#include "policy/policy.h"

typedef int C3FuzzFunc (const char *text, size_t length, const char *home);

C3FuzzFunc c3_fuzz_json, c3_fuzz_settings, c3_fuzz_toml;                      /* syntax.c */
C3FuzzFunc c3_fuzz_glob, c3_fuzz_config, c3_fuzz_import;                      /* rules.c */
C3FuzzFunc c3_fuzz_payload, c3_fuzz_patch, c3_fuzz_shell, c3_fuzz_supervisor; /* calls.c */
C3FuzzFunc c3_fuzz_index, c3_fuzz_git_config, c3_fuzz_repository;             /* git.c */
C3FuzzFunc c3_fuzz_document, c3_fuzz_preset, c3_fuzz_redactor;                /* secrets.c */
C3FuzzFunc c3_fuzz_leases, c3_fuzz_records;                                   /* records.c */
C3FuzzFunc c3_fuzz_image;                                                     /* image.c */
C3FuzzFunc c3_fuzz_proxy, c3_fuzz_exchange, c3_fuzz_decoder;                  /* proxy.c */

/* An input spells it as the one byte C3_FUZZ_TOKEN_MARK, which no mutation can cut in two. */
#define C3_FUZZ_TOKEN "sk-C3DUMMYq7Zx2Lw9Rb4Tn8Kd1Vy6Hs3Jf"
#define C3_FUZZ_TOKEN_MARK "\002"

/* Which of @count kinds the first character of @text picks, counting from "0". */
guint c3_fuzz_pick (const char *text, guint count);
/* What follows that character. */
GString *c3_fuzz_rest (const char *text, size_t length);
/* Returns the path of the file @name below @folder. */
char *c3_fuzz_write (const char *folder, const char *name, const char *text, size_t length);
C3Policy *c3_fuzz_open_policy (const char *home);
