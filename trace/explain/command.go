package explain

import "ldtui/trace/words"

// DoctorCommand gives the shell command that diagnoses the trace at path.
func DoctorCommand(path string) string { return "ldtui doctor " + words.Shell(path) }
