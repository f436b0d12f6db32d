suites += {'git': {'sources': files('git-test.cpp', 'harness.c'), 'dependencies': git}}
