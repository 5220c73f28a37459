// Package windowcheck finds what the dispatcher accepts in a maintenance window here, but what would surprise in a cluster.
package windowcheck

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/window"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// The kinds of problem that Check finds.
const (
	BothDayFields = "cron-both-days"
	UnknownZone   = "unknown-time-zone"
)

// zones lists the time zones that Go builds into the program. The standard library cannot be asked for them, and prefers this
// machine's files. To update the list, run this package's test with -update.
//
//go:embed zones.txt
var zones string

// Check returns the problems of a window, which lies at the given path.
func Check(spec window.Spec, at fieldpath.Path) problem.List {
	var problems problem.List
	if cron := spec.Cron; hasBothDayFields(cron) {
		problems = append(problems, problem.Problem{Path: at.Field("cron"), Kind: BothDayFields, Message: fmt.Sprintf(
			"%.100q has a day of the month and a day of the week, so it opens on the days that match either one: "+
				"for the first Sunday of a month or the like, use weekOfMonth", cron)})
	}
	// The dispatcher itself reports a zone that this machine lacks too.
	if zone := spec.TimeZone; isOnlyOnThisMachine(zone) {
		message := fmt.Sprintf("%.100q is a time zone on this machine, but not in the function's image", zone)
		if near := problem.Nearest(strings.TrimPrefix(strings.TrimPrefix(zone, "posix/"), "right/"), strings.Fields(zones)); near != "" {
			message += fmt.Sprintf(" (did you mean %q?)", near)
		}
		problems = append(problems, problem.Problem{Path: at.Field("timeZone"), Kind: UnknownZone, Message: message})
	}
	return problems
}

func hasBothDayFields(cron string) bool {
	isAnyDay := func(field string) bool {
		return slices.ContainsFunc(strings.Split(field, ","), func(item string) bool {
			return slices.Contains([]string{"*", "?"}, strings.TrimSuffix(item, "/1"))
		})
	}
	fields := strings.Fields(cron)
	return len(fields) == 5 && !isAnyDay(fields[2]) && !isAnyDay(fields[4])
}

func isOnlyOnThisMachine(zone string) bool {
	if zone == "" || zone == "Local" || zone == "localtime" || strings.Contains("\n"+zones, "\n"+zone+"\n") {
		return false
	}
	_, err := time.LoadLocation(zone)
	return err == nil
}

// CheckOwn returns the problems of the windows that an XR has at a rollout's fromFieldPaths.
func CheckOwn(xr wire.Value, fromFieldPaths []fieldpath.Path) problem.List {
	var problems problem.List
	for _, path := range fromFieldPaths {
		if own, err := (fieldpath.Rules{}).Find(xr, path); err == nil && len(path) > 0 {
			problems = append(problems, Check(window.Spec{Cron: own.At("cron").Text(), TimeZone: own.At("timeZone").Text()}, path)...)
		}
	}
	return problems
}
