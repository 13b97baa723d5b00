package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"dlxbench/result"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr,omitempty"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time   string      `xml:"time,attr"`
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit writes a suite for each run and a case for each check. What failed is a failure
// and what could not be decided is an error, so that neither passes a gate. An expected failure passes.
// An audit is one suite, with a case for each trial.
func JUnit(w io.Writer, r *result.Result) error {
	all := junitSuites{Name: Plain(r.Scenario)}
	if r.Audit != nil {
		all.addAudit(r)
	} else {
		all.addRuns(r)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (all *junitSuites) addRuns(r *result.Result) {
	if r.Tune != nil { // candidates fail by design
		answer := Summarise(r)
		all.add("tune", 0, newCase("a candidate meets the checks", r.Verdict(), answer.Choice+" "+answer.Verdict, ""))
	} else if r.Searched() { // so do trials
		for _, capacity := range r.Capacity {
			all.add(cmp.Or(capacity.Variant, "run"), 0, capacityCase(capacity))
		}
	} else {
		labels := Label(r.Runs)
		for _, run := range r.Runs {
			all.add(labels[run], run.Elapsed, runCases(run)...)
		}
	}
	for _, name := range r.NotPlayed {
		all.add(name, 0, newCase("played", result.Unknown, "the run was asked for and never started", ""))
	}
	if all.Tests == 0 {
		all.add("run", 0, newCase("played", result.Unknown, "nothing was run", ""))
	}
}

func (all *junitSuites) add(name string, seconds float64, cases ...junitCase) {
	suite := junitSuite{Name: Plain(name), Time: fmt.Sprintf("%.3f", seconds), Cases: cases}
	for i, c := range cases {
		cases[i].Class = all.Name + "." + suite.Name
		suite.count(c)
		all.count(c)
	}
	all.Suites = append(all.Suites, suite)
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	if c.Failure != nil {
		n.Failures++
	}
	if c.Error != nil {
		n.Errors++
	}
	if c.Skipped != nil {
		n.Skipped++
	}
}

func newCase(name string, verdict result.Verdict, message, detail string) junitCase {
	c := junitCase{Name: Plain(name)}
	problem := &junitProblem{Plain(message), detail}
	switch verdict {
	case result.Pass:
		c.Output = problem.Message
	case result.Fail:
		c.Failure = problem
	default:
		c.Error = problem
	}
	return c
}

func runCases(run *result.Run) []junitCase {
	var findings strings.Builder
	for _, finding := range Findings(run) {
		findings.WriteString(Plain(finding.Heading()+": "+finding.Message) + "\n")
	}
	var cases []junitCase
	expected := RunVerdict(run) == ExpectedFailure
	for _, check := range run.Checks {
		message := "not measured"
		if check.Value != nil {
			message = "measured " + csvNumber(*check.Value)
		}
		if check.LowerBound {
			message += " or more"
		}
		if check.Reason != "" && check.Reason != message {
			message += ": " + check.Reason
		}
		if check.Verdict == result.Unknown {
			message = "cannot be decided: " + message
		}
		verdict := check.Verdict
		if expected && verdict != result.Pass {
			verdict, message = result.Pass, CheckVerdict(run, check)+": "+message
		}
		cases = append(cases, newCase(check.Check, verdict, message, findings.String()))
	}
	if !run.Complete && !expected {
		cases = append(cases, newCase("complete", result.Unknown, "the run did not finish: "+cmp.Or(run.Stopped, "no reason was recorded"), ""))
	}
	// Findings and expectations decide a verdict too, which no check then shows.
	outcome := run.Outcome()
	shown := slices.ContainsFunc(cases, func(c junitCase) bool { return c.Failure != nil || c.Error != nil && outcome != result.Fail })
	if expected || outcome != result.Pass && !shown {
		cases = append(cases, newCase("verdict", outcome, "the run "+shortcoming(run), findings.String()))
	}
	return cases
}

func capacityCase(c result.Capacity) junitCase {
	name, message := "capacity", "no rate was found"
	if c.AtLeast > 0 {
		name += " >= " + Rate(c.AtLeast)
	}
	if c.Rate != nil {
		message = "held " + Rate(*c.Rate)
	}
	if c.FailedAt != nil {
		message += "; failed at " + Rate(*c.FailedAt) + ": " + c.Failure
	}
	if c.LimitedBy != "" {
		message += "; limited by " + string(c.LimitedBy)
	}
	if verdictText(c.Verdict, c.Outcome()) == ExpectedFailure {
		message = ExpectedFailure + ": " + message
	}
	return newCase(name, c.Outcome(), message, "")
}
