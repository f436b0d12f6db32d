suites += {'clients': {'sources': files('clients-test.cpp')}}
