//go:build unix

package main

import (
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
)

func omqPlays(l load) bool { return os.Getenv("OMQ") != "" && l.strategy == "" }

func withGuest(url string) string { return strings.Replace(url, "//", "//guest:guest@", 1) }

func omqCommand(s stage, l load) ([]string, error) {
	flags := "-x 1 -c 1000"
	if l.rate > 0 {
		flags = "-x 10 -c 100 -r " + strconv.Itoa(l.rate/10) // one of its publishers reaches only half the rate
	} else if l.loop {
		flags += " -C 1000 --requeue-rate 100"
	}
	return append([]string{os.Getenv("OMQ"), "amqp091", "--uri", withGuest(s.url), "-z", s.duration.String()},
		strings.Fields("-y 1 -t /queues/omq -T /queues/omq --queues classic --cleanup-queues -s 256 --consumer-credits 1000 "+flags)...), nil
}

var (
	omqSecond = regexp.MustCompile(`consumed=(\d+)/s`)
	omqTotal  = regexp.MustCompile(`TOTAL CONSUMED messages=(\d+)`)
)

// readOMQ takes the rate from its whole seconds, since it starts late and lingers.
func readOMQ(_ stage, stdout, stderr []byte) (w work, err error) {
	output := string(stdout) + string(stderr)
	total, seconds := omqTotal.FindStringSubmatch(output), omqSecond.FindAllStringSubmatch(output, -1)
	for len(seconds) > 0 && seconds[0][1] == "0" {
		seconds = seconds[1:]
	}
	for len(seconds) > 0 && seconds[len(seconds)-1][1] == "0" {
		seconds = seconds[:len(seconds)-1]
	}
	if total == nil || len(seconds) < 4 {
		return w, errors.New("its output has no total, or too few whole seconds")
	}
	whole := seconds[1 : len(seconds)-2]
	for _, second := range whole {
		count, _ := strconv.ParseFloat(second[1], 64)
		w.Rate += count / float64(len(whole))
	}
	w.Deliveries, err = strconv.ParseInt(total[1], 10, 64)
	return w, err
}
