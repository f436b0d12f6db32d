suites += {'no-sandbox': {'sources': files('no-sandbox-test.cpp')}}

# The tests of the remaining suites that use `c3 run`, `c3 plan` or `c3 mcp`.
need_sandbox = [
  'Commands.ADeletedWorkingDirectoryIsNotTakenForTheTopFolder',
  'Commands.ALostStreamEndsTheCommand',
  'Commands.ASlipSuggestsTheRightWord',
  'Data/EachClient.ItsProgramGetsItsProfile/*',
  'Gate.ARunIsOneHolder',
  'Setup.InitTurnsMaskingOnOnlyWhenToldTo',
  'WatchARun.*',
]
test_arguments += '--gtest_filter=-' + ':'.join(need_sandbox)
