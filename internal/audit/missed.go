package audit

import (
	"fmt"
	"slices"

	"dlxbench/result"
	"dlxbench/scenarios"
)

func missedSuccess(_ *Audit, run *result.Run) string {
	return unless(run.Good.Processed >= run.Good.Published, "it did not take them for good ones: give --template a message that it accepts")
}

func missedPoison(_ *Audit, run *result.Run) string {
	return unless(run.Poison.MaxAttempts > 0, "it met no poison")
}

func missedFailure(_ *Audit, run *result.Run) string {
	return unless(run.Deliveries.Failed > 0, "no attempt failed, so no retry was tested")
}

// missedPath asks for a strike on each path. No service passes every point, nor need it reject a redelivery.
func missedPath(a *Audit, run *result.Run) string {
	for _, f := range a.playing.Faults {
		struck := slices.ContainsFunc(run.Services[0].Strikes, func(s result.Strike) bool { return s.Path == string(f.Path) })
		if !struck && f.Path != scenarios.RedeliveryPath {
			return fmt.Sprintf("no message reached a crash point on the %s path", f.Path)
		}
	}
	return unless(!a.weakProof() || !slices.Contains(a.Trials, crashTrial), "it was asked for, and tested only in part")
}

func missedBacklog(a *Audit, run *result.Run) string {
	if run.Services[0].IdleStops > 0 {
		return "it had no message left when SIGTERM came: slow it down, as a call of DEPENDENCY_URL does"
	}
	return missedFault(a, run)
}

func missedFault(_ *Audit, run *result.Run) string {
	return unless(len(run.Faults) > 0, "the run ended before its fault")
}

func unless(reached bool, missed string) string {
	if reached {
		return ""
	}
	return missed
}
