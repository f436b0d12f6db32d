// Many processes at once, and processes that are killed half-way.
#include "leases/fixture.hpp"

#include <algorithm>
#include <csignal>
#include <list>
#include <random>
#include <set>

using Holders = std::map<std::string, std::string>; // Key to session.

class Stress : public LeaseTest
{
protected:
  unsigned pick (size_t count) { return static_cast<unsigned> (random () % count); }

  Words pick_files (size_t count, size_t among)
  {
    std::set<std::string> files;
    while (files.size () < count)
      files.insert ("f" + std::to_string (pick (among)));
    return { files.begin (), files.end () };
  }

  // Also checks that no file has two holders, and that each new token is above all earlier ones.
  Holders load (const std::string &root = ".")
  {
    const Outcome list = c3 ({ "locks", "list", "--json", "--path", root });
    EXPECT_EQ (list.status, 0) << list.out;
    Holders holders;
    auto &seen = tokens[root];
    const long long highest = seen.empty () ? 0 : seen.rbegin ()->first;
    for (int i = 0; json_at (list.out, "locks." + std::to_string (i)) != "(missing)"; i++)
      {
        const std::string lease = json_at (list.out, "locks." + std::to_string (i));
        EXPECT_TRUE (holders.emplace (json_at (lease, "relpath"), json_at (lease, "session_id")).second)
            << list.out;
        const std::string id = json_at (lease, "relpath") + json_at (lease, "acquired_at");
        const auto [known, is_new] = seen.emplace (std::stoll (json_at (lease, "fencing_token")), id);
        EXPECT_TRUE (is_new ? known->first > highest : known->second == id) << list.out;
      }
    return holders;
  }

  std::mt19937 random{ 20240229 }; // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  std::map<std::string, std::map<long long, std::string>> tokens;
};

TEST_F (Stress, SixtyFourProcessesRaceForOverlappingSets)
{
  folder ("inner/.c3");
  // The smaller race shows that tokens go on growing after releases.
  for (const int n_racers : { 64, 8 })
    {
      std::list<Process> racers;
      std::vector<Words> wishes;
      for (int i = 0; i < n_racers; i++)
        {
          // Across two projects, so that two locks are taken.
          Words files = pick_files (2, 24);
          files.push_back ("inner/" + pick_files (1, 12)[0]);
          if (i % 2 == 1)
            std::reverse (files.begin (), files.end ());
          Words argv = { "sh", "-c", "read -r go; exec \"$C3\" locks acquire --session \"$@\"", "sh",
                         std::to_string (i) };
          argv.insert (argv.end (), files.begin (), files.end ());
          racers.emplace_back (argv, cwd, env);
          wishes.push_back (files);
        }
      for (auto &racer : racers)
        racer.send ("\n");
      Words tags;
      for (auto &racer : racers)
        tags.push_back (tag_of (racer.finish ()));

      Holders granted;
      for (size_t i = 0; i < tags.size (); i++)
        for (const auto &file : tags[i] == allowed ? wishes[i] : Words ())
          EXPECT_TRUE (granted.emplace (file, std::to_string (i)).second) << "two holders of " << file;
      Holders stored = load ();
      for (const auto &[key, session] : load ("inner"))
        stored["inner/" + key] = session;
      EXPECT_EQ (stored, granted) << "a partial or lost grant";
      for (size_t i = 0; i < tags.size (); i++)
        {
          EXPECT_TRUE (tags[i] == allowed || tags[i] == held) << tags[i];
          EXPECT_TRUE (std::any_of (wishes[i].begin (), wishes[i].end (), [&] (const auto &file) {
            return granted.count (file) > 0;
          })) << "refused for nothing";
          if (tags[i] == allowed)
            {
              wishes[i].insert (wishes[i].begin (), "release");
              EXPECT_EQ (locks (std::to_string (i), wishes[i]).status, 0);
            }
        }
    }
}

// The store as docs/leases.md tells it. Each function returns the tag that c3 should give.
struct Model
{
  Holders holders;
  std::set<std::string> for_turn;
  Holders lapsed;
  std::set<std::pair<std::string, std::string>> losses; // Key and session.

  bool blocks (const std::string &session, const Words &files) const
  {
    return std::any_of (files.begin (), files.end (), [&] (const auto &file) {
      return holders.count (file) > 0 && holders.at (file) != session;
    });
  }

  void grant (const std::string &session, const std::string &file, bool by_edit)
  {
    if (lapsed.count (file) > 0 && lapsed[file] != session)
      losses.insert ({ file, lapsed[file] });
    lapsed.erase (file);
    if (!by_edit)
      for_turn.erase (file);
    else if (holders.count (file) == 0)
      for_turn.insert (file);
    holders[file] = session;
  }

  std::string acquire (const std::string &session, const Words &files)
  {
    if (blocks (session, files))
      return held;
    for (const auto &file : files)
      {
        losses.erase ({ file, session });
        grant (session, file, false);
      }
    return allowed;
  }

  std::string edit (const std::string &session, const std::string &file)
  {
    if (losses.erase ({ file, session }) > 0)
      return stale;
    if (blocks (session, { file }))
      return held;
    grant (session, file, true);
    return allowed;
  }

  std::string release (const std::string &session, const std::string &file)
  {
    if (blocks (session, { file }))
      return held;
    holders.erase (file);
    return allowed;
  }

  std::string end_turn (const std::string &session)
  {
    for (const auto &file : for_turn)
      for (Holders *table : { &holders, &lapsed })
        if (table->count (file) > 0 && table->at (file) == session)
          table->erase (file);
    return allowed;
  }

  void expire (const std::string &file)
  {
    if (holders.count (file) > 0)
      lapsed[file] = holders[file];
    holders.erase (file);
  }
};

class Killed : public Stress
{
protected:
  struct Step
  {
    Words arguments;
    std::string input;
    std::string expected;
  };

  Step plan (Model &model)
  {
    const std::string session = "s" + std::to_string (pick (3));
    const Words files = pick_files (2, 6);
    const std::string &file = files[pick (2)];
    switch (pick (8))
      {
      case 0:
      case 1:
        return { { "locks", "acquire", "--session", session, files[1], files[0] },
                 "",
                 model.acquire (session, files) };
      case 2:
        return { { "locks", "release", "--session", session, file }, "", model.release (session, file) };
      case 3:
        return { { "hook", "claude" },
                 event (session, R"("hook_event_name":"Stop")"),
                 model.end_turn (session) };
      case 4:
        return { { "locks", "sweep" }, "", allowed };
      default:
        return { { "hook", "claude" }, call (session, "Write", file), model.edit (session, file) };
      }
  }

  // SIGKILL at one of the system calls that c3 makes on its state.
  Outcome run_and_kill (const Step &step)
  {
    static const Words points = { "flock",        "read",     "pwrite64", "openat:when=3", "write",
                                  "close:when=2", "/^rename", "/^unlink", "close:when=3" };
    return traced ({ "-P", path (state_file), "-P", path (state_file + ".new"), "-P", path (".c3/locks.lock"),
                     "-e", "inject=" + points[pick (points.size ())] + ":signal=KILL" },
                   step.arguments, step.input);
  }
};

TEST_F (Killed, TheStoreFollowsItsModelThroughKillsAtRandomPoints)
{
  Model model;
  std::map<std::string, int> seen;
  std::map<std::string, Holders> loaded; // By the state's text, as many steps leave it as it was.
  for (int i = 0; i < 120 && !HasFailure (); i++)
    {
      SCOPED_TRACE ("step " + std::to_string (i));
      const std::string aged = pick_files (1, 12)[0];
      if (model.holders.count (aged) > 0)
        {
          expire (aged);
          model.expire (aged);
        }
      Model after = model;
      const Step step = plan (after);
      const std::string before = read (state_file);
      const Outcome outcome = pick (2) == 0 ? run_and_kill (step) : c3 (step.arguments, step.input);
      const bool was_killed = outcome.status == 128 + SIGKILL;
      const bool took_effect = !was_killed || read (state_file) != before;
      EXPECT_EQ (was_killed ? step.expected : tag_of (outcome), step.expected);
      seen[was_killed ? (took_effect ? "killed after" : "killed before") : step.expected]++;
      if (took_effect)
        model = after;
      const auto [state, is_new] = loaded.try_emplace (read (state_file));
      if (is_new)
        state->second = load ();
      EXPECT_EQ (state->second, model.holders);
    }
  for (const auto &outcome : Words{ "killed before", "killed after", allowed, held, stale })
    EXPECT_GT (seen[outcome], 0) << outcome;
  EXPECT_LE (list (".c3").size (), 3U) << "killed writers leave one draft at most";
}
