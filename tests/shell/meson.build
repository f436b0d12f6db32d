suites += {'shell': {'sources': files('shell-test.cpp', 'limits-test.cpp', 'harness.c', 'outline.c'), 'dependencies': shell}}
