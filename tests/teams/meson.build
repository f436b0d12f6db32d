suites += {'teams': {'sources': files('extends-test.cpp', 'import-test.cpp', 'runs-test.cpp', 'seeded-test.cpp')}}
