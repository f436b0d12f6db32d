suites += {
  'secrets': {
    'sources': files(
      'document-harness.c',
      'document-test.cpp',
      'readers-test.cpp',
    ),
    'dependencies': secrets,
  },
}
