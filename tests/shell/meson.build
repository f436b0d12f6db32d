suites += {'shell': {'sources': files('shell-test.cpp', 'git-test.cpp', 'limits-test.cpp', 'losses-test.cpp', 'harness.c', 'outline.c'), 'dependencies': shell}}
