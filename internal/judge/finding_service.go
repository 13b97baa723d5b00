package judge

import (
	"fmt"
	"slices"
	"strings"

	"dlxbench/internal/advice"
	"dlxbench/internal/notation"
	"dlxbench/result"
)

// perService gives a finding for each service of which describe has something to say, to follow its name.
func perService(describe func(run evidence, s *result.Service, c *result.Consumer) (string, result.Verdict)) func(evidence) []finding {
	return func(run evidence) (findings []finding) {
		for i := range run.Services {
			s := &run.Services[i]
			if c := run.Consumer(s.Name); c != nil {
				if message, verdict := describe(run, s, c); message != "" {
					findings = append(findings, finding{Queue: c.Queue, Message: fmt.Sprintf("Service %q %s", s.Name, message), Verdict: verdict})
				}
			}
		}
		return findings
	}
}

// both joins the findings of two finders.
func both(first, second func(evidence) []finding) func(evidence) []finding {
	return func(run evidence) []finding { return append(first(run), second(run)...) }
}

// struckBy says what the crash points with these causes have cost; "" if there are none.
func struckBy(s *result.Service, causes ...string) string {
	var points []string
	for _, strike := range s.Strikes {
		if slices.Contains(causes, strike.Cause) {
			points = append(points, strike.Path+" "+strike.Point)
		}
	}
	if len(points) == 0 {
		return ""
	}
	return fmt.Sprintf(" It lost the message at %s: %s.", notation.Counted(int64(len(points)), "crash point"), strings.Join(points, ", "))
}

func acksBeforeDone(s *result.Service) bool {
	return s.AckedUndone > 0 || struckBy(s, result.AckBeforeDone) != "" || s.LostAtCrash > 0 && s.Republishes.AfterAck == 0 && struckBy(s, result.AckBeforeRepublish) == ""
}

func serviceAcksBeforeDone(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	if !acksBeforeDone(s) {
		return "", ""
	}
	cost := struckBy(s, result.AckBeforeDone, result.AckBeforeRepublish)
	if cost == "" && s.LostAtCrash > 0 {
		cost = fmt.Sprintf(" It lost %s that way.", comma(s.LostAtCrash))
	}
	return "acks a message before it has done the work, so a crash in between loses it." + cost + " Ack only once the work is done: turn off auto-ack, or turn on late acks.", ""
}

func serviceAcksBeforeRepublish(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	cost := struckBy(s, result.AckBeforeRepublish)
	if s.Republishes.AfterAck == 0 && cost == "" || acksBeforeDone(s) {
		return "", ""
	}
	return "lets go of a failed message before it has sent it on, so a crash in between loses it." + cost + " Publish first, wait for the confirm, and then ack.", ""
}

func unconfirmedRepublish(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	// An ack that is sent first can be overtaken by the publish, on another connection.
	if s.Republishes.Unconfirmed == 0 || acksBeforeDone(s) || s.Republishes.AfterAck > 0 && struckBy(s, result.UnconfirmedRepublish) == "" {
		return "", ""
	}
	return fmt.Sprintf("acked %s of %s failed messages before the broker had confirmed their republish, so a failing connection or broker loses them.%s "+
		"Turn publisher confirms on, and wait for the confirm before the ack.",
		comma(s.Republishes.Unconfirmed), comma(s.Republishes.Count), struckBy(s, result.UnconfirmedRepublish)), ""
}

func notPersistent(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	switch {
	case len(s.TransientQueues) > 0:
		return fmt.Sprintf("keeps messages in %s, which a restart of the broker deletes. Declare each queue as durable.", advice.Quoted(s.TransientQueues)), ""
	case s.Republishes.Transient > 0:
		return fmt.Sprintf("sent %s persistent messages on as transient ones, which a restart of the broker loses from a classic queue. Publish with delivery mode 2.",
			comma(s.Republishes.Transient)), ""
	default:
		return "", ""
	}
}

func lostAtStop(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	if s.LostAtStop == 0 {
		return "", ""
	}
	return fmt.Sprintf("lost %s when it got SIGTERM, as it does at each deployment: it had acked them, and not processed them. "+
		"At SIGTERM, cancel the consumer, finish what is in hand, and leave the rest unacked.", notation.Counted(s.LostAtStop, "message")), ""
}

// loopKills is how often one message must end a service's connection to be the cause.
const loopKills = 3

func inCrashLoop(s *result.Service) bool { return s != nil && s.PoisonKills >= loopKills }

func crashLoop(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	if !inCrashLoop(s) {
		return "", ""
	}
	message := fmt.Sprintf("went down %s times with the same poison message in hand, and the broker gave it back each time. Catch the error, and park the message.", comma(s.PoisonKills))
	if s.PoisonOpen == 0 {
		return message, "" // a delivery limit has ended it
	}
	return message, result.Fail
}

func poisonDropped(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	switch {
	case s.PoisonAcked > 0:
		return fmt.Sprintf("acked %s with no copy kept, so there is nothing to look at or replay. Park poison in a dead-letter queue.", notation.Counted(s.PoisonAcked, "poison message")), ""
	case s.PoisonDiscarded > 0:
		return fmt.Sprintf("let the broker discard %s, so there is nothing to look at or replay. Give its queue a dead-letter exchange.", notation.Counted(s.PoisonDiscarded, "poison message")), ""
	default:
		return "", ""
	}
}

func poisonPending(run evidence, s *result.Service, c *result.Consumer) (string, result.Verdict) {
	if s.PoisonOpen == 0 || !run.Complete || inCrashLoop(s) || c.MaxPoisonAttempts > run.plannedAttempts(*c)+loopAttempts {
		return "", ""
	}
	return fmt.Sprintf("was still retrying %s when the drain ended, one of them after %s, so it is not known whether it ever gives up. Lengthen drain beyond its retries.",
		notation.Counted(s.PoisonOpen, "poison message"), notation.Counted(c.MaxPoisonAttempts, "attempt")), result.Unknown
}

// disconnects tells whether a fault can have taken a service's connection or channel.
func disconnects(f result.Fault, s *result.Service) bool {
	switch f.Do {
	case "connection-cut", "channel-close", "network-stall":
		return f.Target == "" || f.Target == s.Name
	default:
		return strings.HasPrefix(f.Do, "broker-") || f.Do == "exec"
	}
}

// ReconnectWithin is how many seconds after the last fault a service has to take from its queue again, or to exit.
const ReconnectWithin = 10

func noReconnect(run evidence, s *result.Service, c *result.Consumer) (string, result.Verdict) {
	away := s.Away
	for _, f := range run.Faults {
		if disconnects(f, s) || f.Do == "consumer-pause" {
			away = min(away, run.Elapsed-run.EndOf(f))
		}
	}
	switch {
	case s.Away == 0 || !run.Complete || inCrashLoop(s):
		return "", ""
	case away < ReconnectWithin:
		return fmt.Sprintf("was not back at %q when the run ended. Lengthen drain, to give it %d s after the last fault.", c.Queue, ReconnectWithin), result.Unknown
	default:
		return fmt.Sprintf("stayed alive for %s after it lost its channel or connection, and never took from %q again. "+
			"Subscribe again when either closes, or exit so that it is restarted.", notation.Span(float64(int(away))), c.Queue), result.Fail
	}
}

func noProof(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	switch {
	case s.NoProof:
		return "acked good messages, but " + map[string]string{
			"dependency": "never called the dependency with a token. It must call the URL in DEPENDENCY_URL, and pass on the part of the message that has ${id}.",
			"log":        "no line of its output had both the text of done and a token. It must log the part of the message that has ${id}.",
			"publish":    "published nothing with a token to the exchange of done. It must pass on the part of the message that has ${id}.",
		}[s.Done] + " Their fate is unknown.", result.Unknown
	case s.UnclearResults > 0:
		return fmt.Sprintf("acked %s that it had also published, and nothing shows whether as results or to park them. "+nameResults,
			notation.Counted(s.UnclearResults, "good message")), result.Unknown
	case s.AckedAtCrash > 0:
		return fmt.Sprintf("had acked %s in the second before it went down, and an ack does not show that the work was done. Give done a stronger proof: dependency, log or publish.",
			notation.Counted(s.AckedAtCrash, "message")), result.Unknown
	case s.AckedAtEnd > 0:
		return fmt.Sprintf("had acked %s that it may still have been working on when the run ended. Lengthen drain.", notation.Counted(s.AckedAtEnd, "message")), result.Unknown
	default:
		return "", ""
	}
}

const nameResults = "If they are results, set done to publish, with their exchange."

// resultsAssumed stands until a failure has shown that the service parks elsewhere.
func resultsAssumed(_ evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	if s.Results == 0 || s.PoisonAtLast > 0 {
		return "", ""
	}
	return fmt.Sprintf("published and acked %s, which count as processed. It put no poison aside, so that may be how it parks. "+nameResults,
		notation.Counted(s.Results, "good message")), result.Unknown
}

func unlimitedPrefetch(_ evidence, s *result.Service, c *result.Consumer) (string, result.Verdict) {
	if s.Prefetch == nil || *s.Prefetch > 0 {
		return "", ""
	}
	return fmt.Sprintf("sets no prefetch, so the broker sends it all of %q at once: a backlog fills its memory, and other instances get none. Call basic.qos, and ack by hand.", c.Queue), ""
}

func serviceExited(run evidence, s *result.Service, _ *result.Consumer) (string, result.Verdict) {
	// After a lost connection, to exit is as good as to reconnect.
	cut := slices.ContainsFunc(run.Faults, func(f result.Fault) bool { return disconnects(f, s) })
	if s.Exits == 0 || cut || inCrashLoop(s) {
		return "", ""
	}
	return fmt.Sprintf("exited by itself %s, and was started again. Its output is in %s.", notation.Counted(s.Exits, "time"), s.Output), ""
}

// Retries are a storm if there are stormAttempts of them with less than stormGap seconds between each.
const (
	stormAttempts = 5
	stormGap      = 0.05
)

func serviceRetryStorm(run evidence, s *result.Service, c *result.Consumer) (string, result.Verdict) {
	if len(s.RetryGaps) < stormAttempts || run.inPoisonLoop(*c) || slices.ContainsFunc(s.RetryGaps[:stormAttempts], func(g result.RetryGap) bool { return g.Min > stormGap }) {
		return "", ""
	}
	return fmt.Sprintf("makes up to %s attempts with no pause between them, which multiplies the load on a dependency that is down, and outlasts no outage. Wait between attempts.", comma(c.MaxAttempts)), ""
}
