#pragma once

#include <glib.h>

/* Gives the new file @to the extended attributes of @from, its access control list among them. Returns FALSE
 * with errno set. */
gboolean c3_xattrs_copy (int from, int to);
