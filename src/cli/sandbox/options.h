/* The flags that `c3 plan` and `c3 run` share, and the plan that they make. */
#pragma once

#include "cli/cli.h"
#include "sandbox/image/image.h"
#include "sandbox/run.h"

typedef struct
{
  char *backend;
  char *image_reference;
  C3Image *image; /* Once there is a plan, which must not outlast it. */
  GStrv with;
  GStrv writable;
  GStrv allow_read;
  GStrv env;
  GStrv sockets;
  GStrv hosts;
  GStrv secrets;
  gboolean no_secrets;
  gboolean hides_home;
  C3Masking masking;
  gboolean is_errand; /* Its streams come from a run, so they grant nothing. */
  gboolean no_network;
  gboolean allow_unenforced;
  gboolean quiet;
  gint64 timeout_s; /* 0: none. */
  GStrv command;
  GPtrArray *passed_over; /* Why each better back end was not chosen. */
} C3RunOptions;

gboolean c3_run_options_parse (C3RunOptions *self, C3Cli *cli, GError **error);
/* With @explains, the plan is for showing. */
C3Plan *c3_run_options_plan (C3RunOptions *self, C3Cli *cli, gboolean explains, GError **error);
void c3_run_options_clear (C3RunOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3RunOptions, c3_run_options_clear)

int c3_exit_for_outcome (C3RunEvent outcome);
