#include "support/keyring.hpp"

#include <csignal>
#include <stdexcept>
#include <sys/stat.h>
#include <unistd.h>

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
call (const std::string &path, const std::string &method, const Words &arguments = {})
{
  Words argv = { "gdbus",
                 "call",
                 "--session",
                 "--dest=org.freedesktop.secrets",
                 "--object-path=" + path,
                 "--method=" + method };
  argv.insert (argv.end (), arguments.begin (), arguments.end ());
  return argv;
}

Words
call_service (const std::string &method, const std::string &argument)
{
  return call ("/org/freedesktop/secrets", "org.freedesktop.Secret.Service." + method, { argument });
}

Words
call_kwallet (const std::string &method, const Words &arguments)
{
  return call ("/modules/kwalletd5", "org.kde.KWallet." + method, arguments);
}

void
await (const Scratch &scratch, const Words &command, const std::string &answer)
{
  for (int tries = 0; !contains (scratch.run (command).out, answer); tries++, usleep (50000))
    if (tries == 600)
      throw std::runtime_error ("the keyring never said " + answer);
}

const Words asks_if_locked =
    call ("/org/freedesktop/secrets/aliases/default", "org.freedesktop.DBus.Properties.Get",
          { "org.freedesktop.Secret.Collection", "Locked" });
}

bool
Keyring::is_installed (Provider provider)
{
  const std::string program = provider == GNOME     ? "gnome-keyring-daemon"
                              : provider == KWALLET ? "kwalletd5"
                                                    : "keepassxc";
  const std::string check = "command -v dbus-daemon && command -v gdbus && command -v " + program;
  return Process ({ "sh", "-c", check }, "/", { { "PATH", "/usr/local/bin:/usr/bin:/bin" } }).finish ().status
         == 0;
}

Keyring::Keyring (Scratch &scratch, Provider provider) : scratch (scratch), provider (provider)
{
  folder = scratch.top + "/keyring";
  socket = folder + "/bus";
  address = "unix:path=" + socket;
  scratch.write (folder + "/bus.conf", bus_config (address));
  chmod (folder.c_str (), 0700);
  env = {
    { "PATH", scratch.env["PATH"] },
    { "HOME", folder },
    { "TMPDIR", folder },
    { "XDG_RUNTIME_DIR", folder },
    { "QT_QPA_PLATFORM", "offscreen" },
    { "DBUS_SESSION_BUS_ADDRESS", address },
    { "DBUS_SYSTEM_BUS_ADDRESS", "unix:path=" + folder + "/no-system-bus" },
  };

  bus = std::make_unique<Process> (
      Words{ "dbus-daemon", "--nofork", "--print-address", "--config-file=bus.conf" }, folder, env);
  if (!bus->wait_for ("guid="))
    throw std::runtime_error ("cannot start a bus: " + bus->seen.err);
  scratch.env["DBUS_SESSION_BUS_ADDRESS"] = address;

  // An empty password would make no collection.
  scratch.write (folder + "/password", "test");
  if (provider >= KEEPASSXC)
    make_database ();
  start ();
  // KWallet offers only the wallets that it found when it started.
  if (provider == KWALLET)
    {
      lock ();
      stop ();
      start ();
    }
}

void
Keyring::make_database ()
{
  scratch.write (folder + "/empty.xml",
                 R"(<KeePassFile><Meta><CustomData><Item><Key>FDO_SECRETS_EXPOSED_GROUP</Key>
<Value>{01010101-0101-0101-0101-010101010101}</Value></Item></CustomData></Meta>
<Root><Group><UUID>AQEBAQEBAQEBAQEBAQEBAQ==</UUID><Name>Root</Name></Group></Root></KeePassFile>)");
  scratch.write (folder + "/settings.ini",
                 std::string ("[General]\nUpdateCheckMessageShown=true\n[GUI]\nCheckForUpdates=false\n"
                              "[FdoSecrets]\nEnabled=true\nConfirmDeleteItem=false\n")
                     + (provider == KEEPASSXC ? "ConfirmAccessItem=false\n" : ""));
  const char *command = "yes test | keepassxc-cli import -q -p -t 100 empty.xml test.kdbx";
  require (Process ({ "sh", "-c", command }, folder, env).finish (), "make a database");
}

void
Keyring::launch (const std::string &command)
{
  daemon = std::make_unique<Process> (Words{ "sh", "-c", "exec " + command + " <password" }, folder, env);
  require (scratch.run ({ "gdbus", "wait", "--session", "--timeout=30", "org.freedesktop.secrets" }),
           "start " + command);
}

// Each one's name appears on the bus before it is ready to answer.
void
Keyring::start ()
{
  if (provider == GNOME)
    {
      launch ("gnome-keyring-daemon --foreground --unlock --components=secrets");
      require (scratch.run (call_service ("ReadAlias", "default")), "reach gnome-keyring");
    }
  else if (provider == KWALLET)
    {
      launch ("kwalletd5");
      // As a login does, with a key of 56 bytes.
      const std::string key = "b'" + std::string (55, 'k') + "'";
      await (scratch, call_kwallet ("pamOpen", { "kdewallet", key, "0" }), "()");
    }
  else
    {
      launch ("keepassxc --config settings.ini --pw-stdin test.kdbx");
      await (scratch, asks_if_locked, "false");
    }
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
  const Words command =
      provider == GNOME ? call_service ("Lock", "[objectpath '/org/freedesktop/secrets/collection/login']")
      : provider == KWALLET ? call_kwallet ("close", { "kdewallet", "true" })
                            : call ("/keepassxc", "org.keepassxc.KeePassXC.MainWindow.lockAllDatabases");
  require (scratch.run (command), "lock the keyring");
  if (provider >= KEEPASSXC)
    await (scratch, asks_if_locked, "true");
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
