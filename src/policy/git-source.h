/* Git's files as far as the policy leaves them open. What c3 made of a protected one would tell about it. */
#pragma once

#include "git/source.h"
#include "policy/policy.h"

/* Valid as long as @policy. */
C3GitSource c3_policy_get_git_source (C3Policy *policy);
