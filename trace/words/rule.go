package words

import "ldtui/trace"

// Rule labels a step of the search, such as "RUNPATH of app". The owner names the
// object whose RPATH or RUNPATH it was, and may be empty.
func Rule(rule trace.Rule, owner string) string {
	switch rule {
	case trace.RuleRPath, trace.RuleRunPath:
		if owner != "" {
			return string(rule) + " of " + owner
		}
	case trace.RulePath:
		return "explicit path"
	case trace.RuleCache:
		return "ld.so.cache"
	case trace.RuleDefault:
		return "default folder"
	case trace.RulePreloadFile:
		return "/etc/ld.so.preload"
	case trace.RuleUnknown, "":
		return "unknown rule"
	}
	return string(rule)
}

// TheRule is [Rule] as it stands in a sentence.
func TheRule(rule trace.Rule, owner string) string {
	label := Rule(rule, owner)
	switch rule {
	case trace.RuleRPath, trace.RuleRunPath:
		return "the " + label
	case trace.RuleDefault:
		return "the " + label + "s"
	case trace.RulePath, trace.RuleUnknown, "":
		return "an " + label
	}
	return label
}
