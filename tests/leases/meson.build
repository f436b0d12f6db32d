suites += {'leases': {'sources': files('locks-test.cpp', 'stress-test.cpp')}}
