package service

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

// largestRequest is how much of a request's body is searched for tokens.
const largestRequest = 16 << 20

// ServeHTTP plays what the service calls. A request with several tokens fails if any of them does.
func (in *instance) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(io.LimitReader(request.Body, largestRequest)) // what came of a broken request is searched too
	tokens := proxy.FindTokens(proxy.FindTokens(nil, body, in.prefix), []byte(request.RequestURI), in.prefix)
	if len(tokens) == 0 {
		tokens = proxy.FindTokens(nil, fmt.Append(nil, request.Header), in.prefix)
	}
	c := in.beginCall(tokens)
	answered := c.work == 0 || await.Sleep(request.Context(), c.work)
	status, text := http.StatusOK, `{"ok":true}`
	if !in.endCall(c, answered) {
		status, text = http.StatusInternalServerError, `{"ok":false}`
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text)
}

// call is a request to the dependency.
type call struct {
	visits              []*visit
	work                time.Duration
	fails, overCapacity bool
}

func (in *instance) beginCall(tokens []proxy.Token) (c call) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.report == nil || in.deaf(in) {
		return c
	}
	now := in.report.Now()
	for _, token := range tokens {
		// Further calls for a message that has succeeded are part of the same attempt.
		if v := in.visitOf(token); v != nil && !v.succeeded && !slices.Contains(c.visits, v) {
			if in.totals.Calls++; v.onlyAcked() {
				v.disprove()
				in.unproven[v] = true
			} else {
				v.attempt(now)
			}
			c.visits, c.fails = append(c.visits, v), c.fails || v.Draws().Fails(&in.Fail, v.Attempt)
			v.tell(fmt.Sprintf("attempt %d calls the dependency", v.Attempt))
			if v.armedAt(scenarios.InDependency) >= 0 {
				c.work = leastCall
			}
		}
	}
	if len(c.visits) > 0 {
		c.overCapacity = !in.dependency.Admits(now)
	}
	work, spread := retry.WorkOf(&in.Consumer, in.slowings.Slowest())
	if spread.IsSet() && len(c.visits) > 0 {
		work = c.visits[0].Draws().Work(spread, c.visits[0].Attempt)
	}
	in.report.Group().Worked.Add(int64(work))
	c.work, c.fails = max(c.work, work), c.fails || c.overCapacity || in.outages > 0
	return c
}

// endCall tells whether the call has succeeded. answered is false if the service did not wait for that.
func (in *instance) endCall(c call, answered bool) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.deaf(in) || !answered {
		return false
	}
	for _, v := range c.visits {
		if v.strikes(scenarios.InDependency, "") {
			return false
		}
	}
	for _, v := range c.visits {
		now := in.report.Now()
		if v.settled && v.to != nil {
			in.totals.AckedUndone++
		}
		if c.fails {
			v.tell("the dependency answers 500")
			v.fail(now, c.overCapacity)
			continue
		}
		if v.succeeded = true; v.story != nil {
			v.story.successes++
			v.tell("the dependency answers 200")
		}
		if in.Done.By == scenarios.ByDependency || in.Done.By == scenarios.ByAck && v.settled {
			v.prove(now)
		}
	}
	return !c.fails
}
