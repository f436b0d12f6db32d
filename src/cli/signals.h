/* Sets of signals as values. */
#pragma once

#include <signal.h>

/* @numbers ends with 0. */
static inline sigset_t
c3_signal_set (const int *numbers)
{
  sigset_t set;
  sigemptyset (&set);
  for (; *numbers != 0; numbers++)
    sigaddset (&set, *numbers);
  return set;
}

#define C3_SIGNAL_SET(...) c3_signal_set ((const int[]){ __VA_ARGS__, 0 })
