gate_dependencies = [
  policy,
  audit,
]
gate = declare_dependency(
  link_with: static_library(
    'gate',
    files(
      'gate.c',
      'recording.c',
    ),
    dependencies: gate_dependencies,
  ),
  dependencies: gate_dependencies,
)
