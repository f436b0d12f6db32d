/* One `c3 secrets` command as data, so that a process outside a run can carry it out for one inside. */
#pragma once

#include <glib.h>

typedef enum
{
  C3_ORDER_SHOW,
  C3_ORDER_LIST,
  C3_ORDER_SCAN,
  C3_ORDER_SET,
  C3_ORDER_RUN,
  C3_N_ORDERS,
} C3OrderKind;

typedef struct
{
  C3OrderKind kind;
  GStrv paths; /* Absolute. Only a scan may have none, and only a list, a scan or a run several. */
  GStrv words; /* The key and its value, or the command to run. */
  char *cwd;   /* Where that command starts. */
  gboolean json;
} C3Order;

void c3_order_clear (C3Order *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Order, c3_order_clear)

GBytes *c3_order_pack (const C3Order *self);
/* Whoever wrote @bytes. FALSE unless they make a whole order. */
gboolean c3_order_unpack (C3Order *self, GBytes *bytes);
