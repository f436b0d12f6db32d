suites += {'base': {'sources': files('base-test.cpp', 'harness.c')}}
