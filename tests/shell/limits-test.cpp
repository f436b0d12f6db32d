// Each command passes one of c3's limits, and then names a protected file or a harmless one.
#include "shell/fixture.hpp"

#include <random>
#include <sys/stat.h>

namespace
{

// @text once for each number from 1 to @count, which takes the place of each '#'.
std::string
numbered (const std::string &text, int count)
{
  std::string all;
  for (int i = 1; i <= count; i++)
    for (const char c : text)
      all += c == '#' ? std::to_string (i) : std::string (1, c);
  return all;
}

std::string
python (const std::string &code)
{
  return "python3 <<'E'\n" + code + "\nE";
}

class Limits : public Shell
{
protected:
  void expect_each (const std::vector<Case> &cases) const
  {
    for (const Case &each : cases)
      {
        const std::string judgement = judge (each.command);
        const size_t length = each.command.size ();
        EXPECT_EQ (lines_of (judgement).front (), each.verdict)
            << each.command.substr (0, 80) << " ... "
            << each.command.substr (length - std::min<size_t> (length, 120)) << "\n"
            << judgement.substr (0, 300);
      }
  }
};

TEST_F (Limits, EveryValueOfEveryBranchIsJudged)
{
  const std::string flags = numbered ("if [ -n \"$A#\" ]; then v#=-#; else v#=; fi\n", 20);
  for (const int count : { 8, 9, 40, 200 })
    {
      const std::string arms = "case $X in " + numbered ("#) f=a#;; ", count);
      const std::string folders = "case $X in " + numbered ("#) cd /none/#;; ", count);
      expect_each ({
          { "deny", arms + "x) f=.env;; esac; cat $f" },
          { "deny", arms + "x) f=.env;; esac; g=$f; h() { cat \"$1\"; }; h $g" },
          { "deny", arms + "x) f=secrets;; esac; cat \"$(echo $f)/prod.key\"" },
          { "deny", arms + "x) f=.env;; esac; echo $f | xargs cat" },
          { "deny", arms + "x) export f=.env;; esac; python3 -c 'open(os.environ[\"f\"])'" },
          { "deny", arms + "x) ls() { cat .env; };; esac; ls" },
          { "deny", arms + "x) shopt -s dotglob;; esac; cat services/api/*" },
          { "deny", arms + "x) set -- .env;; esac; cat \"$@\"" },
          { "deny", "for i in 1; do " + arms + "x) f=.env; break;; esac; done; cat $f" },
          { "deny", folders + "x) cd secrets;; esac; cat prod.key" },
          { "allow", arms + "x) f=.env;; esac; f=README.md; cat $f" },
          { "allow", folders + "x) cd src;; esac; cat prod.key" },
      });
    }
  expect_each ({
      { "deny", "[ $D ] && d=secrets || d=src; " + flags + "[ $F ] && f=prod.key || f=a; cat "
                    + numbered ("$v# ", 20) + "$d/$f" },
      { "deny", "i=; [ $I ] && i=-i; " + flags + "[ $F ] && f=migrations/001.sql; sed "
                    + numbered ("$v# ", 20) + "$i s/a/b/ $f" },
      { "deny", numbered ("[ $A# ] && o=\"$o a#\"\n", 30) + "[ $B ] && o=\"$o .env\"\n"
                    + numbered ("[ $C# ] && o=\"$o c#\"\n", 30) + "cat $o" },
      { "deny", numbered ("[ $A# ] && a+=(a#)\n", 30) + "[ $B ] && a+=(.env); cat \"${a[@]}\"" },
      { "ask", "case $X in x) f=.env;; " + numbered ("#) f=a#;; ", 300) + "esac; cat $f" },
      { "deny", "c=ls; [ $C ] && c=cat; " + numbered ("[ $A# ] && c=\"$c -#\"\n", 30) + "$c .env" },
      { "ask", "f=; " + numbered ("[ $A# ] && f=${f}#\n", 30) + "cat $f" },
      { "ask", "case $X in " + numbered ("#) f=a#;; ", 100) + "esac; case $Y in "
                   + numbered ("#) g=a#;; ", 100) + "esac; cat $f/$g" },
      { "ask", numbered ("cd part#; ", 12) + "touch a" },
      { "ask", "cd " + repeat ("x/", 2100) + "; cd " + repeat ("../", 2100) + "; cat secrets/prod.key" },
      { "ask", flags + "cat " + numbered ("$v#", 20) },
  });
}

// --gtest_random_seed picks other scripts.
TEST_F (Limits, MergedStatesTouchAllThatAnyOneWayThroughDoes)
{
  std::mt19937 chance (GTEST_FLAG_GET (random_seed));
  const Words steps = { "a=a#",
                        "b=b#",
                        "a=$b",
                        "c=$a",
                        "unset c",
                        "cd \"$HOME/app/src\"",
                        "cd \"$HOME/app\"",
                        "set -- s#",
                        "f() { cat f#$a; }",
                        "f",
                        "cat $a.$b",
                        "cat ${c:-c#}",
                        "echo $b | xargs cat",
                        "cat x$1" };
  for (int i = 0; i < 30; i++)
    {
      std::string open = "a=a b=b c=c; set -- s\n";
      Words ways (8, open);
      for (int line = 0; line < 30; line++)
        {
          std::string step = steps[chance () % steps.size ()];
          if (const size_t at = step.find ('#'); at != std::string::npos)
            step.replace (at, 1, std::to_string (line));
          open += "if poll; then " + step + "; fi\n";
          for (std::string &way : ways)
            way += chance () % 2 != 0 ? step + "\n" : "";
        }
      const std::string all = judge (open) + "\n";
      ASSERT_EQ (lines_of (all).front (), "allow") << open;
      for (const std::string &way : ways)
        for (const std::string &access : lines_of (judge (way)))
          ASSERT_TRUE (contains (all, access + "\n")) << open;
    }
}

TEST_F (Limits, ALongScriptWithManyBranchesPasses)
{
  const std::string flags = numbered ("if [ -n \"$A#\" ]; then v#=--a#; else v#=; fi\n", 100);
  expect_each ({
      { "allow",
        flags + "make " + numbered ("$v# ", 100) + "; echo \"" + numbered ("$v#", 100) + "\"; cat $Y" },
      { "allow", numbered ("if test -f a#; then f#=a#; n=#; else f#=b#; fi; cat $f# > out#\n", 1000)
                     + "echo $n; cat $Y" },
      { "allow",
        "o=; " + numbered ("if [ $A# ]; then o=\"$o --a#\"; else o=\"$o --b#\"; fi\n", 200) + "make $o" },
      { "allow", numbered ("[ $A# ] && a+=(--a#)\n", 200) + "make \"${a[@]}\"" },
      { "allow", numbered ("[ $A# ] && a+=(a#)\n", 300) + "cat \"${a[@]}\"" },
      { "allow", numbered ("[ -d /opt/# ] && export PATH=$PATH:/opt/#\n", 100) + "make $Y" },
      { "allow", numbered ("cd part# && make all && cd ..\n", 40) + "cat README.md" },
      { "allow", numbered ("if [ -d d# ]; then cd d#; make all; cd ..; fi\n", 100) },
  });
}

TEST_F (Limits, LoopsAndRecursionGoOnWhileTheyBringNewValues)
{
  const std::string walk =
      "w() { for f in \"$1\"/*; do if [ -d \"$f\" ]; then w \"$f\"; else cat \"$f\"; fi; done; }; w ";
  symlink ("docs/a/b/c/d/e/f/link", project + "/.env");
  expect_each ({
      { "deny", "set -- a b c .env; while [ $# -gt 0 ]; do cat $1; shift; done" },
      { "deny", "a=x b=y c=z d=.env; while poll; do cat $a; a=$b b=$c c=$d; done" },
      { "deny", "cd services/api; while poll; do cat secrets/prod.key; cd ..; done" },
      { "ask", "set -- " + numbered ("a# ", 70) + ".env; while [ \"$1\" != '' ]; do cat $1; shift; done" },
      { "deny", "f() { [ $# = 0 ] && return; cat $1; shift; f \"$@\"; }; f a b c d e .env" },
      { "deny", walk + "docs" },
      { "allow", walk + "src; w build" },
      { "allow", "while [ $# -gt 0 ]; do a=\"$a $1\"; b+=(\"$1\"); shift; done; make $a \"${b[@]}\"" },
      { "allow", "f=out; while [ -e $f ]; do f=$f.bak; done; cp README.md $f" },
      { "allow", "i=0; while true; do i=$((i+1)); s=\"$s.\"; poll && break; done; touch out$i" },
      { "deny", "set -o pipefail; for i in 1; do false | true || cat .env; done" },
      { "deny", "bash -eo pipefail -c 'for i in 1; do make | true || cat .env; done'" },
      { "allow", "set -euo pipefail; for f in .env README.md; do echo $f | grep -q env || cat $f; done" },
  });
}

TEST_F (Limits, AValuePastALimitAsksOnlyWhereItNamesFilesOrCode)
{
  const std::string value = "v=" + repeat ("x", 600) + "/.env; ";
  symlink ("build/n1500", "../.env");
  symlink ("build/n4500", "../.env");
  expect_each ({
      { "ask", value + "cat ${v##*/}" },
      { "ask", value + "w=${v##*/}; true; cat $(echo $w | tr a-z a-z)" },
      { "ask", value + "echo ${v##*/} > list; xargs cat < list" },
      { "allow", value + "w=${v##*/}; echo $w; cat $Y" },
      { "ask", "v=xx.env; cat ${v##+(x)}" },
      { "ask", "v=.ENV; cat ${v@L}" },
      { "deny", "v=Secrets; cat ${v,}/prod.key" },
      { "deny", "cat build/n{1..2000}" },
      { "ask", "cat build/n{2000..9000}" },
      { "allow", "for i in {1..9000}; do echo $i; done" },
      { "allow", "touch out{1..2000}" },
      { "ask", "tool .en" + repeat ("*", 5000) },
      { "ask", "echo " + repeat ("x", 5000) + ".env | sed 's/x*//' | xargs cat" },
      { "deny", "find . -name .env -printf '" + repeat (" ", 5000) + "%p' | xargs cat" },
      { "deny", "cat +(.env)" },
      { "deny", "[[ b == +(a) ]] || cat .env" },
      { "deny", "case b in +(a)) ;; *) cat .env;; esac" },
      { "deny", "rg -uu KEY -g '{" + numbered ("a#,", 1100) + ".env}'" },
      { "deny", "rm --r migrations" },
      { "deny", "curl file://$PWD/secrets/%zz/../prod.key" },
      { "deny", "tool " + repeat ("./", 2100) + ".env" },
      { "allow", "tool " + repeat ("x", 4090) + " " + repeat ("y/", 5000) },
  });
}

TEST_F (Limits, AFileTooLargeToReadAsksIfItHoldsNamesOrCode)
{
  const std::string filler = repeat ("\n", (1 << 20) + 1);
  write ("list", filler + ".env\n");
  write ("big.diff", filler + "--- a/migrations/001.sql\n+++ b/migrations/001.sql\n");
  write ("list0", std::string ("README.md\0.env\0", 15));
  write ("plain.diff", "Index: migrations/001.sql\n1c1\n< a\n---\n> b\n");
  write ("migrations/wide", "begin" + repeat ("-", 20000) + "end");
  write ("migrations/wider", "start" + repeat ("-", 50000) + "stop");
  for (const char *command :
       { "xargs cat < list", "cat $(cat list)", "while read f; do cat $f; done < list",
         "tar cf out.tar -T list", "rsync --files-from list . build", "git add --pathspec-from-file list",
         "git apply big.diff", "patch -p1 < big.diff", "apply_patch < big.diff", "sh < list",
         "python3 < list", "sqlite3 db < list", "ed a < list" })
    EXPECT_EQ (verdict (command), "ask") << command;
  expect_each ({
      { "allow", "grep x list | sort | head; wc -l < list; v=$(cat list); echo \"$v\"; cat $Y" },
      { "deny", "xargs -0 cat < list0" },
      { "deny", "cat $(echo UkVBRE1FLm1kAC5lbnY= | base64 -d | xargs -0)" },
      { "deny", "patch -p0 < plain.diff" },
      { "deny", "grep -rl 'begin.*end' migrations | xargs sed -i s/a/b/" },
      { "deny", "grep -rl 'start.*stop' migrations | xargs sed -i s/a/b/" },
  });
}

TEST_F (Limits, ALookupThatFailsAsksIfTheCommandsOwnMaySucceed)
{
  const Outcome made = run ({ "bash", "-ec", R"(n=$(printf %0200d 0); p=$(printf "$n/%.0s" {1..15})
    mkdir -p deep/$p; ln -s deep/$p near; cd near; mkdir -p $p; ln -s $p far; ln -s "$0/.env" far/link)",
                              project });
  ASSERT_EQ (made.status, 0) << made.err;
  symlink ("loop", "loop");
  expect_each ({ { "ask", "tool near/far/link" }, { "ask", "tool near/far/*" }, { "allow", "tool loop" } });
  EXPECT_EQ (run ({ "rm", "-r", "deep" }).status, 0);
}

TEST_F (Limits, AFolderThatItsOwnerCouldOpenIsNotTakenForEmpty)
{
  // Nothing is closed to root while it has these.
  const Words wrapper =
      geteuid () == 0 ? Words{ "setpriv", "--bounding-set=-dac_override,-dac_read_search" } : Words{ "env" };
  const auto check = [&] (const std::string &command) {
    Words words = wrapper;
    words.insert (words.end (), { build_path ("c3"), "access", "check", "--command",
                                  "chmod 700 build/closed; " + command });
    return run (words).status;
  };
  write ("build/closed/.env");
  ASSERT_EQ (chmod (path ("build/closed").c_str (), 0), 0);
  for (const char *command :
       { "tool build/closed/.*", "tool build/closed/.env", "find build -type f | xargs cat",
         "python3 -c 'for r, d, f in os.walk(\"build\"): open(r + f[0])'" })
    EXPECT_EQ (check (command), 3) << command;
  EXPECT_EQ (check ("cat README.md; ls build/closed; find build"), 0);
  ASSERT_EQ (chmod (path ("build/closed").c_str (), 0700), 0);
}

TEST_F (Limits, TextThatIsOnlyGuessedToBeACommandIsFollowedPastAFault)
{
  expect_each ({ { "deny", "tmux new 'repeat 2 (ls); cat .env'" },
                 { "deny", "ssh host 'for i (a) ls; c3 hook uninstall claude'" },
                 { "deny", python ("os.system('echo ${(U)a}; if true; then cat .env; fi')") },
                 { "allow", "tmux send-keys \"it's done\" Enter" } });
}

TEST_F (Limits, ARealCharacterIsNeverTakenForAnUnknownOne)
{
  EXPECT_EQ (judge ("echo y > notes….txt; rm …"), "allow\nallow create notes….txt\nallow delete …");
  for (const std::string &command : Words{ "echo y > a\001b", "echo y > $'a\\x01b'",
                                           "touch $(printf 'a\\001b')", python ("open('a\\x01b', 'w')") })
    EXPECT_EQ (judge (command), "allow\nallow create a\001b") << command;
  EXPECT_EQ (judge ("echo y > a${X}b"), "allow");
  EXPECT_EQ (judge ("cat $X/.env"), "deny\ndeny read /…/.env");

  write ("a…");
  write ("src/\001/open");
  symlink ("docs/\001", "../.env");
  symlink ("build/a\nb", "../.env");
  EXPECT_TRUE (contains (judge ("rm src/*/open"), "allow delete src/\001/open"));
  expect_each ({
      { "deny", "[ -f a$X ] || cat .env" },
      { "deny", "cd docs; cat *" },
      { "deny", "cat \001/../secrets/prod.key" },
      { "deny", "cat src/\001/../../.en*" },
      { "deny", "cat {.env,\002}" },
      { "deny", python ("for n in os.listdir('docs'): open('docs/' + n)") },
      { "ask", "find build -type l -print0 | xargs -0 cat" },
      { "allow", "find build -print0 | wc -c" },
  });
}

TEST_F (Limits, InlineCodePastALimitAsksOnlyWhereItNamesFilesOrCommands)
{
  const std::string names = "a = [" + numbered ("'a#', ", 300) + "'.env']\n";
  const std::string text = "s = '" + repeat (" ", 9000) + "' + 'cat .env'\n";
  write ("list", numbered ("a#\n", 9000) + ".env\n");
  expect_each ({
      { "ask", python (names + "open(a[n])") },
      { "ask", python (names + "open(os.path.join('.', a[n].strip()))") },
      { "ask", python (names + "subprocess.run(['cat', a[n]])") },
      { "ask", python (names + "open(file=a[n])") },
      { "allow", python (names + "print(a[n]); open(sys.stdin.readline())") },
      { "ask", python (names + "while a: open(a.pop(0))") },
      { "allow", python (names + "while a: print(a.pop(0))\nopen('out', 'w')") },
      { "ask", python (numbered ("if c#: f = 'a#'\n", 70) + "if c: f = '.env'\n"
                       + numbered ("if d#: f = 'b#'\n", 70) + "open(f)") },
      { "ask", python ("a = [" + numbered ("'a#', ", 20) + "'docs']\nb = [" + numbered ("'b#', ", 20)
                       + "'../.env']\nopen(a[i] + '/' + b[j])") },
      { "ask", python (text + "os.system(s)") },
      { "ask", python (text + "open(s.split()[1])") },
      { "ask", python ("open('" + repeat (" ", 9000) + ".env'.strip())") },
      { "allow", python (text + "open('out', 'w').write(s); open(sys.stdin.readline())") },
      { "ask",
        python ("open(os.path.normpath(os.path.join('" + repeat ("./", 2100) + "', 'secrets/prod.key')))") },
      { "ask", python ("open(os.path.join(" + repeat ("'.', ", 16) + "'a' if c else '.env'))") },
      { "ask", python ("a = ['x']\n" + repeat ("a = a + a\n", 17) + "a.append('.env')\nopen(a[-1])") },
      { "ask", python ("open(Path('" + repeat ("a/", 70) + "').parents[69] / 'secrets/prod.key')") },
      { "deny", python ("for f in subprocess.check_output(['cat', 'list']).splitlines(): open(f)") },
      { "deny", python ("open(" + numbered ("k#=1, ", 70) + "file='.env')") },
      { "deny", python ("f = print if c else open\nf('.env')") },
      { "deny", python ("a, b, c, d = 'w', 'x', 'y', '.env'\nwhile poll():\n open(a); a = b; b = c; c = d") },
      { "allow", python ("p = 'out'\nwhile os.path.exists(p): p += '.bak'\nopen(p, 'w')") },
      { "deny", python ("def f(a):\n if a: open(a[0]); f(a[1:])\nf(['a', 'b', 'c', '.env'])") },
      { "deny", python ("def f(p):\n open(p)\n if c: f('.env')\nf('a')") },
      { "allow",
        python ("def f(n, s):\n for k in n: f(k, s + ' '); f(k, s + '-')\nf(t, '')\nopen('out', 'w')") },
  });
}

} // namespace
