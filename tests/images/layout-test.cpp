// From a reference to an unpacked image in the cache.
#include "images/fixture.hpp"

#include <csignal>

using Layouts = ImageTest;

TEST_F (Layouts, LayersOfEachKindAreStacked)
{
  make (
      { "busybox; file d/gone; file d/kept low; file d/changed old; file o/old; file usr/lib/a; link lib "
        "usr/lib;"
        "link was usr/lib; file tree/x; file h1 low; hard h2 h1",
        "gzip; file d/.wh.gone; file d/changed new; file o/new; file o/.wh..wh..opq; file lib/b; folder was;"
        "file was/.wh..wh..opq; file tree flat; file h1 high",
        "zstd; file d/again; file d/.wh.again; file d/caf\xc3\xa9; hard usr/h3 d/kept" });
  EXPECT_EQ (
      shown_by ("cd /; echo d/* o/* usr/lib/* was/*; cat d/changed tree h1 h2 usr/h3; stat -c '%a %Y' tree"),
      "d/again d/caf\xc3\xa9 d/changed d/kept o/new usr/lib/a usr/lib/b was/*\n"
      "new\nflat\nhigh\nlow\nlow\n755 1000000000\n");
}

TEST_F (Layouts, NamesAndLinksStartAtTheImagesRoot)
{
  make ({ "busybox; folder ./; file ./run/gone; link ./var/run /run; link lib /usr/lib; file /usr/lib/a one;"
          "device srv/null; hard srv/same ./srv/null; pipe srv/pipe",
          "", "file var/run/app/pid two; file /var/run/.wh.gone; hard /lib/b /lib/a" });
  EXPECT_EQ (shown_by ("echo /run/*; cat /usr/lib/b /run/app/pid; stat -c %F /srv/*"),
             "/run/app\none\ntwo\nregular empty file\nregular empty file\nregular empty file\n");
}

TEST_F (Layouts, TooManyLayersAreRefused)
{
  make (Words (501, ""));
  EXPECT_TRUE (is_refused (image (), "more than 500 layers"));
}

TEST_F (Layouts, WhatUmociMakesIsRead)
{
  ASSERT_TRUE (
      succeeds (outside ("cd " + top
                         + " && mkdir -p t/bin && cp \"$(command -v busybox)\" t/bin/sh && echo last >t/z && "
                           "umoci init --layout layout && umoci new --image layout:a && "
                           "umoci insert --rootless --image layout:a t /")));
  EXPECT_EQ (shown_by ("read -r line </z; echo $line"), "last\n");
}

TEST_F (Layouts, ATagOrAPinChooses)
{
  const std::string one = make ({ "busybox; file marker one" }, "one")[0];
  const Words two = make ({ "busybox; file marker two", "--for=mips", "--for=own" }, "team/app:2");
  const std::string rows[][2] = {
    { ":one", "one" },        { "@" + one, "one" },    { ":one@" + one, "one" },
    { ":team/app:2", "two" }, { "@" + two[0], "two" }, { ":team/app:2@" + two[1], "two" },
  };
  for (const auto &row : rows)
    EXPECT_EQ (inside ("cat /marker; echo $BUILT_FOR", image (row[0])).out, row[1] + "\nown\n") << row[0];
  EXPECT_EQ (list ("~/.c3/images").size (), 2U);
  EXPECT_TRUE (is_refused (image (), "several images. Name one by its tag or its digest: one@" + one));
  EXPECT_TRUE (is_refused (image (":three"), "no image with that tag"));
  EXPECT_TRUE (is_refused (image (":one@" + two[0]), "The image's digest is " + one));
  EXPECT_TRUE (is_refused (image (":team/app:2@" + one), "The image's digest is " + two[0]));
}

TEST_F (Layouts, ABadReferenceStartsNothing)
{
  make ({ "file x" });
  for (const std::string &reference : Words{ "debian:12", "docker://debian", "oci:", "oci:" + layout + ":",
                                             "oci:" + layout + "@sha256:abc", "oci:" + layout + ":a@md5:00" })
    EXPECT_TRUE (is_refused ({ "--image", reference }, "oci:DIR[:TAG][@sha256:DIGEST]")) << reference;
  EXPECT_TRUE (is_refused ({ "--image", "oci:nowhere" }, "nowhere/index.json: No such file"));
  EXPECT_TRUE (is_refused (image () + Words{ "--allow-read", "/" }, "All of / cannot be granted"));
  backend = "broker";
  EXPECT_TRUE (is_refused (image (), "Only the mount back end"));
}

TEST_F (Layouts, AnotherArchitectureIsNamedAsText)
{
  make ({ "file x", "--for=\x1b[31mvax" }, "a");
  make ({ "file x", "--for=mips", "--for=vax" }, "b");
  EXPECT_TRUE (is_refused (image (":a"), R"(another architecture or system: linux/\x1b[31mvax)"));
  EXPECT_TRUE (is_refused (image (":b"), "another architecture or system: linux/mips, linux/vax"));
}

TEST_F (Layouts, EachBlobIsChecked)
{
  make ({ "file low", "file high" });
  const Words names = list (layout + "/blobs/sha256");
  ASSERT_EQ (names.size (), 4U);
  for (const std::string &name : names)
    {
      const std::string file = layout + "/blobs/sha256/" + name;
      const std::string whole = read (file);
      for (const std::string &wrong :
           { whole.substr (0, whole.size () / 2), "x" + whole.substr (1), whole + " " })
        {
          write (file, wrong);
          EXPECT_TRUE (is_refused (image (), name + " does not match its digest"));
          EXPECT_TRUE (contains (c3 (Words{ "plan" } + image ()).err, name + " does not match its digest"));
        }
      remove (file);
      EXPECT_TRUE (is_refused (image (), name + " cannot be read"));
      write (file, whole);
    }
  EXPECT_EQ (list ("~/.c3/images"), Words{});
}

TEST_F (Layouts, ALayerStaysInItsRoot)
{
  write ("~/outside/file", "mine\n");
  const std::string outside = path ("~/outside");
  const std::string up = "../../../../outside";
  const Words rows[] = {
    { "file " + up + "/file" },
    { "link l " + outside + "; file l/file" },
    { "link l " + up, "file l/new/file" },
    { "file /" + up + "/file" },
    { "link l " + outside, "file l/.wh.file" },
    { "link l " + outside, "file l/.wh..wh..opq" },
    { "file x", "file .wh..." },
    { "hard h " + outside + "/file" },
    { "hard h " + up + "/file" },
    { "link l " + outside + "; hard h l/file" },
  };
  for (const Words &layers : rows)
    {
      make (layers);
      EXPECT_TRUE (is_refused (image (), "leads outside the image's root")) << layers.back ();
    }
  make ({ "file ../\x1b[2J" });
  EXPECT_TRUE (is_refused (image (), R"(Layer 1: The entry ../\x1b[2J leads)"));
  std::string deep = "file ";
  for (int i = 0; i < 300; i++)
    deep += "a/";
  make ({ deep + "b" });
  EXPECT_TRUE (is_refused (image (), "File name too long"));
  make ({ "file x", "cut; gzip; file y some more text" });
  EXPECT_TRUE (is_refused (image (), "Layer 2: The layer must be a complete tar file"));
  EXPECT_EQ (list ("~/.c3/images"), Words{});

  make ({ "busybox; link l " + outside + "/file; file l replaced; link top /; link up ../../../..",
          "file top/a one; file up/b two; file up/.wh.outside; file " + outside + "/file its own" });
  EXPECT_EQ (shown_by ("cat /l /a /b"), "replaced\none\ntwo\n");
  EXPECT_FALSE (exists ("~/b"));
  EXPECT_EQ (list ("~/outside"), Words{ "file" });
  EXPECT_EQ (read ("~/outside/file"), "mine\n");
}

TEST_F (Layouts, APlanShowsTheDigestAndUnpacksNothing)
{
  layout = path ("image");
  const Words made = make ({ "busybox", "--for=mips", "--for=own" });
  EXPECT_TRUE (contains (c3 (Words{ "plan" } + image ()).out, "Image: " + made[1] + ", not pinned"));
  EXPECT_EQ (plan ("backend", image ()), "mount");
  EXPECT_EQ (plan ("image.digest", image ()), made[1]);
  EXPECT_EQ (plan ("image.index", image ()), made[0]);
  EXPECT_TRUE (contains (plan ("gaps", image ()), "To pin the image, add @" + made[0]));
  EXPECT_FALSE (contains (plan ("gaps", image ("@" + made[0])), "To pin the image"));
  EXPECT_TRUE (contains (plan ("gaps", image ()), "a .env that is created later"));
  EXPECT_FALSE (exists ("~/.c3/images"));
  EXPECT_EQ (plan ("image"), "null");

  EXPECT_EQ (shown_by ("echo ran"), "ran\n");
  EXPECT_EQ (plan ("image.cached", image ()), "true");
  EXPECT_TRUE (contains (audit (), "image " + made[1]));
}

TEST_F (Layouts, FirstRunsAtOnceShareOneCopy)
{
  const Words made = make ({ "gzip; busybox; file marker here" });
  std::vector<std::unique_ptr<Process>> runs (3);
  for (auto &one : runs)
    one = std::make_unique<Process> (launcher (image ()) + Words{ "cat", "/marker" }, cwd, env);
  for (const auto &one : runs)
    EXPECT_EQ (one->finish ().out, "here\n");
  EXPECT_EQ (list ("~/.c3/images"), Words{ digits (made[0]) });
}

// A script in the unpacker's place stops c3 between the check and the unpacking.
class Pause : public ImageTest
{
protected:
  std::unique_ptr<Process> start_and_pause ()
  {
    program = top + "/c3";
    std::filesystem::copy (build_path ("c3"), program);
    EXPECT_TRUE (is_refused (image (), "c3-unpack must be installed beside c3"));
    write (top + "/c3-unpack", "#!/bin/sh\n: >\"$1/half\"; : >" + top + "/paused\nuntil [ -e " + top
                                   + "/go ]; do sleep 0.01; done\nexec " + build_path ("c3-unpack")
                                   + " \"$@\"\n");
    std::filesystem::permissions (top + "/c3-unpack", std::filesystem::perms::owner_all);
    auto process = std::make_unique<Process> (launcher (image ()) + Words{ "cat", "/marker" }, cwd, env);
    EXPECT_TRUE (eventually ([this] { return exists (top + "/paused"); }));
    return process;
  }
};

TEST_F (Pause, ALayerThatChangesAfterItsCheckIsNotUsed)
{
  const std::string other = make ({ "busybox; file marker planted" })[2];
  const std::string checked = make ({ "busybox; file marker checked" })[2];
  const auto process = start_and_pause ();
  write (layout + "/blobs/sha256/" + digits (checked), read (layout + "/blobs/sha256/" + digits (other)));
  write (top + "/go");
  EXPECT_EQ (process->finish ().out, "checked\n");
}

TEST_F (Pause, AKilledUnpackIsNotTrusted)
{
  const Words made = make ({ "busybox" });
  const auto process = start_and_pause ();
  kill (-process->pid, SIGKILL);
  process->finish ();
  EXPECT_EQ (list ("~/.c3/images").size (), 1U);
  program = build_path ("c3");
  EXPECT_EQ (shown_by ("echo /hal*"), "/hal*\n");
  EXPECT_EQ (list ("~/.c3/images"), Words{ digits (made[0]) });
}
