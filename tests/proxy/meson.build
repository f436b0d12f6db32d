suites += {'proxy': {'sources': files('bound-test.cpp')}}
