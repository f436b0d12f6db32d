/* The Landlock ruleset, which every back end applies. It only adds rights below a folder, so it cannot
 * protect one file in a writable project. */
#pragma once

#include "sandbox/plan/plan.h"

/* The first ABI that can do each. */
enum
{
  C3_ABI_RENAME = 2, /* Before it, every move to another folder is refused. */
  C3_ABI_TRUNCATE = 3,
  C3_ABI_TCP = 4,
  C3_ABI_DEVICE_CONTROL = 5,
  C3_ABI_SCOPES = 6, /* Signals and abstract sockets. */
  C3_ABI_SOCKET_PATHS = 9,
};

/* What a ruleset confines, as far as the plan's ABI can. */
typedef enum
{
  C3_CONFINE_WRITES = 1 << 0,
  C3_CONFINE_READS = 1 << 1,   /* To what is readable, less what is hidden outside the writable places. */
  C3_CONFINE_SOCKETS = 1 << 2, /* To the plan's, and to those made under this ruleset. */
  C3_CONFINE_SIGNALS = 1 << 3, /* To the processes under this ruleset. */
  C3_CONFINE_TCP = 1 << 4,     /* To the proxy's port, unless the network is open. */
} C3RulesetParts;

/* 0 where the kernel has no Landlock, or has it switched off. */
int c3_landlock_abi (void);
/* Fails with what to do about it when that is 0. */
gboolean c3_landlock_require (GError **error);

/* Returns a ruleset, or -1. The plan's ABI must be able to confine one of @parts. */
C3Fd c3_ruleset_new (const C3Plan *plan, C3RulesetParts parts, guint16 proxy_port, GError **error);
/* A ruleset that lets only the files below @folder be read, or -1. */
C3Fd c3_ruleset_new_for_reading (const char *folder);
/* A ruleset that lets only what is below @folder be changed, or -1. */
C3Fd c3_ruleset_new_for_writing (const char *folder);
/* Makes one more folder writable in a ruleset of ABI @abi. */
gboolean c3_ruleset_add_folder (int ruleset, int abi, const char *folder, gboolean has_devices,
                                GError **error);

/* For a back end's assess(): adds a gap for each of @parts that the plan's ABI lacks. */
void c3_ruleset_add_gaps (C3Plan *plan, C3RulesetParts parts);
