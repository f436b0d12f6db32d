// What the server must keep: a file's attributes, its own program, and its memory.
#include "mcp/client.hpp"

#include <filesystem>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace fs = std::filesystem;

class Keeping : public ScratchTest
{
protected:
  static Result edit (Client &client, const std::string &name)
  {
    return client.call ("edit_file", { { "path", name }, { "old_string", "one" }, { "new_string", "two" } });
  }

  static Result put (Client &client, const std::string &name)
  {
    return client.call ("write_file", { { "path", name }, { "content", "two" } });
  }

  std::string attribute (const std::string &name, const char *key) const
  {
    char value[100];
    const ssize_t size = getxattr (path (name).c_str (), key, value, sizeof value);
    return size >= 0 ? std::string (value, size) : "(none)";
  }

  bool set_attribute (const std::string &name, const char *key, const std::string &value) const
  {
    return setxattr (path (name).c_str (), key, value.data (), value.size (), 0) == 0;
  }

  int mode (const std::string &name) const
  {
    return static_cast<int> (fs::status (path (name)).permissions ());
  }

  void install (const std::string &name) const
  {
    write (name + ".new");
    fs::copy (build_path ("c3"), path (name + ".new"), fs::copy_options::overwrite_existing);
    fs::rename (path (name + ".new"), path (name));
  }
};

TEST_F (Keeping, AReplacedFileHasItsSetIdBitsAttributesAndAccessList)
{
  // Version 2, then the owner, the user 4242, the group, the mask and the others.
  const std::string list ("\2\0\0\0"
                          "\1\0\7\0\xff\xff\xff\xff"
                          "\2\0\4\0\x92\x10\0\0"
                          "\4\0\5\0\xff\xff\xff\xff"
                          "\x10\0\5\0\xff\xff\xff\xff"
                          "\x20\0\5\0\xff\xff\xff\xff",
                          44);
  write ("tool", "one");
  write ("shared/plain", "one");
  REQUIRE_OR_SKIP (set_attribute ("tool", "user.origin", "here"));
  REQUIRE_OR_SKIP (set_attribute ("tool", "system.posix_acl_access", list));
  ASSERT_TRUE (set_attribute ("shared", "system.posix_acl_default", list));
  ASSERT_EQ (chmod (path ("tool").c_str (), 06755), 0);

  Client client (*this);
  for (const auto change : { edit, put })
    {
      EXPECT_FALSE (change (client, "tool").is_error);
      EXPECT_EQ (read ("tool"), "two");
      EXPECT_EQ (mode ("tool"), 06755);
      EXPECT_EQ (attribute ("tool", "user.origin"), "here");
      EXPECT_EQ (attribute ("tool", "system.posix_acl_access"), list);
    }
  EXPECT_FALSE (edit (client, "shared/plain").is_error);
  EXPECT_EQ (attribute ("shared/plain", "system.posix_acl_access"), "(none)");
}

TEST_F (Keeping, AFileWhoseSetIdBitWouldBeLostIsLeftAlone)
{
  // Only root can make a file of a group that its owner is not in.
  if (getuid () != 0)
    GTEST_SKIP () << "needs root";
  install (top + "/c3");
  for (const char *name : { "setgid", "setuid", "plain" })
    write (name, "one");
  ASSERT_EQ (run ({ "sh", "-ec",
                    "chown -R 54321:54321 " + top
                        + "; chgrp 777 setgid; chown 4242 setuid plain; chmod 2775 setgid; chmod 4775 "
                          "setuid; chmod 664 plain" })
                 .status,
             0);

  Client client (*this,
                 { "setpriv", "--reuid=54321", "--regid=54321", "--clear-groups", top + "/c3", "mcp" });
  EXPECT_TRUE (fails (edit (client, "setgid"), "could not keep its setuid or setgid bit"));
  EXPECT_TRUE (fails (edit (client, "setuid"), "could not keep its setuid or setgid bit"));
  EXPECT_FALSE (edit (client, "plain").is_error);
  EXPECT_EQ (read ("setgid") + read ("setuid") + read ("plain"), "oneonetwo");
  EXPECT_EQ (mode ("setgid"), 02775);
  EXPECT_EQ (list ("."), (Words{ ".git", "plain", "setgid", "setuid" }));
}

TEST_F (Keeping, TheProgramStaysReadOnlyAfterAnUpgrade)
{
  const struct
  {
    const char *why, *upgrade, *program;
  } cases[] = {
    { "renamed over", "cp v1/c3 new && mv new v1/c3", "v1/c3" },
    { "moved aside", "mv v1/c3 old && cp old v1/c3", "v1/c3" },
    { "linked anew", "mkdir v2 && cp v1/c3 v2 && ln -sf v2/c3 c3", "v2/c3" },
  };
  for (const auto &c : cases)
    {
      SCOPED_TRACE (c.why);
      install ("v1/c3");
      remove ("c3");
      symlink ("c3", "v1/c3");
      Client client (*this, { path ("c3"), "mcp" });
      ASSERT_EQ (run ({ "sh", "-c", c.upgrade }).status, 0);
      EXPECT_TRUE (fails (put (client, c.program), "[c3-access:read_only]"));
      EXPECT_TRUE (fails (put (client, fs::path (c.program).replace_filename ("c3-keyring")),
                          "[c3-access:read_only]"));
      EXPECT_TRUE (fails (client.shell ("rm c3"), "[c3-access:read_only]"));
      write ("hidden.sh", std::string ("rm c3 ") + c.program);
      EXPECT_TRUE (client.shell ("sh hidden.sh").is_error);
      EXPECT_TRUE (fs::is_symlink (path ("c3")) && exists (c.program));
      EXPECT_TRUE (succeeds (client.shell ("echo still works"), "still works"));
    }
}

TEST_F (Keeping, ARequestOfTooManyValuesIsRefusedWithinLittleMemory)
{
  // A sanitizer reserves terabytes of addresses.
  Client client (*this, Words{ "prlimit", is_sanitized ? "--as=unlimited" : "--as=512000000" }
                            + c3_argv ({ "mcp" }));
  const auto request = [] (const std::string &value, int count) {
    std::string values = "[0";
    for (int i = 0; i < count; i++)
      values += "," + value;
    return request_line ("7", "ping", R"({"values":)" + values + "]}");
  };
  for (const auto &line : { request ("0", 15 << 19), request ("{}", 250000) })
    {
      const std::string reply = client.ask (line);
      EXPECT_EQ (json_at (reply, "id"), "7");
      EXPECT_TRUE (contains (json_at (reply, "error.message"), "limit of 250,000 JSON values"));
    }
  EXPECT_TRUE (contains (client.ask (request ("{}", 249900)), R"("id":7,"result")"));
}
