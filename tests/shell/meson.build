suites += {'shell': {'sources': files('shell-test.cpp', 'git-test.cpp', 'limits-test.cpp', 'harness.c', 'outline.c'), 'dependencies': shell}}
