undo = declare_dependency(
  link_with: static_library(
    'undo',
    files(
      'committed.c',
      'history.c',
      'journal.c',
      'record.c',
      'restore.c',
      'session.c',
      'state.c',
      'store.c',
    ),
    dependencies: policy,
  ),
  dependencies: policy,
)
