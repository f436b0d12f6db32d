suites += {'shell': {'sources': files('shell-test.cpp', 'harness.c', 'outline.c'), 'dependencies': shell}}
