/* The narrowest grant that would mend a refusal. */
#pragma once

#include "sandbox/plan/plan.h"

/* For a change outside the writable places. @type is what is at @path, or was to be made there. It is
 * C3_FILE_MISSING for a new file whose maker would as well take an empty one that exists. */
C3Remedy c3_remedy_for_place (const C3Plan *plan, C3Op op, const char *path, C3FileType type);
/* The same for a new folder that only its owner may enter, as mkdtemp() makes them. */
C3Remedy c3_remedy_for_private_folder (const C3Plan *plan, const char *path);
/* For a change that a rule asks about, outside the writable places, where a yes would not let it through.
 * The refusal keeps the question's rule. */
C3Decision *c3_decision_new_unanswerable (const C3Plan *plan, const C3Decision *question);
/* The kit that is meant for what a program was refused, whether or not the run has it. Or NULL. */
const C3Kit *c3_remedy_find_kit (const C3Plan *plan, const C3Decision *decision);
/* No hint opens such a file. */
gboolean c3_decision_is_of_private_key (const C3Decision *decision, const C3Plan *plan);

/* The outermost folder on the way to the resolved @path that mkdtemp() seems to have made, or NULL. */
char *c3_plan_find_random_folder (const C3Plan *plan, const char *path);
/* Whether the name of @path will be another next time. */
gboolean c3_name_is_random (const char *path);
/* Whether the resolved @folder holds the files of many programs, as home and ~/.config do. */
gboolean c3_plan_is_shared_folder (const C3Plan *plan, const char *folder);
