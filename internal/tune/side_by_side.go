package tune

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"dlxbench/internal/play"
	"dlxbench/result"
)

// lane is a candidate under way.
type lane struct {
	turn play.Turn
	stop context.CancelCauseFunc
	run  *result.Run
	err  error
}

// sideBySide starts one candidate at each beat while there is room, and withdraws the youngest when there
// is none. It returns those that must still be played alone.
func (t *Tuning) sideBySide(ctx context.Context, waiting []play.Turn) (alone []play.Turn, err error) {
	player := t.Player
	player.Options.Meter = nil // the broker cannot tell what each run cost it
	room, ended := newRoom(t.Parallel), make(chan *lane)
	beats := time.NewTicker(beat)
	defer beats.Stop()
	var playing []*lane // the oldest first, without those that were withdrawn
	for open := 0; open > 0 || len(waiting) > 0 && ctx.Err() == nil; {
		select {
		case <-beats.C:
			switch change := room.change(len(playing)); {
			case change < 0:
				playing[len(playing)-1].stop(play.ErrWithdrawn)
				playing = playing[:len(playing)-1]
			case change > 0 && len(waiting) > 0 && ctx.Err() == nil:
				playing, waiting, open = append(playing, t.start(ctx, player, waiting[0], ended)), waiting[1:], open+1
			}
		case l := <-ended:
			playing, open = slices.DeleteFunc(playing, func(other *lane) bool { return other == l }), open-1
			switch {
			case errors.Is(l.err, play.ErrWithdrawn):
				waiting = slices.Concat([]play.Turn{l.turn}, waiting)
			case ctx.Err() != nil:
				err = cmp.Or(err, l.err)
			case l.err != nil || disturbed(l.run): // an error that is its own comes again
				alone = append(alone, l.turn)
			}
		}
	}
	if ctx.Err() != nil {
		return nil, cmp.Or(err, play.ErrInterrupted)
	}
	if len(alone) > 0 {
		t.Say("playing %d again alone, which their neighbours may have disturbed", len(alone))
	}
	return alone, nil
}

func (t *Tuning) start(ctx context.Context, p play.Player, turn play.Turn, ended chan<- *lane) *lane {
	l := &lane{turn: turn}
	ctx, l.stop = context.WithCancelCause(ctx)
	turn.Heading = new(*turn.Heading)
	turn.Heading.SideBySide = true
	go func() {
		l.run, l.err = t.try(ctx, p, turn)
		l.stop(nil)
		ended <- l
	}()
	return l
}

// disturbed tells whether a run shows what neighbours can cause: a starved harness, a broker's alarm,
// or a service that could not have its port or files to itself.
func disturbed(run *result.Run) bool {
	if run.Publish.Blocked > 0 || slices.ContainsFunc(run.Services, func(s result.Service) bool { return s.Exits > 0 }) {
		return true
	}
	return run.Harness.Saturated && run.Trial == ""
}
