package explain_test

import (
	"strings"
	"testing"

	"ldtui/trace"
	"ldtui/trace/explain"
)

// fixFor gives the advice for a program that cannot start without a library.
func fixFor(distribution, name string, near ...trace.NearMiss) string {
	tr := trace.Trace{Header: trace.Header{Distribution: distribution}}
	for _, data := range []trace.Data{
		&trace.Exec{Path: "/app"},
		&trace.Load{Object: 1, Path: "/app", Role: trace.RoleProgram},
		&trace.Request{Name: name, By: 1, Reason: trace.ReasonNeeded},
		&trace.Message{Text: "error while loading shared libraries: " + name +
			": cannot open shared object file: No such file or directory"},
		&trace.Unmet{Name: name, By: 1, Near: near},
		&trace.Exit{Status: 127},
	} {
		tr.Append(trace.Event{PID: 1, TID: 1, Data: data})
	}
	return explain.Findings(&tr)[0].Fix
}

func TestAMissingLibraryComesWithTheDistributionsQuery(t *testing.T) {
	for distribution, want := range map[string]string{
		"Ubuntu 24.04 LTS":    "apt-file search libz.so.1",
		"Rocky Linux 9.4":     "dnf provides '*/libz.so.1'",
		"Alpine Linux v3.20":  "apk search so:libz.so.1",
		"openSUSE Tumbleweed": "zypper search --provides libz.so.1",
		"Something Else":      "the package that provides it.",
	} {
		if fix := fixFor(distribution, "libz.so.1"); !strings.HasSuffix(fix, want) {
			t.Errorf("%s: %s", distribution, fix)
		}
	}
}

func TestLdconfigIsAdvisedOnlyForANameThatItLists(t *testing.T) {
	for name, listed := range map[string]bool{"libcodec.so.1": true, "codec.so": false} {
		place := trace.Place{Path: "/usr/local/lib/" + name, Rule: trace.RuleCache}
		if fix := fixFor("", name, trace.NearMiss{Place: place, Likeness: trace.SameName}); strings.Contains(fix, "ldconfig") != listed {
			t.Errorf("%s: %s", name, fix)
		}
	}
}
