package result

import "time"

// Phase is a stage in the life of a run.
type Phase string

// The phases, in order.
const (
	Installing Phase = "installing broker"
	Booting    Phase = "starting broker"
	Waiting    Phase = "waiting for --start-at"
	Declaring  Phase = "declaring"
	Publishing Phase = "publishing"
	Draining   Phase = "draining"
	Counting   Phase = "census"
	Cleaning   Phase = "cleaning up"
)

// Progress is a snapshot of a run under way. Its receiver may keep it, but not change it.
type Progress struct {
	Phase   Phase
	Elapsed time.Duration // in this phase
	Limit   time.Duration // the longest that this phase lasts; 0 if unknown
	// Done counts the queues that were declared or removed, out of Total, or the messages that the census has found.
	Done, Total int64
	Sample      *Sample // the interval just ended, while publishing and draining
	// Run has the totals so far, with each Sample. It has no series or encoded histograms,
	// and of the ledger only Published, Processed and Duplicates.
	Run *Run
}
