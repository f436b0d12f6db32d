/* The seccomp filters. libseccomp compiles them when c3 is built (compile-filters.c), so c3 neither links it
 * nor waits for it. */
#pragma once

#include <glib.h>
#include <linux/filter.h>

extern const struct sock_fprog c3_filter_known_calls;
extern const struct sock_fprog c3_filter_files;
extern const struct sock_fprog c3_filter_files_and_sockets;

/* Confines the calling thread, which has no_new_privs. Returns the listener, or -1 with errno set.
 * Async-signal-safe. */
int c3_filter_install (gboolean traps_sockets);
