package cost

import (
	"context"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/process"

	"dlxbench/result"
)

// Processes is a broker on this machine. Its nodes are counted from 1.
type Processes interface {
	Nodes() int
	// PID is 0 while the node is down.
	PID(number int) int
	DataFolder(number int) string
	AlarmLimits(ctx context.Context, number int) (memory, freeDisk int64, err error)
}

const (
	processInterval = 250 * time.Millisecond
	// The data folder is walked every second, and less often once it has so many files that this would cost.
	walkEvery, restPerFile = time.Second, 4 * time.Millisecond
)

// OfProcesses makes a meter for a broker on this machine, and sees it idle.
func OfProcesses(ctx context.Context, nodes Processes) *Meter {
	m := &Meter{source: result.FromProcesses, interval: processInterval}
	for number := 1; number <= nodes.Nodes(); number++ {
		g := &processGauge{nodes: nodes, number: number}
		if nodes.Nodes() == 1 { // only then is an alarm foretold
			if memory, freeDisk, err := nodes.AlarmLimits(ctx, number); err == nil {
				g.limits = &alarmLimits{memory, freeDisk}
			}
		}
		m.gauges = append(m.gauges, g)
	}
	m.learnIdle(ctx)
	return m
}

type alarmLimits struct{ memory, freeDisk int64 }

// processGauge reads a node's VM, whose few helper processes use next to nothing.
type processGauge struct {
	nodes  Processes
	number int
	limits *alarmLimits

	disk, diskRoom *int64
	nextWalk       time.Time
}

func (g *processGauge) read(ctx context.Context, thorough bool) (reading, error) {
	if thorough || time.Now().After(g.nextWalk) {
		g.readDisk(ctx)
	}
	pid := g.nodes.PID(g.number)
	now := reading{at: time.Now(), life: pid, memory: new(int64), disk: g.disk, diskRoom: g.diskRoom}
	if pid == 0 {
		return now, nil
	}
	vm := &process.Process{Pid: int32(pid)}
	memory, err := vm.MemoryInfoWithContext(ctx)
	if err != nil {
		return reading{}, err
	}
	if now.memory = new(int64(memory.RSS)); g.limits != nil {
		now.memoryRoom = new(g.limits.memory - *now.memory)
	}
	now.cpu, err = cpuTime(vm)
	return now, err
}

func (g *processGauge) readDisk(ctx context.Context) {
	folder := g.nodes.DataFolder(g.number)
	size, files := folderSize(folder)
	g.disk, g.diskRoom, g.nextWalk = size, nil, time.Now().Add(max(walkEvery, time.Duration(files)*restPerFile)-processInterval/2)
	if usage, err := disk.UsageWithContext(ctx, folder); err == nil && g.limits != nil {
		g.diskRoom = new(int64(usage.Free) - g.limits.freeDisk)
	}
}

// folderSize passes over what the node deletes meanwhile. The size is nil if the folder cannot be read.
func folderSize(folder string) (_ *int64, files int) {
	var size int64
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if path == folder {
			return err
		}
		if files++; err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	if err != nil {
		return nil, files
	}
	return &size, files
}
