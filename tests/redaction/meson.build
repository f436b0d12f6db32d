suites += {
  'redaction': {
    'sources': files('harness.c', 'known-test.cpp', 'presets-test.cpp', 'redactor-test.cpp'),
    'dependencies': secrets,
  },
}
