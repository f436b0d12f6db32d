/* Standing between a shell and its job so that neither notices. */
#pragma once

#include "sandbox/run.h"

#include <termios.h>

typedef struct
{
  sigset_t original_mask; /* For the command. */
  C3Fd signals;
  C3Fd terminal;        /* -1 unless c3 started in its foreground. */
  struct termios modes; /* Of @terminal, at the start. */
} C3Foreground;

/* From here on, signals wait for c3_foreground_supervise(). Call it before any thread starts. */
gboolean c3_foreground_begin (C3Foreground *self, GError **error);
/* Passes signals on, and stops while the command is stopped, until the run ends. */
C3RunEvent c3_foreground_supervise (const C3Foreground *self, C3Run *run);
/* These two are for after the run. */
gboolean c3_foreground_has_person (const C3Foreground *self);
/* The line that is typed after the question is shown. NULL after a signal, or if none comes in a minute. */
char *c3_foreground_ask (const C3Foreground *self, const char *question);
void c3_foreground_clear (C3Foreground *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Foreground, c3_foreground_clear)

/* A shell tells death by a signal from an exit status, and ends a loop on Ctrl-C only for the first. */
void c3_die_by_signal (int number);
