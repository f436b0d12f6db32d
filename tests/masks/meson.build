suites += {'masks': {'sources': files('copies-test.cpp', 'errands-test.cpp')}}
