/* A trapped call's arguments, copied out of the caller once. Nothing reads the caller's memory after this. */
#pragma once

#include "sandbox/broker/trap/calls.h"
#include "sandbox/broker/trap/trap.h"

#include <limits.h>
#include <time.h>

#define C3_XATTR_MAX_SIZE 65536

typedef struct
{
  int dir;
  gboolean is_open_file; /* No path was given: @dir itself is meant, and may not be O_PATH. */
  char path[PATH_MAX];
} C3Operand;

typedef struct
{
  C3Action action;
  C3Operand file;
  C3Operand new_file;
  int flags;
  int xattr_flags;
  mode_t mode;
  gint64 number;
  uid_t user;
  gid_t group;
  struct timespec times[2];
  char text[PATH_MAX];
  gsize size;
  _Alignas(8) guint8 bytes[C3_XATTR_MAX_SIZE]; /* An attribute's value, or a socket address. */
} C3Arguments;

/* Returns 0, or the error that the kernel gives such arguments before it looks at any file. */
int c3_decode (C3Arguments *self, const C3Trap *trap);
