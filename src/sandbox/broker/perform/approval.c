/* A call that waits for a person has a thread of its own and holds no lock. It is then made again from its
 * arguments: resolved, judged and carried out. */
#include "sandbox/broker/perform/job.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

static int
block (const C3Wait *wait)
{
  const C3Job *job = wait->data;
  const C3InquiryEnd end = c3_inquiry_await (job->hold.inquiry, -1);
  return end == C3_INQUIRY_INTERRUPTED ? -EINTR : (int) end;
}

static void
resume (gpointer data, int result)
{
  g_autofree C3Job *job = data;
  c3_inquiry_free (job->hold.inquiry);
  if (result < 0)
    {
      c3_trap_answer (&job->trap, result);
      return;
    }
  /* After a yes it may have more to ask. Anything else ends in the usual refusal. */
  job->hold = (C3Hold){ result == C3_INQUIRY_APPROVED ? job->trap.thread : 0 };
  job->has_own_fs = unshare (CLONE_FS) == 0;
  c3_job_finish (job);
  c3_trap_close_cwd_links (&job->trap);
}

void
c3_job_await_approval (C3Job *self)
{
  C3Job *copy = g_memdup2 (self, sizeof *self);
  self->hold.inquiry = NULL;
  /* Those stay the worker's. */
  memset (copy->trap.cwd_links, 0, sizeof copy->trap.cwd_links);
  c3_waits_add (self->broker->waits, &copy->trap,
                &(C3Wait){ block, .fds = { -1, -1 }, .resume = resume, .data = copy });
}
