/* Git's own files, and others as far as the policy leaves them open. What c3 made of a secret that is merely
 * named as an include or as ignore rules would tell about it. */
#pragma once

#include "git/source.h"
#include "policy/policy.h"

/* Valid as long as @policy. */
C3GitSource c3_policy_get_git_source (C3Policy *policy);
