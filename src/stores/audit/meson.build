audit = declare_dependency(
  link_with: static_library(
    'audit',
    files(
      'access.c',
      'journal.c',
      'lines.c',
      'log.c',
      'query.c',
      'record.c',
      'segments.c',
      'verify.c',
    ),
    dependencies: policy,
  ),
  dependencies: policy,
)
