package words

import "testing"

func TestHomesAreHidden(t *testing.T) {
	homes := Homes{"/srv/ann smith/", "", "/"}
	for in, want := range map[string]string{
		"/home/bob/lib/a.so":                  "~/lib/a.so",
		"PATH=/srv/ann smith/x:/root:/rootfs": "PATH=~/x:~:/rootfs",
		"link with -L/Users/c.d/lib":          "link with -L~/lib",
		"it is in /var/home/eve.":             "it is in ~.",
		"/opt/home/bob /srv/ann smithy /":     "/opt/home/bob /srv/ann smithy /",
		"/proc/1/root/srv/ann smith/a.so":     "/proc/1/root/~/a.so",
		"$ORIGIN/../home/bob/lib":             "$ORIGIN/../~/lib",
		"one\n/home/bob\ntwo":                 "one\n~\ntwo",
	} {
		if got := homes.Hide(in); got != want || homes.Hide(got) != got {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
