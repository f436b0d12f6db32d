suites += {
  'hooks': {
    'sources': files(
      'calls-test.cpp',
      'content-test.cpp',
      'harness.c',
      'json-doc-test.cpp',
      'never-laxer-test.cpp',
      'redaction-test.cpp',
      'setup-test.cpp',
      'tables-test.cpp',
    ),
  },
}
