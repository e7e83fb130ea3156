package clicks

import (
	"math/bits"
	"time"

	"github.com/recnb/recnb/recnb/click"
)

// sessionPause is the longest pause within a session, in milliseconds.
const sessionPause = 30 * 60 * 1000

// gapBucket is log2(1 + seconds), rounded down and clamped.
func gapBucket(millis int64) int32 {
	if millis < 0 {
		panic("a history holds a click that is later than its request")
	}
	return int32(min(bits.Len64(uint64(millis/1000+1)), click.GapBuckets) - 1)
}

// timeColumns are an event's hour and weekday in UTC, and the gap since the user's last click.
func (p *preparation) timeColumns() []column {
	if !p.Timed {
		return nil
	}
	derived := func(name string, count int, value func(event int) int) column {
		return column{name: name, of: click.OfEvent, ahead: true, fixed: true, texts: make([]string, count+1),
			at: func(event int) []int32 { return []int32{int32(value(event) + 1)} }}
	}
	at := func(event int) time.Time { return time.UnixMilli(p.Time[event]).UTC() }
	return []column{
		derived("hour", 24, func(event int) int { return at(event).Hour() }),
		derived("weekday", 7, func(event int) int { return int(at(event).Weekday()) }),
		derived("gap", click.GapBuckets+1, func(event int) int {
			if last := newest(p.History(int32(event)), 1); len(last) > 0 {
				return int(gapBucket(p.Time[event] - p.Time[last[0]]))
			}
			return click.GapBuckets
		}),
	}
}

// timing fills in, for the history of a request, what click.Timing describes. All three lists are as long as the history.
func (d *Data) timing(request int32, history, gaps, sessions, logged []int32) {
	session, own, later := int32(1), int32(1), request
	for slot := len(history) - 1; slot >= 0; slot-- {
		event := history[slot]
		if d.Timed {
			if gaps[slot] = gapBucket(d.Time[request] - d.Time[event]); d.Time[later]-d.Time[event] > sessionPause {
				session++
			}
		}
		if d.Sessions && d.Session[later] != d.Session[event] {
			own++
		}
		sessions[slot], logged[slot], later = session, own, event
	}
}
