suites += {'audit': {'sources': files('audit-test.cpp', 'harness.c'), 'dependencies': audit}}
