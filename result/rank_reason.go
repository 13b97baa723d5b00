package result

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// How many findings and checks one reason names; the report lists them all.
const maxCauses, maxNamedChecks = 2, 4

// Reason says why a judged run did not pass, as a phrase that follows its name: "lost 5 of 100 messages".
// It reads the stored checks and findings, and leaves the wording of a check to the caller.
func (r *Run) Reason(word func(Check) string) string {
	switch {
	case r.Verdict == Fail:
	case !r.Complete:
		return "stopped early (" + cmp.Or(r.Stopped, "no reason recorded") + ")"
	case !r.Census.Finished:
		return "could not finish its census"
	}
	causes := r.causes()
	if checks := r.decidingChecks(word); checks != "" {
		causes = append(causes, checks)
	}
	switch {
	case len(causes) > 0:
		return strings.Join(causes, " and ")
	case r.Has(PolicyInterference): // in a result from before findings had a verdict
		return r.cause(Finding{Code: PolicyInterference})
	case r.Census.Held > 0:
		return fmt.Sprintf("may still have %s messages in an at-least-once queue", humanize.Comma(r.Census.Held))
	case r.Census.Untraced > 0:
		return fmt.Sprintf("cannot tell whether %s messages were dropped as asked or lost during a fault", humanize.Comma(r.Census.Untraced))
	default:
		return "has no recorded reason for its verdict"
	}
}

// implied also knows the implied check of a result from before the good ledger, which does not mark it.
func (r *Run) implied(c Check) bool { return c.Implied || r.Good == nil && c.Check == NothingLost }

// causes words the findings that gave the run its verdict, one for each code.
func (r *Run) causes() (causes []string) {
	deciding := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Verdict != r.Verdict })
	if slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Verdict == Fail && r.implied(c) }) {
		deciding = slices.Insert(deciding, 0, Finding{Code: MessagesLost})
	}
	// Stuck messages tell of the loop and of the backlog behind it.
	stuck := slices.ContainsFunc(deciding, func(f Finding) bool { return f.Code == GoodStuck })
	told := map[string]bool{PoisonLoop: stuck, BacklogGrowing: stuck}
	for _, f := range deciding {
		if !told[f.Code] && len(causes) < maxCauses {
			told[f.Code], causes = true, append(causes, r.cause(f))
		}
	}
	return causes
}

func (r *Run) cause(f Finding) string {
	good, queue := cmp.Or(r.Good, &Good{}), cmp.Or(f.Queue, "a publisher")
	switch {
	case f.Code == GoodDropped && good.Dropped == 0:
		return "left good messages to be discarded from " + queue
	case f.Code == GoodStuck && !r.Has(PoisonLoop):
		return "left " + counted(good.Pending, "good message") + " stuck behind a loop of redeliveries"
	}
	return cmp.Or(map[string]string{
		MessagesLost:       fmt.Sprintf("lost %s of %s messages", humanize.Comma(r.Messages.Lost), humanize.Comma(r.Messages.Published)),
		GoodDropped:        "dropped " + counted(good.Dropped, "good message"),
		GoodStuck:          "left " + counted(good.Pending, "good message") + " stuck behind a poison loop",
		GoodPending:        "still had " + counted(good.Pending, "good message") + " waiting when the drain ended",
		PublishReturned:    "had " + counted(r.Publish.Returned, "message") + " returned by the broker",
		Unconfirmed:        "has " + counted(r.Messages.Unknown, "message") + " of unknown fate",
		ExchangeMissing:    "routed messages from " + queue + " to a missing exchange",
		KeyUnroutable:      "routed messages from " + queue + " to no queue",
		ExpiriesCycle:      "routed messages from " + queue + " into a cycle of expiries",
		PoisonLoop:         "kept poison looping through " + queue,
		UnboundedRetry:     "retried messages of " + queue + " without end",
		BacklogGrowing:     "let the backlog of " + queue + " keep growing",
		ScaledLimit:        "may fare worse at " + queue + " in real time",
		QueueExpired:       "left messages in " + queue + ", which will be deleted",
		ConsumersIdle:      "sent no message to a consumer",
		RateNotReached:     "did not reach its publish rate",
		PolicyInterference: "was changed by a policy of the broker",
	}[f.Code], "met "+f.Code)
}

// decidingChecks words the scenario's own checks that have the run's verdict, or is "" if none has.
func (r *Run) decidingChecks(word func(Check) string) string {
	var named []string
	for _, c := range r.Checks {
		if c.Verdict == r.Verdict && !r.implied(c) {
			named = append(named, word(c))
		}
	}
	if more := len(named) - maxNamedChecks; more > 0 {
		named = append(named[:maxNamedChecks], strconv.Itoa(more)+" more")
	}
	switch {
	case len(named) == 0:
		return ""
	case r.Verdict == Fail:
		return "failed " + strings.Join(named, " and ")
	default:
		return "could not decide " + strings.Join(named, " and ")
	}
}

// counted writes "1 good message" or "1,200 good messages".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
