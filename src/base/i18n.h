/* _() and N_() in c3's own text domain. */
#pragma once

#include "build-config.h"

#include <glib/gi18n-lib.h>
