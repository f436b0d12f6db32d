mcp_dependencies = [gate, shell, sandbox]
mcp = declare_dependency(
  link_with: static_library(
    'mcp',
    files(
      'call.c',
      'capture.c',
      'ignored.c',
      'job-read.c',
      'job-write.c',
      'job.c',
      'label.c',
      'protocol.c',
      'queue.c',
      'runtime-process.c',
      'runtime.c',
      'server.c',
      'spec.c',
      'tool-fetch.c',
      'tool-files.c',
      'tool-read.c',
      'tool-search.c',
      'tool-shell.c',
      'tool-state.c',
      'tool-write.c',
      'tool.c',
      'watch.c',
    ),
    dependencies: mcp_dependencies,
  ),
  dependencies: mcp_dependencies,
)
cli_sources += files('../cli/mcp-job.c', '../cli/mcp-reset.c')
