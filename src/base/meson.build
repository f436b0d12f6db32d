base = declare_dependency(
  link_with: static_library(
    'base',
    files(
      'clock.c',
      'error.c',
      'file.c',
      'json-doc.c',
      'json-scan.c',
      'json-writer.c',
      'json.c',
      'lock.c',
      'path.c',
      'program.c',
      'text.c',
      'walk.c',
    ),
    include_directories: includes,
    dependencies: [glib, json_glib],
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: includes,
  dependencies: [glib, json_glib],
)
