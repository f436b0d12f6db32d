audit = declare_dependency(
  link_with: static_library(
    'audit',
    files(
      'journal.c',
      'lines.c',
      'log.c',
      'record.c',
      'segments.c',
    ),
    dependencies: policy,
  ),
  dependencies: policy,
)
