# Nearly all of its time is that of other programs, so the sanitized build leaves it out.
if not is_sanitized
  test('day', python, args: ['-B', files('quick.py'), c3.full_path()], timeout: 600, depends: programs)
endif
