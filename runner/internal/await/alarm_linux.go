package await

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// alarms limits the file descriptors taken. A process with more timers than that is seldom idle.
var alarms = make(chan struct{}, 256)

// alarm wakes Go's network poller, which then runs the timers that are due. Nobody has to read it.
type alarm struct {
	fd   int
	file *os.File // which keeps fd in the poller
}

// set does nothing if the system refuses, which leaves the timer as exact as Go's.
func (a *alarm) set(in time.Duration) {
	if in > 0 && (a.file != nil || a.open()) {
		_ = unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(in))}, nil)
	}
}

func (a *alarm) open() bool {
	select {
	case alarms <- struct{}{}:
	default:
		return false
	}
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		<-alarms
		return false
	}
	a.fd, a.file = fd, os.NewFile(uintptr(fd), "alarm")
	return true
}

func (a *alarm) release() {
	if a.file != nil {
		_ = a.file.Close()
		a.file = nil
		<-alarms
	}
}
