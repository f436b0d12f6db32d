undo = declare_dependency(
  link_with: static_library(
    'undo',
    files(
      'committed.c',
      'journal.c',
      'record.c',
      'restore.c',
      'scope.c',
      'session.c',
      'state.c',
      'store.c',
    ),
    undo_lists,
    dependencies: policy,
  ),
  dependencies: policy,
)
