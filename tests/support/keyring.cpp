#include "support/keyring.hpp"

#include <csignal>
#include <stdexcept>
#include <sys/stat.h>

namespace
{
void
require (const Outcome &outcome, const std::string &step)
{
  if (outcome.status != 0)
    throw std::runtime_error ("cannot " + step + ": " + outcome.err);
}

// With no service folders, so the bus starts nothing by itself.
std::string
bus_config (const std::string &address)
{
  return "<busconfig><type>session</type><listen>" + address + R"(</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>)";
}

Words
call (const std::string &method, const std::string &argument)
{
  return { "gdbus",
           "call",
           "--session",
           "--dest=org.freedesktop.secrets",
           "--object-path=/org/freedesktop/secrets",
           "--method=org.freedesktop.Secret.Service." + method,
           argument };
}
}

bool
Keyring::is_installed ()
{
  const char *check = "command -v dbus-daemon && command -v gnome-keyring-daemon && command -v gdbus";
  return Process ({ "sh", "-c", check }, "/", { { "PATH", "/usr/local/bin:/usr/bin:/bin" } }).finish ().status
         == 0;
}

Keyring::Keyring (Scratch &scratch) : scratch (scratch)
{
  const std::string folder = scratch.top + "/keyring";
  socket = folder + "/bus";
  address = "unix:path=" + socket;
  scratch.write (folder + "/bus.conf", bus_config (address));
  chmod (folder.c_str (), 0700);
  const Environment env = {
    { "PATH", scratch.env["PATH"] },
    { "HOME", folder },
    { "XDG_RUNTIME_DIR", folder },
    { "DBUS_SESSION_BUS_ADDRESS", address },
    { "DBUS_SYSTEM_BUS_ADDRESS", "unix:path=" + folder + "/no-system-bus" },
  };

  bus = std::make_unique<Process> (
      Words{ "dbus-daemon", "--nofork", "--print-address", "--config-file=bus.conf" }, folder, env);
  if (!bus->wait_for ("guid="))
    throw std::runtime_error ("cannot start a bus: " + bus->seen.err);

  // An empty password would make no collection.
  scratch.write (folder + "/password", "test");
  daemon = std::make_unique<Process> (
      Words{ "sh", "-c", "exec gnome-keyring-daemon --foreground --unlock --components=secrets <password" },
      folder, env);
  scratch.env["DBUS_SESSION_BUS_ADDRESS"] = address;
  require (scratch.run ({ "gdbus", "wait", "--session", "--timeout=30", "org.freedesktop.secrets" }),
           "start gnome-keyring");
  // Its name appears on the bus before it is ready to answer.
  require (scratch.run (call ("ReadAlias", "default")), "reach gnome-keyring");
}

Outcome
Keyring::disable (const Words &arguments) const
{
  Words command = { "access", "builtin", "disable" };
  command.insert (command.end (), arguments.begin (), arguments.end ());
  return scratch.c3_on_terminal (command, arguments.front () + "\n");
}

void
Keyring::lock () const
{
  require (scratch.run (call ("Lock", "[objectpath '/org/freedesktop/secrets/collection/login']")),
           "lock the keyring");
}

void
Keyring::hang () const
{
  kill (daemon->pid, SIGSTOP);
}

void
Keyring::stop ()
{
  daemon.reset ();
}
