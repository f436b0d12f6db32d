/* The back end that has Landlock alone. It confines writes, and hides what lies outside the writable places.
 */
#pragma once

#include "sandbox/launch/backend.h"

extern const C3Backend c3_landlock_backend;
