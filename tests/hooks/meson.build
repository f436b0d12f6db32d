suites += {
  'hooks': {'sources': files('calls-test.cpp', 'harness.c', 'json-doc-test.cpp', 'setup-test.cpp')},
  'clients': {'sources': files('../clients/clients-test.cpp')},
}
