suites += {'images': {'sources': files('layout-test.cpp', 'run-test.cpp')}}
