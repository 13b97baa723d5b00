package observe

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/scenarios"
)

// Trace is where a run writes what happens to each message, as JSON lines.
type Trace struct {
	Writer io.Writer
	Run    int // its index in the result
}

// event is one line of a trace. Its strings are ready-made JSON, so that writing it is only copying.
type event struct {
	at     time.Duration
	name   string
	id     ledger.ID
	fields [3]string
	// key, if set, is a field's name up to its colon, for the value in time or count.
	key   string
	time  time.Duration
	count int64
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // any string encodes
	return string(encoded)
}

func field(name, value string) string { return `,"` + name + `":` + quoted(value) }

// tracer is nil when a run is not traced.
type tracer struct {
	io.Writer
	opening  string
	idStarts []string // by publisher group
	fansOut  []bool
	err      error
}

func (o *Observer) newTracer(t *Trace) *tracer {
	if t == nil {
		return nil
	}
	tr := &tracer{Writer: t.Writer, opening: fmt.Sprintf(`{"run":%d,"t":`, t.Run)}
	for _, s := range o.Sources {
		tr.idStarts = append(tr.idStarts, strings.TrimSuffix(field("id", s.Name+"/"), `"`))
		tr.fansOut = append(tr.fansOut, s.copies > 1)
	}
	return tr
}

func (t *tracer) open(plan *scenarios.Plan) {
	t.write(fmt.Appendf(nil, "%s0,\"event\":\"run\"%s,\"warmup\":%v}\n", t.opening, field("variant", plan.Variant), plan.Warmup.Seconds()))
}

func (t *tracer) write(lines []byte) {
	if t.err == nil && len(lines) > 0 {
		_, t.err = t.Write(lines)
	}
}

// trace adds an event to the reporter's notebook, from which the run's own goroutine writes it.
func (r *Reporter) trace(e event) {
	if r.tracer != nil {
		r.Notes.AddLine(func(lines []byte) []byte { return r.tracer.appendEvent(lines, &e) })
	}
}

func (t *tracer) appendEvent(line []byte, e *event) []byte {
	line = appendSeconds(append(line, t.opening...), e.at)
	line = append(append(append(line, `,"event":"`...), e.name...), '"')
	line = strconv.AppendInt(append(line, t.idStarts[e.id.Group()]...), e.id.Number(), 10)
	if t.fansOut[e.id.Group()] {
		line = strconv.AppendInt(append(line, '/'), int64(e.id.Copy()), 10)
	}
	line = append(line, '"')
	for _, text := range e.fields {
		line = append(line, text...)
	}
	if line = append(line, e.key...); e.count > 0 {
		line = strconv.AppendInt(line, e.count, 10)
	} else if e.key != "" {
		line = appendSeconds(line, e.time)
	}
	return append(line, "}\n"...)
}

// appendSeconds writes to the microsecond, without the cost of formatting a float.
func appendSeconds(line []byte, d time.Duration) []byte {
	micros := int64((d + time.Microsecond/2) / time.Microsecond)
	line = strconv.AppendInt(line, micros/1e6, 10)
	point := len(line)
	line = strconv.AppendInt(line, 1e6+micros%1e6, 10)
	line[point] = '.'
	return line
}

var reasonFields = map[string]string{
	ReasonRejected:                   field("reason", ReasonRejected),
	string(result.MoveExpired):       field("reason", string(result.MoveExpired)),
	string(result.MoveMaxLen):        field("reason", string(result.MoveMaxLen)),
	string(result.MoveDeliveryLimit): field("reason", string(result.MoveDeliveryLimit)),
}

// traceSighting notes an arrival, with the death that led to it. where is ready-made JSON.
func (r *Reporter) traceSighting(name string, m *Message, at time.Duration, where string) {
	if r.tracer == nil {
		return
	}
	e := event{at: at, name: name, id: m.ID, fields: [3]string{where}}
	if m.diedIn != nil {
		e.fields[1], e.fields[2] = m.diedIn.traced.diedIn, reasonFields[m.reason]
	}
	r.trace(e)
}

func (r *Reporter) traceSettlement(m *Message, at time.Duration, do result.Move) {
	r.trace(event{at: at, name: "settle", id: m.ID, fields: [3]string{`,"do":"`, string(do), `"`}, key: `,"attempt":`, count: m.Attempt})
}

// tracedNames is a queue's name as the fields of a trace.
type tracedNames struct{ queue, diedIn string }

func (q *Queue) tracedNames() tracedNames {
	return tracedNames{field("queue", q.Name), field("died_in", q.Name)}
}

// EndTrace adds the messages that no event accounts for, and returns the first error of the trace's writer.
func (o *Observer) EndTrace() error {
	if o.tracer == nil {
		return nil
	}
	var lines []byte
	for id, e := range o.Ledger.All() {
		if _, evident := e.EvidentFate(); !evident {
			lines = o.tracer.appendEvent(lines, &event{at: o.Window.ended, name: o.Fate(e).String(), id: id})
		}
		if len(lines) >= 64<<10 {
			o.tracer.write(lines)
			lines = lines[:0]
		}
	}
	o.tracer.write(lines)
	return o.tracer.err
}
