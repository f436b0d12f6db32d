#include "redaction/harness.h"
#include "support/scratch.hpp"

#include <algorithm>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

namespace
{
using std::string;

class Known : public ScratchTest
{
protected:
  Words gather () const
  {
    Words lines = lines_of (take (c3_harness_gather (cwd.c_str (), home.c_str ())));
    std::sort (lines.begin (), lines.end ());
    return lines;
  }

  Words scan (std::vector<const char *> paths) const
  {
    paths.push_back (nullptr);
    return lines_of (take (c3_harness_scan (cwd.c_str (), home.c_str (), paths.data ())));
  }
};

const string private_key =
    "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\nC3DUMMY-one\n"
    "C3DUMMY-two\n-----END OPENSSH PRIVATE KEY-----\n";
}

TEST_F (Known, ComeFromTheProjectAndTheBuiltinsPlaces)
{
  write (".env", "A=C3DUMMY-a\nPORT=3000\n");
  write ("packages/web/.env.local", "B=C3DUMMY-b\n");
  symlink ("packages/api/.env", "../../.env");
  write ("~/.ssh/work/id_ed25519", private_key);
  write ("~/.config/google-chrome/Default/key", private_key);
  write ("~/.bash_history", "export TOKEN=C3DUMMY-history\n");
  write ("~/.aws/credentials", "[a]\naws_secret_access_key = C3DUMMY-aws\n");
  write ("~/.ssh/notes", "password=C3DUMMY-no-key\n");
  write ("~/.vault-token", "hvs.C3DUMMY7fQ2xL9\n");
  write ("~/.python_history", "something\n");
  write (".env.example", "C=C3DUMMY-open\n");
  write ("node_modules/a/.env", "D=C3DUMMY-dependency\n");
  write ("~/other/.env", "E=C3DUMMY-other-project\n");
  EXPECT_EQ (gather (), (Words{ ".env A=C3DUMMY-a", "packages/web/.env.local B=C3DUMMY-b",
                                "~/.aws/credentials a.aws_secret_access_key=C3DUMMY-aws",
                                "~/.ssh/work/id_ed25519 line 1=C3DUMMY-one\\nC3DUMMY-two",
                                "~/.vault-token line 1=hvs.C3DUMMY7fQ2xL9" }));
}

TEST_F (Known, HomeIsNotWalkedAsAProject)
{
  write ("~/.env", "A=C3DUMMY-a\n");
  write (".env", "B=C3DUMMY-b\n");
  cwd = home;
  EXPECT_EQ (gather (), Words{ ".env A=C3DUMMY-a" });
}

TEST_F (Known, OtherDeniedFilesAreGuessedAt)
{
  write (".c3/config.json", R"({"access": {"deny": ["private/**"],
    "mask": [{"glob": "app.env", "preset": "redact_secrets"}]}})");
  write ("private/prod.env", "A=C3DUMMY-a\n");
  write ("private/deep/token", "C3DUMMY-line\n");
  write ("private/notes.txt", "Dear diary,\nmy password: C3DUMMY-pw\n");
  write ("private/binary", string ("C3DUMMY-binary\0", 15));
  write ("private/huge", "password=C3DUMMY-huge\n" + string (1 << 20, '\n'));
  write ("app.env", "TITLE=shown-in-the-copy\nTOKEN=C3DUMMY-token\n");
  EXPECT_EQ (gather (), (Words{ "app.env line 2=C3DUMMY-token", "private/deep/token line 1=C3DUMMY-line",
                                "private/notes.txt line 2=C3DUMMY-pw", "private/prod.env A=C3DUMMY-a" }));
}

TEST_F (Known, TierZeroIsNeverRead)
{
  write ("~/.local/share/keyrings/login.env", "A=C3DUMMY-a\n");
  symlink (".env", path ("~/.local/share/keyrings/login.env"));
  EXPECT_EQ (gather (), Words{});
}

TEST_F (Known, CommonplaceValuesAreLeftOut)
{
  write (".env",
         "DB_PASSWORD=postgres\nA=Password\nB=sk-c3mask0123\nDB_NAME=shop_development\nDB_USER=x7Kq2mPz9\n"
         "SECRET=lowercaseonly\n");
  EXPECT_EQ (gather (), (Words{ ".env DB_USER=x7Kq2mPz9", ".env SECRET=lowercaseonly" }));
}

TEST_F (Known, InAUrlOnlyTheUserIsAName)
{
  write (
      ".env",
      "URL=mysql://bookstore:C3DUMMY-a@h\nDB=mysql://me:lowercaseonly@h\nQUEUE=redis://nameaspassword@h\n");
  EXPECT_EQ (gather (), (Words{ ".env DB=lowercaseonly", ".env DB=mysql://me:lowercaseonly@h",
                                ".env QUEUE=nameaspassword", ".env QUEUE=redis://nameaspassword@h",
                                ".env URL=C3DUMMY-a", ".env URL=mysql://bookstore:C3DUMMY-a@h" }));
}

TEST_F (Known, WhatCannotBeReadIsAProblemAndAPipeIsNotOpened)
{
  write (".env.a", string ("A=C3DUMMY\0", 10));
  write (".env.b", "B=C3DUMMY-b\n");
  ASSERT_EQ (mkfifo (path (".env").c_str (), 0600), 0);
  ASSERT_EQ (mkfifo (path ("pipe").c_str (), 0600), 0);
  const int watcher = inotify_init1 (IN_NONBLOCK);
  for (const char *pipe : { ".env", "pipe" })
    ASSERT_GE (inotify_add_watch (watcher, path (pipe).c_str (), IN_OPEN), 0);

  const Words lines = gather ();
  EXPECT_EQ (scan ({ "." }), Words{});
  EXPECT_EQ (scan ({ "pipe" }), Words{ "problem: " + path ("pipe") + " is not a regular file" });
  char event[256];
  EXPECT_EQ (::read (watcher, event, sizeof event), -1);
  close (watcher);
  ASSERT_EQ (lines.size (), 3U);
  EXPECT_EQ (lines[0], ".env.b B=C3DUMMY-b");
  EXPECT_TRUE (contains (lines[1], "problem: .env.a: "));
  EXPECT_EQ (lines[2], "problem: " + path (".env") + " is not a regular file");
}

TEST_F (Known, AScanNamesEachSecretOncePerFile)
{
  write (".env", "A=C3DUMMY-same\nB=C3DUMMY-key\n");
  write (".env.local", "C=C3DUMMY-same\n");
  write (".gitignore", "dist\n");
  write ("dist/app.js", "\nQzNEVU1NWS1rZXk=\nC3DUMMY-same C3DUMMY-key\n");
  write ("core", string (70000, '\n') + string (61068, '\0') + "C3DUMMY-key");
  write (".git/config", "# C3DUMMY-key\n");
  write (".git/objects/ab/cd", "C3DUMMY-key");
  write ("~/outside/log", "C3DUMMY-key");
  symlink ("link", path ("~/outside"));
  symlink ("file-link", path ("~/outside/log"));
  const Words expected = { ".git/config:1 B of .env", "core:70001 B of .env", "dist/app.js:2 B of .env",
                           "dist/app.js:3 A of .env", "dist/app.js:3 C of .env.local" };
  for (const auto &paths : { std::vector{ "." }, std::vector{ "dist", ".", "core", "./core", ".env" } })
    {
      Words lines = scan (paths);
      std::sort (lines.begin (), lines.end ());
      EXPECT_EQ (lines, expected);
    }
  EXPECT_EQ (scan ({ "link" }), Words{ "~/outside/log:1 B of .env" });
}

TEST_F (Known, AScanSaysWhatItCouldNotSearch)
{
  write (".env", "A=C3DUMMY-a\n");
  write ("~/.ssh/id_rsa", "C3DUMMY-a");
  EXPECT_EQ (scan ({ "missing", "../.ssh/id_rsa" }),
             (Words{ "problem: Cannot read " + path ("missing") + ": No such file or directory",
                     "problem: " + path ("~/.ssh/id_rsa") + " was not searched, as c3 refuses to read it" }));
  if (geteuid () == 0)
    return;
  write ("closed/log");
  chmod (path ("closed").c_str (), 0);
  const Words lines = scan ({ "." });
  chmod (path ("closed").c_str (), 0700);
  ASSERT_EQ (lines.size (), 1U);
  EXPECT_TRUE (contains (lines[0], path ("closed")));
}
