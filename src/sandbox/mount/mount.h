/* The parts of the bubblewrap back end. */
#pragma once

#include "sandbox/launch/confinement.h"
#include "sandbox/launch/reaper.h"

extern const C3Backend c3_mount_backend;

/* As in `c3 run --inside FD`, which bubblewrap starts. It grants nothing that its caller does not have. */
#define C3_INSIDE_OPTION "--inside"

/* arguments.c */

/* bubblewrap's options for @plan, and the words that start c3's own @program under them. @copies has a
 * descriptor for each hidden place: that of its masked copy, or -1. @fds gets each further C3Fd that they
 * name. */
GPtrArray *c3_mount_list_arguments (const C3Plan *plan, const char *program, const int *copies, GArray *fds,
                                    GError **error);

#define C3_ADD(options, ...) c3_mount_add_words (options, (const char *const[]){ __VA_ARGS__, NULL })
void c3_mount_add_words (GPtrArray *options, const char *const *words);
/* Whether the mount of another of @places brings @place with it. */
gboolean c3_mount_is_within_another (const GArray *places, const C3Place *place);

/* inside.c: handing the reaper's orders across the exec. */

/* Returns a descriptor of them, or -1. */
C3Fd c3_mount_write_orders (const C3Reaper *reaper, const C3Confinement *confinement, const C3Plan *plan,
                            GVariant *git_places, GError **error);
/* Becomes the reaper. Returns only on failure. */
void c3_mount_follow_orders (int orders, GError **error);
