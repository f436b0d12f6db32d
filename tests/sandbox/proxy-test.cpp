// The network modes. Every server here is the test's own, on loopback; other addresses meet only pure
// functions.
#include "fixture.hpp"
#include "harness.h"

namespace
{
TEST (Hosts, Spelling)
{
  const std::pair<const char *, const char *> valid[] = {
    { "Example.COM.", "example.com" },  { "*.example.com:443", "*.example.com:443" },
    { "192.0.2.1:80", "192.0.2.1:80" }, { "2001:DB8:0::1", "[2001:db8::1]" },
    { "[::1]:8080", "[::1]:8080" },     { "[::ffff:10.0.0.1]", "10.0.0.1" },
    { "a_b.example", "a_b.example" },
  };
  for (const auto &[text, expected] : valid)
    EXPECT_EQ (take (c3_harness_host (text)), expected);
  for (const char *text : { "",
                            ".",
                            "*",
                            "*.",
                            "a.*.example",
                            "*example.com",
                            "a..example",
                            "a.example:0",
                            "a.example:65536",
                            "a.example:",
                            ":80",
                            "user@a.example",
                            "a.example/path",
                            "a example",
                            "2130706433",
                            "0x7f.1",
                            "127.1",
                            "0177.0.0.1",
                            "1.0x7f",
                            "[::1",
                            "[]",
                            "[a.example]",
                            "fe80::1%eth0",
                            "b\xc3\xbc.example" })
    EXPECT_EQ (take (c3_harness_host (text)), "invalid") << text;
  EXPECT_EQ (take (c3_harness_host ((std::string (64, 'a') + ".example").c_str ())), "invalid");
}

TEST (Hosts, PublicAddresses)
{
  for (const char *address : { "1.0.0.0", "100.63.255.255", "100.128.0.0", "172.15.255.255", "172.32.0.0",
                               "223.255.255.255", "2600::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1" })
    EXPECT_TRUE (c3_harness_is_public (address)) << address;
  for (const char *address : { "0.0.0.0",
                               "10.1.2.3",
                               "100.64.0.0",
                               "100.127.255.255",
                               "127.0.0.2",
                               "169.254.0.1",
                               "172.16.0.0",
                               "172.31.255.255",
                               "192.0.0.1",
                               "192.168.1.1",
                               "198.19.0.1",
                               "224.0.0.1",
                               "255.255.255.255",
                               "::",
                               "::1",
                               "fe80::1",
                               "fd00::1",
                               "ff02::1",
                               "::ffff:127.0.0.1",
                               "::10.0.0.1",
                               "64:ff9b::10.0.0.1",
                               "2002:a00:1::1",
                               "2001::1",
                               "2001:db8::1" })
    EXPECT_FALSE (c3_harness_is_public (address)) << address;
}

TEST (Hosts, WhatIsReached)
{
  static const struct
  {
    const char *why, *listed, *wanted, *address;
    bool reached;
  } cases[] = {
    { "a name", "a.example", "A.example.:443", "11.0.0.1", true },
    { "not below a name", "a.example", "b.a.example:443", "11.0.0.1", false },
    { "below a suffix", "*.example", "b.a.example:443", "11.0.0.1", true },
    { "not the suffix itself", "*.a.example", "a.example:443", "11.0.0.1", false },
    { "a suffix is whole labels", "*.a.example", "ba.example:443", "11.0.0.1", false },
    { "another port", "a.example:443", "a.example:22", "11.0.0.1", false },
    { "a literal of a listed name", "a.example", "11.0.0.1:443", "11.0.0.1", false },
    { "a listed literal", "10.0.0.1", "[::ffff:10.0.0.1]:80", "10.0.0.1", true },
    { "a name that points inward", "a.example", "a.example:80", "10.0.0.1", false },
    { "with that address listed", "a.example 10.0.0.1", "a.example:80", "10.0.0.1", true },
    { "but on another port", "a.example 10.0.0.1:443", "a.example:80", "10.0.0.1", false },
    { "localhost is loopback", "localhost", "localhost:80", "::1", true },
    { "and nothing else", "localhost", "localhost:80", "10.0.0.1", false },
    { "and for no other name", "localhost a.example", "a.example:80", "127.0.0.1", false },
  };
  for (const auto &c : cases)
    EXPECT_EQ (c3_harness_reaches (c.listed, c.wanted, c.address) != 0, c.reached) << c.why;
}

TEST (Hosts, Requests)
{
  const auto parsed = [] (const std::string &lines) {
    const std::string head = lines + "\r\n\r\n";
    return take (c3_harness_proxy_request (head.data (), head.size ()));
  };
  EXPECT_EQ (parsed ("CONNECT a.example:443 HTTP/1.1\r\nHost: b.example"), "a.example:443\n");
  EXPECT_EQ (
      parsed ("GET http://a.example?q HTTP/1.1\r\nhost: b.example\r\nProxy-Authorization: x\r\nAccept: */*"),
      "a.example:80\nGET /?q HTTP/1.1\r\nHost: a.example\r\nAccept: */*\r\nConnection: close\r\n\r\n");
  for (const char *lines :
       { "", "CONNECT a.example HTTP/1.1", "CONNECT *.example:443 HTTP/1.1", "GET / HTTP/1.1",
         "GET https://a.example/ HTTP/1.1", "GET http://a.example@b.example/ HTTP/1.1",
         "GET http://a.example/ HTTP/1.1\nHost: b.example",
         "GET http://a.example/ HTTP/1.1\r\nHost : b.example", "GET http://a.example/ x HTTP/1.1" })
    EXPECT_EQ (parsed (lines), "invalid") << lines;
  EXPECT_EQ (parsed (std::string ("CONNECT a.example:443 HTTP/1.1\0", 31)), "invalid");
}

class Network : public BackendTest
{
protected:
  void SetUp () override
  {
    BackendTest::SetUp ();
    write (top + "/site/index.html", "served\n");
    server = std::make_unique<Process> (
        Words{ "python3", "-u", "-m", "http.server", "--bind", "127.0.0.1", "0" }, top + "/site", env);
    ASSERT_TRUE (server->wait_for (") ..."));
    port = std::to_string (std::stoi (server->seen.out.substr (server->seen.out.find ("port ") + 5)));
    url = "http://127.0.0.1:" + port + "/";
  }

  std::unique_ptr<Process> server;
  std::string port;
  std::string url;
};
FOR_BACKENDS (Network, "mount_user", "landlock");

TEST_P (Network, IsOpenOrCutOff)
{
  EXPECT_EQ (inside ("curl -s " + url).out, "served\n");
  EXPECT_EQ (inside ("curl -s " + url + "; echo $?", { "--no-network" }).out, "7\n");
}

TEST_P (Network, AHostWithoutAPortIsReachedOnlyThroughTheProxy)
{
  write (top + "/site/large", std::string (3000000, 'x'));
  const std::string by_name = "http://localhost:" + port;
  const Outcome outcome = inside ("curl -s " + url + " " + by_name + "; curl -sp " + url
                                      + "large | wc -c; curl -s --noproxy '*' " + url + "; echo $?",
                                  { "--host", "127.0.0.1", "--host", "localhost" });
  // Before ABI 4 the plan says that a program can ignore the proxy.
  const std::string direct = backend != "landlock" || landlock_abi () >= 4 ? "7\n" : "served\n0\n";
  EXPECT_EQ (outcome.out, "served\nserved\n3000000\n" + direct) << outcome.err;
}

TEST_P (Network, AListedPortOfThisMachineTakesPlainTcp)
{
  write ("greet.py", "import socket\n"
                     "server = socket.create_server(('127.0.0.1', 0))\n"
                     "print(server.getsockname()[1], 'listens', flush=True)\n"
                     "while client := server.accept()[0]:\n"
                     "  client.sendall(b'hello '); client.sendall(client.recv(9)); client.close()\n");
  write ("ask.py",
         "import socket, sys\n"
         "client = socket.create_connection((sys.argv[1], sys.argv[2]))\n"
         "first = client.recv(9); client.sendall(b'you'); print((first + client.recv(9)).decode())\n");
  Process greeter ({ "python3", "greet.py" }, cwd, env);
  ASSERT_TRUE (greeter.wait_for ("listens"));
  const std::string listed = std::to_string (std::stoi (greeter.seen.out));
  const std::string script = "python3 ask.py localhost " + listed + "; python3 ask.py 127.0.0.1 " + listed
                             + "; curl -s --noproxy '*' " + url + "; echo $?";
  const std::string unlisted = backend != "landlock" || landlock_abi () >= 4 ? "7\n" : "served\n0\n";
  for (const std::string name : { "localhost:", "127.0.0.1:" })
    EXPECT_EQ (inside (script, { "--host", name + listed }).out, "hello you\nhello you\n" + unlisted) << name;
}

TEST_P (Network, AScriptCanWaitForItsOwnServerBesideAListedPort)
{
  if (backend == "landlock")
    return; // It lets no server start.
  write ("index.html", "own\n");
  const Outcome outcome =
      inside ("curl -s localhost:8123 || python3 -m http.server -b 127.0.0.1 8123 >/dev/null 2>&1 &"
              "until curl -s localhost:8123; do sleep 0.05; done; curl -s "
                  + url,
              { "--host", "127.0.0.1:" + port });
  EXPECT_EQ (lines_of (outcome.out).back (), "served");
  EXPECT_TRUE (contains (outcome.out, "own\n")) << outcome.out;
  EXPECT_FALSE (contains (outcome.err, "to allow it")) << outcome.err;
}

TEST_P (Network, WhatIsRefusedIsListedWithItsFlagAndLogged)
{
  const std::string fetch = "curl -s --noproxy '' ";
  const Outcome outcome = inside (fetch + url + " " + url + " http://app.localhost:" + port + "; " + fetch
                                      + "-p -w '%{http_connect}' " + url,
                                  { "--host", "*.localhost" });
  EXPECT_FALSE (contains (outcome.out, "served"));
  EXPECT_TRUE (contains (outcome.out, "[c3-access:denied] This sandbox may not reach app.localhost"));
  EXPECT_TRUE (contains (outcome.out, "\n403"));
  EXPECT_TRUE (
      contains (outcome.err, "connect to 127.0.0.1:" + port + "; to allow it: --host 127.0.0.1:" + port));
  EXPECT_EQ (lines_of (audit ({ "--verdict", "deny" })).size (), 2U);
}

TEST_P (Network, AbuseCostsOnlyItsOwnConnections)
{
  write ("abuse.py", read (source_path ("tests/sandbox/abuse.py")));
  EXPECT_EQ (inside ("python3 abuse.py proxy curl -s " + url, { "--host", "127.0.0.1:" + port }).out,
             "served\n");
}
}
